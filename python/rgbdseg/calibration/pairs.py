"""Points that a user has picked in both images."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg.calibration.views import Size
from rgbdseg.geometry.depth_units import PLAUSIBLE_MEDIAN_METRES
from rgbdseg.io.tables import read_table

COLUMNS = ("ir_x", "ir_y", "depth", "color_x", "color_y")


def read_pairs(path: PathLike) -> Doubles:
    """(N, 5) from a table with the header ir_x,ir_y,depth,color_x,color_y, in any order."""
    rows = read_table(Path(path), COLUMNS)
    return np.array([[row.numbers[name] for name in COLUMNS] for row in rows]).reshape(-1, len(COLUMNS))


def checked_pairs(pairs: ArrayLike, ir: Size, color: Size) -> Doubles:
    table = np.asarray(pairs, np.float64)
    if table.ndim != 2 or table.shape[1] != len(COLUMNS):
        raise ValueError(
            f"pairs must have the columns {', '.join(COLUMNS)}, but their shape is {table.shape}"
        )
    near, far = PLAUSIBLE_MEDIAN_METRES
    inside = (table >= (-0.5, -0.5, near, -0.5, -0.5)) & (table <= (*ir, far, *color))
    if not inside.all():
        row, column = np.argwhere(~inside)[0]
        raise ValueError(
            f"pair {row + 1} has {COLUMNS[column]} {table[row, column]:g}: give depth in metres, and pixels "
            f"within {ir[0]}x{ir[1]} for IR and {color[0]}x{color[1]} for colour"
        )
    return table
