"""Tables that keep each column as an array."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

from rgbdseg._base.arrays import Indices, Mask

Table = TypeVar("Table", bound="Columns")


class Columns:
    """The base of a dataclass whose fields are arrays of one length."""

    def take(self: Table, rows: Indices | Mask) -> Table:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self: Table, other: Table) -> Table:
        return type(self)(
            *(np.concatenate([column, vars(other)[name]]) for name, column in vars(self).items())
        )
