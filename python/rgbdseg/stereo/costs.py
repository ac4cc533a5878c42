"""How unlike two pixels of a pair are."""

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Labels

_COLOR_CAP, _SLOPE_CAP = 15, 16  # so that a highlight or an occlusion cannot outweigh its neighbours
_SLOPE_WEIGHT = 2  # slopes survive a difference in exposure
_UNSEEN = 38  # the cost of a poor match, or surfaces would escape beyond the right image's edge


class MatchingCost:
    """Capped differences of colour and of horizontal slope, worked out for one disparity at a time."""

    def __init__(self, left: Bytes, right: Bytes) -> None:
        self._colors = [image.astype(np.float32) for image in (left, right)]
        self._slopes = [cv2.Sobel(image, cv2.CV_32F, 1, 0) for image in self._colors]

    def at(self, disparity: int) -> Labels:
        """(H, W) whole numbers."""
        height, width = self._colors[0].shape[:2]
        mean = np.full((1, 3), 1 / 3)
        color, slope = (
            cv2.transform(cv2.absdiff(left[:, disparity:], right[:, : width - disparity]), mean)
            for left, right in (self._colors, self._slopes)
        )
        costs = np.full((height, width), _UNSEEN, np.int32)
        costs[:, disparity:] = np.rint(
            np.minimum(color, _COLOR_CAP) + _SLOPE_WEIGHT * np.minimum(slope, _SLOPE_CAP)
        )
        return costs
