"""The outer outlines of objects, and how much of one lies near another."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg.metrics.overlaps import Counts

Points = NDArray[np.intp]  # (n, 2): row and column


def outlines(image: NDArray[np.integer], ids: Counts) -> list[Points]:
    """The outline pixels of each of `ids`: the image's non-zero values, sorted. Holes are ignored."""
    from scipy.ndimage import find_objects

    if not ids.size:
        return []
    numbers = ids
    if ids[0] < 0 or ids[-1] > image.size:
        # find_objects makes a slot for every number up to the largest.
        image = np.where(image != 0, np.searchsorted(ids, image) + 1, 0)
        numbers = np.arange(1, ids.size + 1)
    boxes = find_objects(image, int(numbers[-1]))
    lines = []
    for number in numbers.tolist():
        rows, columns = boxes[number - 1]
        mask = (image[rows, columns] == number).astype(np.uint8, order="C")
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        x, y = np.concatenate(contours).reshape(-1, 2).T
        # A contour passes twice along a part one pixel wide.
        y, x = np.divmod(np.unique(y * mask.shape[1] + x), mask.shape[1])
        lines.append(np.column_stack((y + rows.start, x + columns.start)).astype(np.intp))
    return lines


def count_near(points: Points, others: Points, radius: int) -> int:
    """How many of `points` lie within `radius` pixels of one of `others`."""
    from scipy.spatial import KDTree

    distances, _ = KDTree(others).query(points, distance_upper_bound=radius + 1)
    return int(np.count_nonzero(distances <= radius))
