"""Arrays as NumPy and MATLAB save them. Sizes are checked first, and nothing is unpickled."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import check_size

ARCHIVE_SUFFIXES = (".npz", ".mat")
_MOST_CHANNELS = 4
_MOST_SMALL_VALUES = 16

Shape = tuple[int, ...]


def read_npy(path: PathLike) -> NDArray[Any]:
    with Path(path).open("rb") as file:
        return _read_npy(file, str(path))


def is_image_shape(shape: Shape) -> bool:
    return math.prod(shape) > 0 and (len(shape) == 2 or (len(shape) == 3 and shape[2] <= _MOST_CHANNELS))


class Archive:
    """The named arrays of an .npz or .mat file, each read only when asked for."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.path.stat()
        self._is_mat = self.path.suffix.lower() == ".mat"
        self.shapes: dict[str, Shape] = dict(self._mat_shapes() if self._is_mat else self._npz_shapes())

    def __getitem__(self, name: str) -> Any:
        what = f"{name} in {self.path}"
        if self._is_mat:
            _check_shape(self.shapes[name], what)
            return self._with_scipy("loadmat", variable_names=[name], simplify_cells=True)[name]
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as file:
                return _read_npy(file, what)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise self._damaged() from None

    def small_values(self) -> dict[str, Any]:
        """Everything up to the size of a 4×4 matrix, as lists, numbers and text."""
        small = [name for name, shape in self.shapes.items() if math.prod(shape) <= _MOST_SMALL_VALUES]
        return {name: _plain(self[name]) for name in small}

    def _npz_shapes(self) -> Iterator[tuple[str, Shape]]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                for name in (name for name in archive.namelist() if name.endswith(".npy")):
                    with archive.open(name) as file:
                        shape, dtype = _npy_header(file, f"{name} in {self.path}")
                    if not dtype.hasobject:
                        yield name.removesuffix(".npy"), shape
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise self._damaged() from None

    def _mat_shapes(self) -> Iterator[tuple[str, Shape]]:
        return ((name, shape) for name, shape, _ in self._with_scipy("whosmat"))

    def _with_scipy(self, function: str, **options: Any) -> Any:
        import scipy.io

        try:
            return getattr(scipy.io, function)(self.path, **options)
        except NotImplementedError:
            raise ValueError(
                f"{self.path} is a MATLAB 7.3 file, which is not read: save it with -v7"
            ) from None
        except (scipy.io.matlab.MatReadError, ValueError, TypeError, IndexError, OSError, zlib.error):
            raise self._damaged() from None

    def _damaged(self) -> ValueError:
        return ValueError(f"{self.path} is not a {self.path.suffix} file, or is truncated: save it again")


def _npy_header(file: IO[bytes], what: str) -> tuple[Shape, np.dtype[Any]]:
    form = np.lib.format
    try:
        read = form.read_array_header_1_0 if form.read_magic(file) == (1, 0) else form.read_array_header_2_0
        shape, _, dtype = read(file)
    except (ValueError, SyntaxError, TokenError):
        raise ValueError(
            f"{what} is not an array of numbers, or is truncated: write it with np.save"
        ) from None
    return shape, dtype


def _read_npy(file: IO[bytes], what: str) -> NDArray[Any]:
    shape, dtype = _npy_header(file, what)
    if dtype.hasobject:
        raise ValueError(
            f"{what} is not an array of numbers but a pickled object, such as a dict, and opening that could "
            "run code: save it with np.savez(path, color=color, depth=depth, K=K)"
        )
    if dtype.itemsize > 1024:
        raise ValueError(f"{what} is not an array of numbers: write one with np.save")
    _check_shape(shape, what)
    file.seek(0)
    try:
        array = np.lib.format.read_array(file, allow_pickle=False)
    except ValueError:
        raise ValueError(f"{what} is truncated: copy it again") from None
    return np.asarray(array, array.dtype.newbyteorder("="))


def _check_shape(shape: Shape, what: str) -> None:
    if is_image_shape(shape):
        check_size(shape[1], shape[0], what)
    elif math.prod(shape) > _MOST_SMALL_VALUES:
        raise ValueError(f"{what} has the shape {shape}: save one image, as (H, W) or (H, W, 3)")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.squeeze().tolist() if value.size <= _MOST_SMALL_VALUES else None
    return value
