"""What is done for each frame. All of it can be sent to a worker, and done twice without harm."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.errors import one_line
from rgbdseg._base.overwriting import CURE
from rgbdseg.batch.pools import Pool
from rgbdseg.batch.stamps import digest, frame_digest, images_digest
from rgbdseg.batch.store import Store
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.workspace import Workspace
from rgbdseg.io.folders import FrameFiles
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import segment
from rgbdseg.results.inventory import COCO_FILE, FRAME_FILE, ID_IMAGES, TABLES, Inventory
from rgbdseg.results.segmentation import Segmentation


@dataclass(frozen=True)
class Choices:
    """The choices that shape every frame's result."""

    method: Method
    mask: ArrayLike | None
    depth_range: tuple[float, float] | None
    seed: int
    keep_frames: bool
    export: tuple[str, ...]
    workspace: Workspace | None
    cup_diameter: float


@dataclass(frozen=True)
class Task:
    """A frame on its way. It ends with an `error`, or with `parts`: its share of the run's files.

    `images` and `stamp` are digests: of the frame's images, and of all that its result depends on.
    `edit` says why a result that someone changed was kept. Where later frames go on from such a result,
    `correction` is its digest.
    """

    files: FrameFiles
    images: str = ""
    stamp: str = ""
    result: Segmentation | None = None
    parts: dict[str, bytes] | None = None
    reused: bool = False
    edit: str | None = None
    correction: str = ""
    error: str | None = None

    def failed(self, error: str) -> Task:
        return Task(self.files, error=error)


@dataclass(frozen=True)
class Work:
    """`resumes` says that the output held a batch before this run."""

    choices: Choices
    choices_stamp: str
    store: Store
    resumes: bool

    def separately(self, pool: Pool, frames: Sequence[FrameFiles]) -> Iterator[Task]:
        return apply_steps(pool, map(Task, frames), self.identify, self.reuse, self.segment, self.save)

    def identify(self, task: Task) -> Task:
        images = images_digest(task.files)
        return replace(
            task, images=images, stamp=digest(self.choices_stamp, images, frame_digest(task.files))
        )

    def reuse(self, task: Task) -> Task:
        saved = Inventory.find(self.store.folder(task.files.name))
        if saved is None:
            return task
        if not self.store.overwrite:
            if saved.edited:
                changes = f"{', '.join(saved.edited)} changed after rgbdseg wrote it"
                return self._keep(task, saved, "it is marked as checked" if saved.checked else changes)
            if self.resumes and "stamp" not in saved.index:
                return self._keep(task, saved, "another result was saved in place of the batch's")
        if saved.index.get("stamp") != task.stamp or saved.changed:
            return task
        return Task(task.files, parts=stored_parts(saved), reused=True)

    def _keep(self, task: Task, saved: Inventory, edit: str) -> Task:
        """An edited result is measured again, so that the run's tables show it as it now is."""
        result = self.load_edited(task, saved, task.files.read())
        return Task(task.files, parts=edited_parts(saved, self.encode(task, result)), edit=edit)

    def load_edited(self, task: Task, saved: Inventory, frame: Frame) -> Segmentation:
        try:
            if not _is_of(saved, frame, task.images):
                raise ValueError(f"the frame's images have changed since: {CURE}")
            result = Segmentation.load(saved.folder, frame)
        except (OSError, ValueError) as error:
            raise ValueError(f"its edited result in {saved.folder} is kept, but {one_line(error)}") from None
        return replace(result, of_leaves=self.choices.method.finds_leaves)

    def segment(self, task: Task) -> Task:
        choices = self.choices
        result = segment(
            task.files.read(), method=choices.method, mask=choices.mask, depth_range=choices.depth_range,
            workspace=choices.workspace, seed=choices.seed, threads=1,
        )  # fmt: skip
        return replace(task, result=result)

    def save(self, task: Task) -> Task:
        assert task.result is not None
        files = self.encode(task, task.result)
        self.store.put(task.files.name, files)
        return Task(task.files, parts=_parts(files))

    def encode(self, task: Task, result: Segmentation) -> dict[str, bytes]:
        return result.to_files(
            threads=1, keep_frame=self.choices.keep_frames, export=self.choices.export,
            cup_diameter=self.choices.cup_diameter, image_name=task.files.image_name,
            origin={"images": task.images, "stamp": task.stamp},
        )  # fmt: skip


def apply_steps(pool: Pool, tasks: Iterator[Task], *steps: Callable[[Task], Task]) -> Iterator[Task]:
    return pool.map(
        partial(take_steps, steps),
        tasks,
        lambda task: task.failed("its workers died: give them more memory"),
    )


def take_steps(steps: Sequence[Callable[[Task], Task]], task: Task) -> Task:
    try:
        for step in steps:
            if task.error is None and task.parts is None:
                task = step(task)
    except Exception as error:  # whatever one frame does, the others go on
        return task.failed(one_line(error))
    return task


def stored_parts(saved: Inventory) -> dict[str, bytes]:
    return {name: (saved.folder / name).read_bytes() for name in saved.files if name in TABLES}


def edited_parts(saved: Inventory, measured: dict[str, bytes]) -> dict[str, bytes]:
    """From the files of the result as it now loads, and any rows that were edited."""
    parts = _parts(measured)
    if set(saved.edited).isdisjoint(ID_IMAGES):
        for name in set(saved.edited).intersection(parts) - {COCO_FILE}:
            parts[name] = _edited_table((saved.folder / name).read_bytes(), parts[name])
    return parts


def _parts(files: dict[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name in TABLES}


def _is_of(saved: Inventory, frame: Frame, images: str) -> bool:
    """False if the result is known to be of other images."""
    if "images" in saved.index:
        return bool(saved.index["images"] == images)
    return FRAME_FILE not in saved.files or np.array_equal(
        Segmentation.load(saved.folder).frame.color, frame.color
    )


def _edited_table(edited: bytes, measured: bytes) -> bytes:
    """The user's own rows, as long as they still have the columns of the run's table."""
    lines = [line for line in edited.removeprefix(BOM_UTF8).splitlines() if line.strip(b", ")]
    header = measured.splitlines()[0]
    if lines[:1] != [header] or any(line.count(b",") != header.count(b",") for line in lines):
        return measured
    return b"".join(line + b"\r\n" for line in lines)
