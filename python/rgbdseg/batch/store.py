"""The output folder of a batch, in which each frame's folder appears whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rgbdseg._base.atomic import blamed_on, finish_replacing, locked, make_folder
from rgbdseg.results.inventory import BATCH_FILE, RUN_PICTURES, TABLES, Inventory
from rgbdseg.results.saving import write_result

RUN_FILES = (BATCH_FILE, *TABLES, *RUN_PICTURES)
_SCRATCH = ".rgbdseg-scratch-"


@dataclass(frozen=True)
class Store:
    """`scratch` holds only our own drafts. Once it is gone, a late worker can change nothing."""

    root: Path
    scratch: Path
    overwrite: bool

    def folder(self, name: str) -> Path:
        return frame_folder(self.root, name)

    def put(self, name: str, files: Mapping[str, bytes]) -> None:
        draft, target = self.scratch / os.urandom(8).hex(), self.folder(name)
        if target.exists() and not target.is_dir():
            raise NotADirectoryError(f"{target} is a file, but the frame's folder goes there: move it away")
        try:
            with blamed_on(target):
                draft.mkdir()
                if target.exists():
                    return write_result(target, files, overwrite=self.overwrite)
                for file, data in files.items():
                    (draft / file).write_bytes(data)
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)  # on a full disk, the next frame needs the room


def stored_results(root: Path) -> Iterator[Inventory]:
    """The results that a batch wrote, whichever frames they are of."""
    return (saved for saved in results_in(root) if "stamp" in saved.index)


def results_in(root: Path, but: Container[str] = ()) -> Iterator[Inventory]:
    """Those of a batch, and any that were saved in their places."""
    for folder in sorted(root.iterdir()):
        if not folder.name.startswith(".") and folder.name not in but and (saved := Inventory.find(folder)):
            yield saved


def remove_result(saved: Inventory) -> None:
    """Its folder goes too, unless something else is in it."""
    for name in saved.names:
        (saved.folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        saved.folder.rmdir()


def frame_folder(root: Path, name: str) -> Path:
    """A name that the run's own files need gets one more underscore, so no two frames share a folder."""
    return root / (f"{name}_" if name.rstrip("_").casefold() in RUN_FILES else name)


@contextmanager
def open_store(root: Path, *, overwrite: bool = False) -> Iterator[Store]:
    make_folder(root)
    with locked(root, wait=False):
        finish_replacing(root)
        for litter in root.glob(f"{_SCRATCH}*"):
            shutil.rmtree(litter, ignore_errors=True)
        scratch = root / f"{_SCRATCH}{os.urandom(4).hex()}"
        with blamed_on(root):
            scratch.mkdir()
        try:
            yield Store(root, scratch, overwrite)
        finally:
            with suppress(OSError):  # renamed first, or a late worker could move a half-deleted draft in
                scratch = scratch.rename(f"{scratch}-closed")
            shutil.rmtree(scratch, ignore_errors=True)
