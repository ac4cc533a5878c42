"""What a camera sees of the empty cell from one place, averaged over its frames."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Doubles, Floats
from rgbdseg._base.caching import cached_property
from rgbdseg._base.pixels import sample_step
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Samples

MOST_FRAMES, MOST_VIEWS, _MOST_FRAMES_A_VIEW = 300, 32, 30
_GRID_PIXELS = 320 * 240
_SAME_POSE = 0.002  # in metres, and in radians
_EDGE_JUMP, _EDGE_REACH = 0.02, 5  # a share of the depth; the side of a square of grid pixels
_CLEAR_GAP = 0.03  # a share of the depth, beyond any sensor's noise
_MOST_MOVED = 1 / 3


def grid_step(shape: tuple[int, int]) -> int:
    """Views are kept, and compared, at one pixel in this many along each side."""
    return sample_step(shape[0] * shape[1], _GRID_PIXELS)


def on_grid(frame: Frame) -> tuple[Bytes, Floats]:
    """The smoothed colour, and the inverse depth with 0 for missing. In that, noise is about even."""
    step, depth = grid_step(frame.shape), frame.depth_or_missing()
    inverse = np.fmax(1 / depth[::step, ::step], 0)
    if 2 * cv2.countNonZero(inverse) < inverse.size:  # some sensors measure only every other pixel
        beside = cv2.dilate(np.fmax(1 / depth, 0), np.ones((2, 2), np.uint8))
        inverse = np.where(inverse > 0, inverse, np.asarray(beside[::step, ::step], np.float32))
    color = cv2.resize(frame.color, inverse.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.blur(color, (3, 3)), np.uint8), inverse


def is_same_pose(first: Doubles | None, second: Doubles | None) -> bool:
    return first is None or second is None or bool(np.abs(first - second).max() < _SAME_POSE)


@dataclass(frozen=True, eq=False)
class EmptyView:
    """The arrays are on the grid, and `shape` is that of the frames.

    Attributes:
        inverse_depth: the median of the frames, in 1/m; 0 where most of them had none.
        flicker: how much nearer than that the frames came at times, in 1/m.
    """

    shape: tuple[int, int]
    camera: Camera | None
    pose: Doubles | None
    color: Bytes
    inverse_depth: Floats
    flicker: Floats

    @cached_property
    def nearest(self) -> Floats:
        """The inverse depth up to which a reading is the cell's: edges wander, and holes come and go."""
        own = self.inverse_depth
        around = cv2.dilate(own, np.ones((_EDGE_REACH, _EDGE_REACH), np.uint8))
        return np.asarray(np.where(around > own * (1 + _EDGE_JUMP), around, own) + self.flicker, np.float32)

    @cached_property
    def color_range(self) -> tuple[Bytes, Bytes]:
        """The lowest and highest levels around each pixel, since a picture shakes a little."""
        around = np.ones((3, 3), np.uint8)
        return np.asarray(cv2.erode(self.color, around)), np.asarray(cv2.dilate(self.color, around))

    def samples(self) -> Samples:
        """Weighted by how central they are, and by how much they face the top of the picture."""
        assert self.camera is not None
        step, (height, width) = 3 * grid_step(self.shape), self.shape
        rows, columns = np.mgrid[:height:step, :width:step]
        inverse = cv2.medianBlur(self.inverse_depth, 3)[::3, ::3]
        points = self.camera.unproject(columns, rows, 1 / np.where(inverse > 0, inverse, np.nan)).astype(
            float
        )
        padded = np.pad(points, ((2, 2), (2, 2), (0, 0)), constant_values=np.nan)
        normals = np.cross(padded[4:, 2:-2] - padded[:-4, 2:-2], padded[2:-2, 4:] - padded[2:-2, :-4])
        lengths = np.linalg.norm(normals, axis=-1)
        known = (lengths > 0) & (inverse > 0)
        points, normals = points[known], normals[known] / lengths[known, None]
        off_centre = np.square(columns[known] / width - 0.5) + np.square(rows[known] / height - 0.5)
        weight = np.exp(-16 * off_centre - 0.8 * normals[:, 1])
        tolerance = 0.0015 + 0.0025 * points[:, 2] ** 2
        if self.pose is not None:
            points, normals = points @ self.pose[:3, :3].T + self.pose[:3, 3], normals @ self.pose[:3, :3].T
        return Samples(points, normals, tolerance, weight)

    def check_camera(self, frame: Frame) -> None:
        """Raise unless the frame has the size and the camera of this view."""
        _check_same_camera(self.shape, self.camera, frame, "the empty cell was learned from frames")


