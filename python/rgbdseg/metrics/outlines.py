"""The outer outlines of objects, and how much of one lies near another."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Indices
from rgbdseg.metrics.overlaps import Counts


class Outlines(NamedTuple):
    """The outline pixels of an image's `total` objects: for each, its object's index, its row and column."""

    total: int
    owners: Indices
    y: Indices
    x: Indices

    @classmethod
    def of(cls, image: NDArray[np.integer], ids: Counts) -> Outlines:
        """`ids` are the image's non-zero values, sorted. Holes are ignored."""
        if not ids.size:
            return cls(0, *np.zeros((3, 0), np.intp))
        fit = ids[0] >= -(2**31) and ids[-1] < 2**31
        numbers = image if fit else np.where(image != 0, np.searchsorted(ids, image.astype(np.int64)) + 1, 0)
        y, x = np.divmod(np.flatnonzero(_core.mark_outlines(numbers).view(bool)), image.shape[1])
        return cls(ids.size, np.searchsorted(ids, image[y, x].astype(np.int64)), y, x)

    def laid_out(self, objects: Counts, height: int, width: int) -> Counts:
        """Sorted flat indices into images of that size, of which the kth holds `objects[k]` alone."""
        page_of = np.full(self.total, -1, np.int64)
        page_of[objects] = np.arange(objects.size)
        pages = page_of[self.owners]
        return np.sort(((pages * height + self.y) * width + self.x)[pages >= 0])


def count_near(points: Counts, others: Counts, width: int, radius: int) -> int:
    """How many of `points` lie within `radius` of one of `others`.

    Both are sorted flat indices into an image of that `width`, with a margin of `radius` that is empty.
    """
    ended, far = np.append(others, np.iinfo(np.int64).max), points
    for down in sorted(range(-radius, radius + 1), key=abs):
        reach = math.isqrt(radius**2 - down**2)
        centres = far + down * width
        far = far[ended[np.searchsorted(others, centres - reach)] > centres + reach]
    return points.size - far.size
