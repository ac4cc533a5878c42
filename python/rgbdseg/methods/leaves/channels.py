"""What the leaf network takes and gives. Training and segmenting both go through this file."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats

INPUTS = 6  # red, green, blue, whether there is depth, and the relief at two ranges
SIDE_MULTIPLE = 32  # the network halves its input five times
CELL = 2  # the side of an output cell, in input pixels

# The outputs of each cell.
FOLIAGE = slice(0, 4)  # the logit that a pixel is leaf, for each of the cell's four
EDGE = 4  # the logit that two leaves meet here
CERTAINTY = 5  # the logit of how well this cell's embedding marks out its leaf
LOG_SIZE = 6  # the logarithm of the square root of its leaf's area in cells, less LOG_SIZE_SHIFT
OFFSET = slice(7, 9)  # the way to its leaf's middle, in units of OFFSET_CELLS
IDENTITY = slice(9, 16)  # numbers that are alike within a leaf, and differ between neighbours
OUTPUTS = 16
LOG_SIZE_SHIFT, OFFSET_CELLS = 2.5, 8.0
# A cell belongs to a leaf if it points to within about SPREAD · size + 1 cells of the leaf's middle.
SPREAD = 0.35

_WINDOWS = ((5, 2.0), (21, 12.0))  # a side, and the height in pixels that counts as a marked step


def network_input(color: Bytes, relief: Floats | None) -> Floats:
    """(INPUTS, H, W). `relief` is the logarithm of depth times the focal length, with NaN for missing.

    Differences of relief are heights in pixels, whatever the lens, the distance and the unit.
    """
    planes = np.zeros((INPUTS, *color.shape[:2]), np.float32)
    np.multiply(np.moveaxis(color, -1, 0), np.float32(1 / 58), out=planes[:3])
    planes[:3] -= np.float32(115 / 58)
    if relief is None:
        return planes
    known = ~np.isnan(relief)
    planes[3] = valid = known.astype(np.float32)
    filled = np.where(known, relief, np.float32(0))
    for plane, (side, step) in zip(planes[4:], _WINDOWS, strict=True):
        around = cv2.blur(filled, (side, side)) / (cv2.blur(valid, (side, side)) + np.float32(1e-7))
        height = (around - filled) * valid
        plane[:] = 3 * height / (np.abs(height) + np.float32(step))
    return planes


def to_relief(depth: Floats, focal_length: float) -> Floats | None:
    """What `network_input` takes in place of depth; None if no pixel has any."""
    median = _core.median_depth(depth)
    if not median > 0:
        return None
    # Rounding to 12 bits sheds the errors of a change of unit, so that the unit does not alter the labels.
    with np.errstate(over="ignore"):
        bits = (depth / np.float32(median)).clip(1 / 64, 64).view(np.int32)
    relief: Floats = np.log(((bits + 0x800) & ~0xFFF).view(np.float32))
    return relief * np.float32(min(focal_length, 1e5))
