"""The output folder of a batch, in which each frame's folder appears and disappears whole."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rgbdseg._base.atomic import make_folder, refuse_to_overwrite
from rgbdseg.results.storing import COCO_FILE, PLANTS_FILE, SEGMENTS_FILE, listed_files

MANIFEST = "batch.json"
RUN_FILES = (MANIFEST, SEGMENTS_FILE, PLANTS_FILE, COCO_FILE)
_SCRATCH = ".rgbdseg-scratch-"


@dataclass(frozen=True)
class Store:
    """`scratch` holds only our own drafts. Once it is gone, a late worker can change nothing."""

    root: Path
    scratch: Path

    def folder(self, name: str) -> Path:
        return frame_folder(self.root, name)

    def put(self, name: str, files: Mapping[str, bytes]) -> None:
        draft, target = self._spare(), self.folder(name)
        if target.exists() and not target.is_dir():
            raise NotADirectoryError(f"{target} is a file, but the frame's folder goes there: move it away")
        draft.mkdir()
        for file, data in files.items():
            (draft / file).write_bytes(data)
        self.remove(name)
        if not target.exists():
            draft.rename(target)
            return
        # Someone else's files are there, and stay. The index comes last, and marks the result as complete.
        for file in files:
            if (target / file).is_dir():
                raise IsADirectoryError(f"{target / file} is a folder, but a file goes there: move it away")
        for file in files:
            shutil.move(draft / file, target / file)

    def remove(self, name: str) -> None:
        """Delete a frame's result, and its folder unless something else is in it."""
        target = self.folder(name)
        if not target.is_dir():
            return
        ours = [target / file for file in listed_files(target) if (target / file).is_file()]
        if target.is_symlink() or set(target.iterdir()) - set(ours):
            for path in ours:
                path.unlink()
        else:
            shutil.rmtree(target.rename(self._spare()))

    def _spare(self) -> Path:
        return self.scratch / os.urandom(8).hex()


def frame_folder(root: Path, name: str) -> Path:
    """A name that the run's own files need gets one more underscore, so no two frames share a folder."""
    return root / (f"{name}_" if name.rstrip("_").casefold() in RUN_FILES else name)


def protect_inputs(root: Path, names: Iterable[str], inputs: set[Path]) -> None:
    """Raise if the run could overwrite or delete an input, under any name."""
    refuse_to_overwrite(inputs, [root / name for name in RUN_FILES])
    taken = {_identity(folder) for name in names if (folder := frame_folder(root, name)).is_dir()}
    homes = {path.parent for path in inputs} | {path.resolve().parent for path in inputs if path.is_symlink()}
    for home in homes:
        if home.exists() and _identity(home) in taken:
            raise ValueError(f"{home} holds inputs, which results could overwrite: choose another output")


@contextmanager
def open_store(root: Path) -> Iterator[Store]:
    make_folder(root)
    with _locked(root):
        for litter in root.glob(f"{_SCRATCH}*"):
            shutil.rmtree(litter, ignore_errors=True)
        scratch = root / f"{_SCRATCH}{os.urandom(4).hex()}"
        scratch.mkdir()
        try:
            yield Store(root, scratch)
        finally:
            with suppress(OSError):  # renamed first, or a late worker could move a half-deleted draft in
                scratch = scratch.rename(f"{scratch}-closed")
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    """The lock is on the folder itself, so it leaves no file, and it ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OSError(
                f"another run is writing to {root}: wait for it, or choose another output"
            ) from None
        except OSError:
            pass  # some network file systems have no locks
        yield
    finally:
        os.close(handle)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
