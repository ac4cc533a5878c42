"""Found objects paired one to one with true objects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Mask
from rgbdseg.metrics.overlaps import Counts, Overlaps


@dataclass(frozen=True)
class Matching:
    """Pair k is the objects `true_ids[true[k]]` and `found_ids[found[k]]`, which need not overlap.

    The pairs share `shared_area` pixels in all, and `dice` has the scores of those that share any.
    """

    true_ids: Counts
    found_ids: Counts
    true_area: int
    found_area: int
    true: Counts
    found: Counts
    shared_area: int
    dice: Doubles

    @classmethod
    def of(cls, table: Overlaps, is_object: Mask | None = None) -> Matching:
        """The pairing with the greatest total Dice, from a table of truth against segments.

        Id 0 is never an object. `is_object` may rule out more of `table.second_ids`.
        """
        is_true, is_found = table.first_ids != 0, table.second_ids != 0
        if is_object is not None:
            is_found &= is_object
        true_areas, found_areas = table.areas()[is_true], table.transposed().areas()[is_found]
        kept = is_true[table.first] & is_found[table.second]
        rows, columns = is_true.cumsum()[table.first[kept]] - 1, is_found.cumsum()[table.second[kept]] - 1
        pixels = table.pixels[kept]
        dice = 2 * pixels / (true_areas[rows] + found_areas[columns])
        if true_areas.size <= found_areas.size:
            true, found, chosen = _assign(rows, columns, dice, true_areas.size, found_areas.size)
        else:
            found, true, chosen = _assign(columns, rows, dice, found_areas.size, true_areas.size)
        return cls(
            table.first_ids[is_true], table.second_ids[is_found],
            int(true_areas.sum()), int(found_areas.sum()),
            true, found, int(pixels[chosen].sum()), dice[chosen],
        )  # fmt: skip


def _assign(
    rows: Indices, columns: Indices, gains: Doubles, height: int, width: int
) -> tuple[Counts, Counts, Mask]:
    """Every row, its column, and which of the entries they meet in."""
    column_of_row = _core.assign_columns(rows, columns, gains, height, width).astype(np.int64)
    return np.arange(height), column_of_row, column_of_row[rows] == columns