def learn_views(frames: Iterable[Frame], *, with_poses: bool) -> list[EmptyView]:
    """One view for each place that the frames were taken from."""
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise TypeError(f"frames must be one or more Frames, not {type(frames).__name__}")
    first = None
    places: list[tuple[Doubles | None, list[tuple[Bytes, Floats]]]] = []
    for frame in islice(frames, MOST_FRAMES):
        if not isinstance(frame, Frame):
            raise TypeError(f"frames must be Frames, not {type(frame).__name__}: read_frame opens files")
        frame = frame if with_poses else frame.with_pose(None)
        _check_frame(frame, first := first or frame)
        taken = next((taken for pose, taken in places if is_same_pose(pose, frame.pose)), None)
        if taken is None:
            places.append((frame.pose, [on_grid(frame)]))
        elif len(taken) < _MOST_FRAMES_A_VIEW:
            taken.append(on_grid(frame))
    if first is None:
        raise ValueError("there are no frames of the empty cell: give at least one")
    spread = np.linspace(0, len(places) - 1, min(len(places), MOST_VIEWS)).round().astype(int)
    views = [EmptyView(first.shape, first.camera, places[i][0], *_averaged(places[i][1])) for i in spread]
    if not any(view.inverse_depth.any() for view in views):
        raise ValueError("the frames of the empty cell have no valid depth")
    return views


def _check_frame(frame: Frame, first: Frame) -> None:
    if frame.depth is None:
        raise ValueError("the empty cell is learned from depth, and a frame of it has none")
    if (frame.pose is None) != (first.pose is None):
        raise ValueError("only some frames of the empty cell have a pose: give one to all, or to none")
    if frame.pose is not None and frame.camera is None:
        raise ValueError("frames with poses need their camera: give it when reading them")
    _check_same_camera(first.shape, first.camera, frame, "the frames of the empty cell begin with one")


def _check_same_camera(shape: tuple[int, int], camera: Camera | None, frame: Frame, earlier: str) -> None:
    cure = "a workspace is learned with the one camera and size that it is used with"
    if frame.shape != shape:
        sizes = [f"{width}x{height}" for height, width in (shape, frame.shape)]
        raise ValueError(f"{earlier} of size {sizes[0]}, but this frame's size is {sizes[1]}: {cure}")
    if camera is not None and frame.camera is not None and camera != frame.camera:
        corners = [0, shape[1], 0, shape[1]], [0, 0, shape[0], shape[0]]
        if np.abs(frame.camera.project(camera.unproject(*corners, 1)).T - corners).max() > 1:
            raise ValueError(
                f"{earlier} of {camera}, but this frame has another camera, {frame.camera}: {cure}"
            )


def _averaged(frames: Sequence[tuple[Bytes, Floats]]) -> tuple[Bytes, Floats, Floats]:
    """Medians, so that whatever passes through a few of the frames leaves no trace."""
    colors, inverses = zip(*frames, strict=True)
    ordered = np.sort(inverses, axis=0)[::-1]
    count = np.count_nonzero(ordered, axis=0)[None]
    median = np.take_along_axis(ordered, count // 2, axis=0)[0]
    for inverse in inverses:
        both = (inverse > 0) & (median > 0)
        if (np.abs(inverse - median) > _CLEAR_GAP * median)[both].sum() > _MOST_MOVED * both.sum():
            raise ValueError(
                "the frames of the empty cell do not show the same view: keep the camera still, "
                "or give each frame its pose"
            )
    near = np.take_along_axis(ordered, count // 4, axis=0)[0]
    flicker = cv2.blur((near - median) * (near < median * (1 + _CLEAR_GAP)), (5, 5))
    median[4 * count[0] < len(frames)] = 0
    return np.median(colors, axis=0).astype(np.uint8), median, np.fmax(flicker, 0).astype(np.float32)
