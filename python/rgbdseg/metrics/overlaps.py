"""The sparse table of pixels shared by the segments of two label images."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg._base.arrays import Mask

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Overlaps:
    """Entry k: `first_ids[first[k]]` and `second_ids[second[k]]` share `pixels[k]` pixels."""

    first_ids: Counts
    second_ids: Counts
    first: Counts
    second: Counts
    pixels: Counts

    @classmethod
    def of(cls, first: NDArray[np.integer], second: NDArray[np.integer]) -> Overlaps:
        first, second = first.ravel(), second.ravel()
        # Label images are mostly runs, and sorting runs is far cheaper than sorting pixels.
        changes = np.ones(first.size, bool)
        changes[1:] = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
        starts = np.flatnonzero(changes)
        return cls._summed(first[starts], second[starts], np.diff(starts, append=first.size))

    @classmethod
    def _summed(cls, first: NDArray[np.integer], second: NDArray[np.integer], pixels: Counts) -> Overlaps:
        first_ids, rows = np.unique(first.astype(np.int64), return_inverse=True)
        second_ids, columns = np.unique(second.astype(np.int64), return_inverse=True)
        width = max(second_ids.size, 1)
        cells, cell_of_run = np.unique(rows * width + columns, return_inverse=True)
        sums = np.bincount(cell_of_run, pixels).astype(np.int64)
        return cls(first_ids, second_ids, cells // width, cells % width, sums)

    def on_objects(self) -> Overlaps:
        """The table without the pixels that are 0 in the first image."""
        first, second = self.first_ids[self.first], self.second_ids[self.second]
        kept = first != 0
        return self._summed(first[kept], second[kept], self.pixels[kept])

    def transposed(self) -> Overlaps:
        return Overlaps(self.second_ids, self.first_ids, self.second, self.first, self.pixels)

    def areas(self) -> Counts:
        """The size of each segment of the first image."""
        return np.bincount(self.first, self.pixels).astype(np.int64)

    def best(self) -> Counts:
        """For each segment of the first image, the entry of its largest overlap."""
        order = np.lexsort((-self.pixels, self.first))
        return order[np.searchsorted(self.first[order], np.arange(self.first_ids.size))]


def scored_overlaps(labels: ArrayLike, truth: ArrayLike, void: int | ArrayLike | None) -> Overlaps:
    """The table of `truth` against `labels`, over the pixels to score."""
    found, true, scored = checked_pair(labels, truth, void)
    return Overlaps.of(true, found) if scored.all() else Overlaps.of(true[scored], found[scored])


def checked_pair(
    labels: ArrayLike, truth: ArrayLike, void: int | ArrayLike | None
) -> tuple[NDArray[np.integer], NDArray[np.integer], Mask]:
    """The two label images and the mask of pixels to score. `void` is a truth value or a boolean mask."""
    found, true = np.asarray(labels), np.asarray(truth)
    for name, image in (("labels", found), ("truth", true)):
        if image.dtype.kind not in "uib":
            raise TypeError(f"{name} must hold integer ids, not {image.dtype}")
    if found.shape != true.shape:
        raise ValueError(f"labels and truth must have the same shape, not {found.shape} and {true.shape}")
    if void is None:
        return found, true, np.ones(true.shape, bool)
    unscored = np.asarray(void)
    if unscored.ndim == 0 and unscored.dtype.kind in "ui":
        return found, true, true != unscored
    if unscored.dtype != bool or unscored.shape != true.shape:
        raise ValueError(f"void must be one truth value, or a boolean mask of shape {true.shape}")
    return found, true, ~unscored
