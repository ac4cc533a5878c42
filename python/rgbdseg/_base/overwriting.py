"""The one rule for every writer: unless told to overwrite, replace only our own unedited output."""

from collections.abc import Callable, Iterable
from pathlib import Path

from rgbdseg._base.atomic import PathLike, check_place, write_file

NOT_OURS = "was not written by rgbdseg, or was edited since"
CURE = "choose another output, or give --overwrite (overwrite=True)"

IsOurs = Callable[[Path], bool]


def refusal(path: Path, reason: str = NOT_OURS) -> FileExistsError:
    return FileExistsError(f"{path} {reason}: {CURE}")


def protect_inputs(inputs: Iterable[PathLike | None], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under any name."""
    existing = {identity(path) for path in outputs if path.exists()}
    for source in map(Path, filter(None, inputs if existing else ())):
        if source.exists() and identity(source) in existing:
            raise ValueError(f"{source} is an input, and would be replaced: {CURE}")


def check_outputs(
    outputs: Iterable[Path], is_ours: IsOurs, *, inputs: Iterable[PathLike | None] = (), overwrite: bool
) -> None:
    """Raise if writing these files would lose something. `is_ours` is asked about those that hold data."""
    outputs = list(outputs)
    for path in outputs:
        check_place(path)
    if overwrite:
        return
    protect_inputs(inputs, outputs)
    for path in outputs:
        if holds_data(path) and not is_ours(path):
            raise refusal(path)


def save_file(path: PathLike, data: bytes, is_ours: IsOurs, *, overwrite: bool) -> None:
    """Write one file under the rule."""
    check_outputs([Path(path)], lambda old: holds(old, data) or is_ours(old), overwrite=overwrite)
    write_file(path, data)


def holds_data(path: Path) -> bool:
    """An empty file, as `mktemp` makes, has nothing to lose."""
    return path.is_file() and path.stat().st_size > 0


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
