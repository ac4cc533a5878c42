"""A workspace as one frame sees it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles, Floats
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.changes import Changes, find_changes
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane, Vector
from rgbdseg.geometry.workspace import Workspace

_OUT_OF_SIGHT = 1e4  # metres


@dataclass(frozen=True)
class Placement:
    """In the camera's axes. What the workspace does not say is None.

    Attributes:
        beyond_box: (H, W), how far each pixel's point is outside the box, in metres. NaN without depth.
    """

    support: Plane | None = None
    up: Vector | None = None
    beyond_box: Floats | None = None
    changes: Changes | None = None


ANYWHERE = Placement()


def place(workspace: Workspace | None, frame: Frame) -> Placement:
    if workspace is None:
        return ANYWHERE
    views = workspace.empty_views
    if frame.depth is None and (workspace.box or views):
        raise ValueError("the workspace needs depth, and the frame has none")
    if frame.camera is None and (workspace.support or workspace.up or workspace.box):
        raise ValueError("the workspace needs the frame's camera: give it when reading the frame")
    pose = _pose_in(workspace, frame)
    up = None if workspace.up is None else workspace.up @ pose[:3, :3]
    support = None
    if workspace.support is not None:
        plane = workspace.support @ pose
        # Without `up`, objects are on the side that the camera sees.
        a, b, c, d = (plane * np.copysign(1, plane[3] if up is None else up @ plane[:3]) + 0).tolist()
        support = a, b, c, d
    return Placement(
        support,
        None if up is None else (float(up[0]), float(up[1]), float(up[2])),
        workspace.box and _beyond(workspace.box, pose, frame),
        find_changes(views, frame) if views else None,
    )


def _pose_in(workspace: Workspace, frame: Frame) -> Doubles:
    """From the camera's axes to the workspace's."""
    if workspace.axes == "camera":
        return np.eye(4)
    poses = [frame.pose] if frame.pose is not None else [view.pose for view in workspace.empty_views]
    if len(poses) != 1 or poses[0] is None:
        raise ValueError("the workspace is in world axes, so it needs the frame's pose, and there is none")
    return poses[0]


def _beyond(box: tuple[Vector, Vector], pose: Doubles, frame: Frame) -> Floats:
    across, down = _rays(frame.camera_or_typical(), frame.shape)
    low, high = np.clip(box - pose[:3, 3], -_OUT_OF_SIGHT, _OUT_OF_SIGHT).tolist()
    beyond = np.full(frame.shape, -np.inf, np.float32)
    for (x, y, z), least, most in zip(pose[:3, :3].tolist(), low, high, strict=True):
        along = np.asarray(cv2.addWeighted(across, x, down, y, z), np.float32)
        along *= frame.depth_or_missing()
        np.maximum(beyond, along - most, out=beyond)
        np.maximum(beyond, np.subtract(least, along, out=along), out=beyond)
    return beyond


@lru_cache(maxsize=2)
def _rays(camera: Camera, shape: tuple[int, int]) -> tuple[Floats, Floats]:
    rays = camera.unproject(np.arange(shape[1]), np.arange(shape[0])[:, None], 1)
    return rays[..., 0].copy(), rays[..., 1].copy()
