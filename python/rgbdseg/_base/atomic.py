"""Writing files so that none is ever seen half-written."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

PathLike = str | os.PathLike[str]


def write_files(folder: PathLike, contents: Mapping[str, bytes]) -> None:
    """Write all the files beside their places, then move them in. A failed write changes nothing."""
    target = Path(folder)
    make_folder(target)
    drafts = {name: target / f".{name}.{os.urandom(4).hex()}.part" for name in contents}
    try:
        for name, data in contents.items():
            if (target / name).is_dir():
                raise IsADirectoryError(f"{target / name} is a folder, but a file is to be written there")
            drafts[name].write_bytes(data)
        for name, draft in drafts.items():
            draft.replace(target / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise NotADirectoryError(f"{path} is a file, but a folder is needed")
    path.mkdir(parents=True, exist_ok=True)


def write_file(path: PathLike, data: bytes) -> None:
    write_files(Path(path).parent, {Path(path).name: data})


def refuse_to_overwrite(inputs: Iterable[Path | None], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under any name."""
    existing = [path for path in outputs if path.exists()]
    for source in inputs:
        if source is not None and source.exists() and any(map(source.samefile, existing)):
            raise ValueError(
                f"{source} is an input, and the results would overwrite it: choose another output"
            )


def check_writable(path: PathLike) -> None:
    """Raise now, before long work, what writing the file would raise after it."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder, but a file is to be written there")
    probe = f"{target.name}.{os.urandom(4).hex()}"
    write_files(target.parent, {probe: b""})
    (target.parent / probe).unlink()
