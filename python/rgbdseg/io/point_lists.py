"""What PCD and PLY have in common: a header of text lines, then a record for each point."""

import os
import warnings
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import check_size

_MOST_HEADER_BYTES = 2**16
_MOST_RECORD_BYTES = 2048
_MOST_CHARACTERS_A_NUMBER = 32


def header_lines(file: BinaryIO) -> Iterator[list[str]]:
    """The words of each line that has any, as far as a header can reach."""
    while file.tell() < _MOST_HEADER_BYTES and (line := file.readline(_MOST_HEADER_BYTES)):
        if words := line.decode("utf-8-sig", "replace").split():
            yield words


def check_organised(width: int, height: int, record: np.dtype[np.void], path: PathLike) -> None:
    if min(width, height) <= 1:
        raise ValueError(
            f"{path} is an unorganised cloud ({width}x{height}), not an image: "
            "save it with one point a pixel, keeping the invalid ones, and with its width and height"
        )
    check_size(width, height, str(path))
    if record.itemsize > _MOST_RECORD_BYTES:
        raise ValueError(f"{path} has points of {record.itemsize} bytes: save only x, y, z and the colour")


def read_text_points(file: BinaryIO, record: np.dtype[np.void], count: int) -> list[NDArray[Any]]:
    """An array of shape (count, n) for each field. A ValueError if the file does not match its header."""
    ends = np.cumsum([record[name].shape[0] for name in record.names or ()])
    data = read_up_to(file, count * int(ends[-1]) * _MOST_CHARACTERS_A_NUMBER)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy's remark on an empty table
        table = np.loadtxt(data.splitlines(), ndmin=2, max_rows=count)
    if table.shape != (count, ends[-1]):
        raise ValueError
    return np.split(table, ends[:-1], axis=1)


def read_binary_points(file: BinaryIO, record: np.dtype[np.void], count: int) -> list[NDArray[Any]]:
    """As `read_text_points`."""
    if bytes_left(file) < count * record.itemsize:
        raise ValueError
    points = np.frombuffer(file.read(count * record.itemsize), record)
    return [points[name] for name in record.names or ()]


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """`read` alone would first reserve all that a header claims."""
    return file.read(min(size, bytes_left(file)))


def bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def mismatch(path: PathLike) -> ValueError:
    return ValueError(f"{path} is truncated, or its points do not match its header: save it again")
