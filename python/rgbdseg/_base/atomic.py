"""Writing files so that none is ever seen half-written, and old ones stay until the new are whole."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

PathLike = str | os.PathLike[str]

_DRAFT, _WHOLE = ".rgbdseg-draft-", ".rgbdseg-new"


def write_files(folder: PathLike, contents: Mapping[str, bytes]) -> None:
    """Write all the files beside their places, then move them in. A failed write changes no file."""
    drafts: dict[Path, Path] = {}
    try:
        for name, data in contents.items():
            target = Path(folder, name)
            make_folder(target.parent)
            check_place(target)
            drafts[target] = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
            with blamed_on(target):
                drafts[target].write_bytes(data)
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_file(path: PathLike, data: bytes) -> None:
    write_files(Path(path).parent, {Path(path).name: data})


@contextmanager
def replacing(folder: Path, obsolete: Iterable[str] = ()) -> Iterator[Path]:
    """A draft folder, whose files replace those of `folder` all together, and the `obsolete` ones go.

    One rename declares the draft whole. If the process dies after it, `finish_replacing` does the rest.
    The caller holds the lock on `folder`.
    """
    for litter in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(litter, ignore_errors=True)
    draft = folder / f"{_DRAFT}{os.urandom(4).hex()}"
    try:
        with blamed_on(folder):
            draft.mkdir()
            yield draft
        for path in draft.iterdir():
            check_place(folder / path.name)
        for name in obsolete:
            if not (draft / name).exists():
                (draft / name).mkdir()  # an empty folder stands for a file to delete
        draft.rename(folder / _WHOLE)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        finish_replacing(folder)


def finish_replacing(folder: Path) -> None:
    """Move in a whole draft, if there is one. JSON comes last, since it is what lists the other files."""
    whole = folder / _WHOLE
    if whole.is_symlink() or not whole.is_dir():
        return
    with suppress(FileNotFoundError):  # someone else is finishing it too
        for path in sorted(whole.iterdir(), key=lambda path: path.suffix == ".json"):
            if path.is_dir():
                (folder / path.name).unlink(missing_ok=True)
                path.rmdir()
            else:
                path.replace(folder / path.name)
        whole.rmdir()


@contextmanager
def locked(folder: Path, *, wait: bool) -> Iterator[None]:
    """The lock is on the folder itself, so it leaves no file, and it ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise OSError(
                f"another run is writing to {folder}: wait for it, or choose another output"
            ) from None
        except OSError:
            pass  # some network file systems have no locks
        yield
    finally:
        os.close(handle)


@contextmanager
def blamed_on(target: Path) -> Iterator[None]:
    """A full disk's error names no file, and others name a draft that the user has never heard of."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(target)) from None


def make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise NotADirectoryError(f"{path} is a file, but a folder is needed")
    path.mkdir(parents=True, exist_ok=True)


def check_place(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, but a file is to be written there")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a device or a pipe: name an ordinary file to write")


def check_writable(path: PathLike) -> None:
    """Raise now, before long work, what writing the file would raise after it. Nothing is left behind."""
    target = Path(path)
    check_place(target)
    home = next(folder for folder in target.absolute().parents if folder.exists())
    make_folder(home)
    probe = home / f"{_DRAFT}{os.urandom(4).hex()}"
    try:
        with blamed_on(target):
            probe.write_bytes(b"\0")  # an empty file fits on a full disk
    finally:
        with suppress(OSError):
            probe.unlink()
