"""The file of a trained model: a NumPy archive of plain arrays, with its version and its kind."""

from __future__ import annotations

import io
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.overwriting import save_file
from rgbdseg._base.versions import check_version

FORMAT_VERSION = 2
KINDS = ("objects", "leaves")
_MOST_BYTES = 16_000_000

Arrays = Mapping[str, NDArray[Any]]
_Built = TypeVar("_Built")


class StoredModel(ABC):
    @abstractmethod
    def to_arrays(self) -> dict[str, Any]:
        """What the file holds besides its version: "kind", and the weights."""

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """A file that is not a model is replaced only with `overwrite`."""
        stream = io.BytesIO()
        np.savez_compressed(stream, version=FORMAT_VERSION, **self.to_arrays())
        save_file(path, stream.getvalue(), is_model, overwrite=overwrite)


def read_model(path: Path, build: Callable[[Arrays], _Built]) -> _Built:
    """Whatever is wrong with the file, the error names it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError("it is far too large")
        with np.load(path, allow_pickle=False) as arrays:
            check_version(arrays["version"].item(), FORMAT_VERSION)
            return build(arrays)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a usable model, as `rgbdseg train` writes: {error}") from None


def is_model(path: Path) -> bool:
    try:
        return read_model(path, lambda arrays: "onnx" in arrays or "grow_0" in arrays)
    except ValueError:
        return False
