"""Pixels to points."""

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Floats, Indices, Mask
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.poses import checked_pose


def depth_and_camera(frame: Frame, needers: str) -> tuple[Floats, Camera]:
    if frame.depth is None or frame.camera is None:
        lack = "depth" if frame.depth is None else "a camera"
        raise ValueError(f"{needers} need {lack}, and the frame has none: give it when reading the frame")
    return frame.depth, frame.camera


def seen_points(frame: Frame, chosen: Mask, pose: ArrayLike | None) -> tuple[Indices, Floats]:
    """The flat indices of the chosen pixels that have depth, and their (n, 3) points in metres."""
    depth, camera = depth_and_camera(frame, "points")
    pixels = np.flatnonzero(chosen & (depth > 0))
    rows, columns = np.divmod(pixels, depth.shape[1])
    points = camera.unproject(columns, rows, depth.take(pixels))
    if pose is not None:
        motion = checked_pose(pose)
        points = np.asarray(points @ motion[:, :3].T + motion[:, 3], np.float32)
    return pixels, points
