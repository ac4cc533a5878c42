"""From the IR camera to the depth map that is computed from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg.calibration.geometry import project
from rgbdseg.calibration.views import Image, Size, pixels
from rgbdseg.geometry.depth_encodings import GENERIC_KINECT, KINECT_MISSING, kinect_disparity, kinect_metres
from rgbdseg.geometry.lens import Lens

KINECT_IR_SIZE = (640, 488)
KINECT_DEPTH_SIZE = (640, 480)
KINECT_OFFSET = (5.0, 4.0)
_LEAST_INVERSE_DEPTH_SPAN = 0.3  # per metre: from 1 m to 1.4 m, for one
_MOST_DISAGREEMENT = 0.15  # with the generic conversion


def depth_lens(ir: Lens, size: Size | None, offset: Sequence[float] | None, *, kinect: bool) -> Lens:
    """The IR lens, scaled to the depth map's width, with its principal point moved back by `offset`."""
    kinect = kinect or ir.size == KINECT_IR_SIZE
    width, height = size or (KINECT_DEPTH_SIZE if kinect else ir.size)
    x, y = (KINECT_OFFSET if kinect else (0, 0)) if offset is None else offset
    if width < 1 or not 0.9 < height * ir.size[0] / (width * ir.size[1]) < 1.1:
        raise ValueError(
            f"a depth map of {width}x{height} does not fit IR images of {ir.size[0]}x{ir.size[1]}: "
            "give the size of the unregistered depth map"
        )
    # Pixels stay square: rows that the IR image has to spare are cut off at the bottom.
    camera = ir.camera.resized((ir.size[0], ir.size[0]), (width, width))
    return Lens(replace(camera, cx=camera.cx - x, cy=camera.cy - y, height=height), ir.distortion)


def fit_disparity(views: Sequence[tuple[Image, Doubles]], lens: Lens) -> tuple[float, float] | None:
    """(c0, c1) of z = 1 / (c0 + c1 * raw), from raw maps and the board's corners in metres in each.

    None if the boards were at too few distances, or had no depth, as when the projector is covered.
    """
    samples = []
    for image, points in views:
        raw = kinect_disparity(pixels(image))
        if raw.shape[::-1] != lens.size:
            raise ValueError(
                f"raw depth must have the shape {lens.size[::-1]}, not {raw.shape}: save it unscaled"
            )
        x, y = np.clip(np.rint(project(points, lens)), 0, np.subtract(lens.size, 1)).astype(int).T
        valid = raw[y, x] < KINECT_MISSING
        if valid.mean() > 0.5:
            samples.append((np.median(raw[y, x][valid]), np.median(1 / points[valid, 2])))
    if len(samples) < 3:
        return None
    values, inverse = np.transpose(samples)
    ratio = np.median(kinect_metres(values, GENERIC_KINECT) * inverse)
    if not abs(ratio - 1) < _MOST_DISAGREEMENT:
        raise ValueError(
            f"raw depth puts the board {ratio:.2f} times as far as its squares do: measure a square again"
        )
    if np.ptp(inverse) < _LEAST_INVERSE_DEPTH_SPAN:
        return None
    slope, intercept = np.polyfit(values, inverse, 1)
    return float(intercept), float(slope)
