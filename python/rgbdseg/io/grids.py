"""Depth as text: a line of numbers for each row of pixels."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.documents import read_limited

GRID_SUFFIXES = (".csv", ".tsv", ".txt")
_MOST_BYTES = 64 * 2**20
_LEAST_SIDE = 5  # more than any matrix has


def read_grid(path: PathLike) -> NDArray[Any]:
    """Whole numbers give integers, and an empty cell gives 0."""
    try:
        lines = read_limited(Path(path), _MOST_BYTES).decode("utf-8-sig").splitlines()
        rows = [
            line.replace('"', "") for line in lines if line.strip() and not line.startswith(("# ", "sep="))
        ]
        values = _unnumbered(_numbers(rows)) if rows else np.empty((0, 0))
    except ValueError as error:
        cause = str(error).partition("; use")[0]
        raise ValueError(f"{path} is not a grid of numbers, one for each pixel: {cause}") from None
    if min(values.shape) < _LEAST_SIDE:
        raise ValueError(f"{path} is a table of {values.shape[0]} by {values.shape[1]}, not a grid of pixels")
    whole = (np.abs(values) < 2**31).all() and (values == np.rint(values)).all()
    return values.astype(np.int32) if whole else values


def _numbers(rows: list[str]) -> NDArray[Any]:
    """Between semicolons or tabs, a comma is the decimal mark."""
    delimiter = next((mark for mark in ";\t," if mark in rows[0]), None)
    if delimiter and all(row.rstrip(" ").endswith(delimiter) for row in rows):
        rows = [row.rstrip(" ")[:-1] for row in rows]

    def number(cell: str) -> float:
        return float(cell.strip().replace(",", ".") or 0)

    return np.loadtxt(
        rows, np.float32, comments=None, delimiter=delimiter, converters=number, ndmin=2, encoding="utf-8"
    )


def _unnumbered(values: NDArray[Any]) -> NDArray[Any]:
    """Without the numbers that pandas puts over the columns and before the rows."""
    if np.array_equal(values[1:, 0], np.arange(len(values) - 1)):
        values = values[:, 1:]
    return values[1:] if np.array_equal(values[0], np.arange(values.shape[1])) else values
