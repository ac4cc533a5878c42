"""A batch in which ids persist. A corrected frame of leaves sets them for the frames after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg._base.overwriting import CURE
from rgbdseg.batch.pools import Pool
from rgbdseg.batch.stamps import digest
from rgbdseg.batch.work import Task, Work, apply_steps, take_steps
from rgbdseg.geometry.pots import PotGrid
from rgbdseg.io.folders import FrameFiles
from rgbdseg.io.images import orientation_of
from rgbdseg.results.inventory import Inventory
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking import Tracker


@dataclass(frozen=True)
class Following:
    work: Work
    grid: PotGrid | None

    def tracked(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        """Ids depend on all earlier frames, so the tracker sees even those whose results are kept."""
        if all(task.parts is not None for task in self._as_saved(pool, frames)):
            return self._as_saved(pool, frames)
        work = self.work
        segmented = apply_steps(pool, map(Task, frames), work.identify, self._find_correction, work.segment)
        return apply_steps(pool, self._followed(self._chained(segmented)), work.reuse, work.save)

    def _as_saved(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        identified = apply_steps(pool, map(Task, frames), self.work.identify, self._find_correction)
        return apply_steps(pool, self._chained(identified), self._reuse_if_in_step)

    def _sequence(self, task: Task) -> str:
        """Each series of leaves, and each scene of objects, has ids of its own."""
        return task.files.series if self.work.choices.method.finds_leaves else task.files.scene

    def _chained(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """Each stamp takes in those of the good frames before it, and their corrections."""
        for _, sequence in groupby(tasks, key=self._sequence):
            past = ""
            for task in sequence:
                stamp = digest(past, task.stamp)
                past = digest(stamp, task.correction) if task.error is None else past
                yield replace(task, stamp=stamp)

    def _followed(self, tasks: Iterator[Task]) -> Iterator[Task]:
        for _, sequence in groupby(tasks, key=self._sequence):
            is_first = True
            for task in sequence:
                if is_first:
                    grid = self.grid and replace(self.grid, orientation=orientation_of(task.files.color))
                    tracker = Tracker(self.work.choices.method, grid=grid)
                followed = take_steps([partial(self._follow, tracker, is_first)], task)
                is_first &= followed.error is not None
                yield followed

    def _follow(self, tracker: Tracker, is_first: bool, task: Task) -> Task:
        assert task.result is not None
        if (saved := self._corrected(task)) is None:
            return replace(task, result=tracker.follow(task.result))
        corrected = self.work.load_edited(task, saved, task.result.frame)
        # Its ids may be those of another run. A first frame can be at odds with nothing but a grid.
        if saved.index.get("stamp") != task.stamp and (self.grid or not is_first):
            tracked = tracker.follow(replace(corrected, checked=True))
            same_plants = _mostly_agree(*(one.plant_of[one.labels] for one in (corrected, tracked)))
            if not (same_plants and (is_first or _mostly_agree(corrected.objects, tracked.objects))):
                return self._renumber(task, saved, tracked)
        tracker.resume(corrected)
        return task

    def _renumber(self, task: Task, saved: Inventory, tracked: Segmentation) -> Task:
        if saved.edited_files:
            raise ValueError(
                f"its edited result in {saved.folder} is kept, but has the ids of another run: save it with "
                f"`rgbdseg review`, so that it can be renumbered, or {CURE}"
            )
        self.work.store.put(task.files.name, self.work.encode(task, tracked))
        return task

    def _find_correction(self, task: Task) -> Task:
        store = self.work.store
        if store.overwrite or not self.work.choices.method.finds_leaves:
            return task
        saved = Inventory.find(store.folder(task.files.name))
        if saved and saved.index.get("of_leaves") and saved.is_vouched_for:
            ids = saved.id_image("labels"), saved.id_image("objects"), saved.index.get("plants")
            return replace(task, correction=digest(*ids))
        return task

    def _corrected(self, task: Task) -> Inventory | None:
        return Inventory.find(self.work.store.folder(task.files.name)) if task.correction else None

    def _reuse_if_in_step(self, task: Task) -> Task:
        """A correction from another run needs the tracker, to see whether its ids still hold."""
        saved = self._corrected(task)
        return task if saved and saved.index.get("stamp") != task.stamp else self.work.reuse(task)


def _mostly_agree(ids: Labels, others: Labels) -> bool:
    return bool(2 * np.count_nonzero(ids != others) <= np.count_nonzero(ids))
