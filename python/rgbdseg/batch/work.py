"""What is done for each frame. All of it can be sent to a worker, and done twice without harm."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from numpy.typing import ArrayLike

from rgbdseg._base.errors import one_line
from rgbdseg.batch.pools import Pool
from rgbdseg.batch.stamps import digest, frame_digest
from rgbdseg.batch.store import RUN_FILES, Store
from rgbdseg.io.folders import FrameFiles
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import segment
from rgbdseg.results import storing
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking import Tracker


@dataclass(frozen=True)
class Choices:
    """The choices that shape every frame's result."""

    method: Method
    mask: ArrayLike | None
    depth_range: tuple[float, float] | None
    seed: int
    keep_frames: bool
    export: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """A frame on its way. It ends with an `error`, or with `parts`: its share of the run's files."""

    files: FrameFiles
    stamp: str = ""
    result: Segmentation | None = None
    parts: dict[str, bytes] | None = None
    reused: bool = False
    error: str | None = None

    def failed(self, error: str) -> Task:
        return Task(self.files, error=error)


@dataclass(frozen=True)
class Work:
    choices: Choices
    choices_stamp: str
    store: Store

    def separately(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        return _apply(pool, map(Task, frames), self._identify, self._reuse, self._segment, self._save)

    def tracked(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        """Ids depend on all earlier frames, so the tracker sees even those whose results are kept."""
        if all(task.reused for task in self._as_saved(pool, frames)):
            return self._as_saved(pool, frames)
        segmented = _apply(pool, map(Task, frames), self._identify, self._segment)
        return _apply(pool, _followed(_chained(segmented)), self._reuse, self._save)

    def _as_saved(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        return _apply(pool, _chained(_apply(pool, map(Task, frames), self._identify)), self._reuse)

    def _identify(self, task: Task) -> Task:
        return replace(task, stamp=digest(self.choices_stamp, frame_digest(task.files)))

    def _reuse(self, task: Task) -> Task:
        saved = storing.read_stamped(self.store.folder(task.files.name), task.stamp)
        return task if saved is None else Task(task.files, parts=_parts(saved), reused=True)

    def _segment(self, task: Task) -> Task:
        choices = self.choices
        result = segment(
            task.files.read(), method=choices.method, mask=choices.mask, depth_range=choices.depth_range,
            seed=choices.seed, threads=1,
        )  # fmt: skip
        return replace(task, result=result)

    def _save(self, task: Task) -> Task:
        assert task.result is not None
        color = task.files.color
        files = task.result.to_files(
            threads=1, keep_frame=self.choices.keep_frames,
            export=self.choices.export, image_name=f"{color.parent.name}/{color.name}", stamp=task.stamp,
        )  # fmt: skip
        self.store.put(task.files.name, files)
        return Task(task.files, parts=_parts(files))


def _apply(pool: Pool, tasks: Iterator[Task], *steps: Callable[[Task], Task]) -> Iterator[Task]:
    return pool.map(
        partial(_take_steps, steps),
        tasks,
        lambda task: task.failed("its workers died: give them more memory"),
    )


def _take_steps(steps: Sequence[Callable[[Task], Task]], task: Task) -> Task:
    try:
        for step in steps:
            if task.error is None and task.parts is None:
                task = step(task)
    except Exception as error:  # whatever one frame does, the others go on
        return task.failed(one_line(error))
    return task


def _chained(tasks: Iterator[Task]) -> Iterator[Task]:
    """Each stamp takes in those of the good frames before it."""
    stamp = ""
    for task in tasks:
        if task.error is None:
            stamp = digest(stamp, task.stamp)
        yield replace(task, stamp=stamp)


def _followed(tasks: Iterator[Task]) -> Iterator[Task]:
    tracker = Tracker()
    for task in tasks:
        yield task if task.result is None else replace(task, result=tracker.follow(task.result))


def _parts(files: dict[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name in RUN_FILES}
