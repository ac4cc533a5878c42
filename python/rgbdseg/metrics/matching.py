"""Found objects paired one to one with true objects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rgbdseg.metrics.overlaps import Counts, Overlaps


@dataclass(frozen=True)
class Matching:
    """Pair k: objects `true_ids[true[k]]` and `found_ids[found[k]]` share `pixels[k]` pixels."""

    true_ids: Counts
    found_ids: Counts
    true_area: int
    found_area: int
    true: Counts
    found: Counts
    pixels: Counts
    dice: NDArray[np.float64]

    @classmethod
    def of(cls, table: Overlaps, is_object: NDArray[np.bool_] | None = None) -> Matching:
        """The pairing with the greatest total Dice, from a table of truth against segments.

        Id 0 is never an object. `is_object` may rule out more of `table.second_ids`.
        """
        from scipy.optimize import linear_sum_assignment

        is_true, is_found = table.first_ids != 0, table.second_ids != 0
        if is_object is not None:
            is_found &= is_object
        true_areas, found_areas = table.areas()[is_true], table.transposed().areas()[is_found]
        kept = is_true[table.first] & is_found[table.second]
        rows, columns = is_true.cumsum()[table.first[kept]] - 1, is_found.cumsum()[table.second[kept]] - 1
        shared = np.zeros((true_areas.size, found_areas.size), np.int64)
        shared[rows, columns] = table.pixels[kept]
        dice = 2 * shared / np.add.outer(true_areas, found_areas)
        true, found = linear_sum_assignment(dice, maximize=True)
        return cls(
            table.first_ids[is_true], table.second_ids[is_found],
            int(true_areas.sum()), int(found_areas.sum()),
            true, found, shared[true, found], dice[true, found],
        )  # fmt: skip
