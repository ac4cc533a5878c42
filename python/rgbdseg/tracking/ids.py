"""The numbers that a tracker hands out. None passes from one object to another, or to background."""

import numpy as np

from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg.results.segmentation import Segmentation


class Ids:
    def __init__(self) -> None:
        self._confidence = np.zeros(1, np.float32)  # by id, so its size tells the next one
        self._background = np.zeros(0, np.int32)  # these are used again in each frame

    def new(self, count: int) -> Labels:
        first = self._confidence.size
        if count > 0:
            self._confidence = np.append(self._confidence, np.zeros(count, np.float32))
        return np.arange(first, self._confidence.size, dtype=np.int32)

    def reserve(self, is_object: Mask) -> None:
        """Take in ids that were given elsewhere."""
        self.new(is_object.size - self._confidence.size)
        self._background = np.setdiff1d(self._background, np.flatnonzero(is_object)).astype(np.int32)

    def complete(self, table: Labels, result: Segmentation) -> Labels:
        """Add ids for the background to a table of the objects' ids by label, with a spare one at the end."""
        table = np.append(table, np.int32(0))
        background = np.flatnonzero(~np.append(result.is_object, False))[1:]
        if background.size > self._background.size:
            self._background = np.append(self._background, self.new(background.size - self._background.size))
        table[background] = self._background[: background.size]
        self._confidence[table] = np.append(result.confidence, 0.5)
        self._confidence[0] = result.confidence[0]
        return table

    def describe(self, present: Labels) -> tuple[Mask, Floats]:
        """A result's `is_object` and `confidence`, for the ids that it shows."""
        is_object, confidence = np.zeros(self._confidence.size, bool), np.zeros_like(self._confidence)
        is_object[present], confidence[present] = True, self._confidence[present]
        is_object[self._background] = is_object[0] = False
        return is_object[: present.max() + 1], confidence[: present.max() + 1]
