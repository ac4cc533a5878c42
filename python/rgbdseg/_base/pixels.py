"""Small jobs on images and on tables of ids."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Floats, Indices, Labels


def sample_step(pixels: int, wanted: int) -> int:
    """Every how many rows and columns to take, to keep about `wanted` of an image's `pixels`."""
    return max(round(float((pixels / wanted) ** 0.5)), 1)


def nearest_ids(ids: Labels) -> tuple[Labels, Floats]:
    """For each pixel, the nearest id other than 0, and how far away it is. There must be one."""
    gaps, places = cv2.distanceTransformWithLabels(
        (ids == 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(ids[ids > 0][places - 1]), np.asarray(gaps, np.float32)


def strongest(owners: Indices, choices: Indices, strengths: NDArray[Any], count: int) -> Indices:
    """For each of `count` owners, its strongest choice, or -1."""
    best, order = np.full(count, -1), np.argsort(strengths, kind="stable")
    best[owners[order]] = choices[order]
    return best
