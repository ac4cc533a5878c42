"""A frame's depth as 3-D points."""

import numpy as np

from rgbdseg import Camera, Frame
from rgbdseg._base.arrays import Floats, Mask


def has_depth(frame: Frame) -> Mask:
    return np.zeros(frame.shape, bool) if frame.depth is None else ~np.isnan(frame.depth)


def camera_of(frame: Frame) -> Camera:
    return frame.camera or Camera.typical(*frame.shape[::-1])


def points_of(frame: Frame) -> tuple[Floats, Mask]:
    """The (n, 3) points in metres, and the mask of their pixels."""
    valid = has_depth(frame)
    rows, columns = np.nonzero(valid)
    depth = np.empty(0) if frame.depth is None else frame.depth[valid]
    return camera_of(frame).unproject(columns, rows, depth), valid
