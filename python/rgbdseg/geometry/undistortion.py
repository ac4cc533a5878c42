"""A distorted image as a pinhole camera would have seen it, and labels back on the image's own pixels."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.pixels import sample_step
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import MAX_PIXELS, Frame

_WIDEST_RAY = 3.7  # 75 degrees off the axis; pixels further out take the label at the view's border
_MOST_GROWTH = 4  # of the number of pixels
_MILD_SHIFT = 0.02  # of the focal length; the colour lenses of common depth cameras stay under it
_PLANE_SAMPLES, _PLANE_TOLERANCE = 2000, 0.01  # the second is a share of the depth
_LEVELS_PER_LOG_DEPTH = 5000  # a step of 1% in depth counts as 50 levels of colour
_LONGEST_SIDE = 32_000  # that OpenCV remaps
_SAMPLES_PER_FOCAL = 128  # between them, a wide lens departs from a straight line by hundredths of a pixel
_LONGEST_FOCAL = 1e6  # keeps the principal point within what a Camera allows


class PinholeView:
    """A view without distortion, large enough to hold the whole image. `camera` is the view's own."""

    def __init__(self, camera: Camera, shape: tuple[int, int]) -> None:
        if max(shape) > _LONGEST_SIDE:
            raise ValueError(f"an image with lens distortion may be at most {_LONGEST_SIDE} pixels long")
        rays = _mapped(camera, shape, lambda x, y: camera.unproject(x, y, 1).clip(-_WIDEST_RAY, _WIDEST_RAY))
        self.camera = view = _camera_that_holds(rays, camera)
        columns, rows = view.width or 0, view.height or 0
        self._maps = _mapped(view, (rows, columns), lambda x, y: camera.project(view.unproject(x, y, 1)))
        self._source = _rounded(*(side.clip(-2, _LONGEST_SIDE + 2) for side in self._maps))
        x, y = (
            (rays[0] * view.fx + view.cx).clip(0, columns - 1),
            (rays[1] * view.fy + view.cy).clip(0, rows - 1),
        )
        self._target = _rounded(x, y)

        # Where the lens magnifies, two pixels share a place in the view, which shows only one of them.
        shown = _nearest(np.arange(x.size, dtype=np.int32).reshape(shape), self._source)
        self._unshown = np.flatnonzero(_nearest(shown, self._target).ravel() != np.arange(x.size))
        x, y = x.take(self._unshown), y.take(self._unshown)
        corners = [
            down(y).astype(np.intp) * columns + across(x).astype(np.intp)
            for down in (np.floor, np.ceil)
            for across in (np.floor, np.ceil)
        ]
        self._around = np.array(corners)
        self._shown_around = shown.take(self._around)

    def color(self, color: Bytes) -> Bytes:
        return np.asarray(self._blended(color), np.uint8)

    def depth(self, depth: Floats) -> Floats:
        """Blended within a surface, which keeps a slope free of steps, but never across an edge."""
        nearest, blended = _nearest(depth, self._source, outside=np.nan), self._blended(depth)
        np.copyto(nearest, blended, where=cv2.absdiff(blended, nearest) < nearest * (2 / self.camera.fx))
        return nearest

    def depth_back(self, depth: Floats) -> Floats:
        """Depth of the view on the pixels of the image."""
        return _nearest(np.asarray(depth, np.float32), self._target)

    def labels(self, labels: Labels) -> Labels:
        """0 where the image has nothing."""
        return _nearest(np.asarray(labels, np.int32), self._source, outside=0)

    def mask(self, mask: Mask) -> Mask:
        """Holds every place that `back` reads for a pixel of the mask. Past the image, its border repeats."""
        if mask.all():
            return np.ones(self._source.shape[:2], bool)
        moved = _nearest(mask.view(np.uint8), self._source).view(bool)
        moved[self._target[..., 1][mask], self._target[..., 0][mask]] = True
        return moved

    def back(self, labels: Labels, color: Bytes, depth: Floats) -> Labels:
        """The labels of the view on the pixels of the image, whose colour and depth are given.

        A pixel that the view does not show, on an edge, takes the label of the neighbour most like it.
        """
        moved = _nearest(np.asarray(labels, np.int32), self._target)
        choices = labels.take(self._around)
        on_edge = (choices != choices[0]).any(axis=0)
        pixels, choices = self._unshown[on_edge], choices[:, on_edge]
        others = self._shown_around[:, on_edge]
        rgb = color.reshape(-1, 3)
        unlike = np.abs(rgb[others].astype(np.float32) - rgb[pixels]).sum(axis=-1)
        unlike += (
            np.nan_to_num(np.abs(np.log(depth.take(others)) - np.log(depth.take(pixels))))
            * _LEVELS_PER_LOG_DEPTH
        )
        unlike[choices == 0] = np.inf
        moved.ravel()[pixels] = choices[unlike.argmin(axis=0), np.arange(pixels.size)]
        return moved

    def _blended(self, image: NDArray[Any]) -> NDArray[Any]:
        return cv2.remap(
            image, self._maps[0], self._maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def pinhole_view(frame: Frame) -> PinholeView | None:
    """None if the frame needs none. The tables are kept for the next frame of the same camera."""
    camera = frame.camera
    return _kept_view(camera, frame.shape) if camera is not None and camera.distorts else None


_kept_view = lru_cache(maxsize=2)(PinholeView)


@lru_cache(maxsize=8)
def is_mild(camera: Camera, shape: tuple[int, int]) -> bool:
    """Whether the lens bends a plane too little to change a segmentation."""
    grid = np.linspace(0, shape[1] - 1, 9), np.linspace(0, shape[0] - 1, 9)[:, None], 1
    return bool(np.abs(camera.unproject(*grid) - camera.pinhole().unproject(*grid)).max() < _MILD_SHIFT)


def corrected_plane(
    plane: Sequence[float], depth: Floats, camera: Camera
) -> tuple[float, float, float, float]:
    """A plane that was found as if the camera were a pinhole, moved as the true rays move its points."""
    step = sample_step(depth.size, _PLANE_SAMPLES)
    rows, columns = (step * index for index in np.nonzero(depth[::step, ::step] > 0))
    normal, z = np.array(plane[:3]), depth[rows, columns]
    heights = camera.pinhole().unproject(columns, rows, z) @ normal + plane[3]
    near = np.abs(heights) < _PLANE_TOLERANCE * z
    points = camera.unproject(columns[near], rows[near], z[near]) - heights[near, None] * normal
    if len(points) < 10:
        return plane[0], plane[1], plane[2], plane[3]
    centre = points.mean(axis=0)
    fitted = np.linalg.svd(points - centre, full_matrices=False)[2][2]
    a, b, c = (fitted * np.copysign(1, fitted @ normal)).tolist()
    return a, b, c, -float(centre @ (a, b, c))


def _mapped(camera: Camera, shape: tuple[int, int], function: Callable[..., Floats]) -> list[Floats]:
    """The x and the y of a smooth `function(columns, rows)` at each of a camera's pixels, from samples."""
    step = max(int(min(camera.fx, camera.fy, *shape) / _SAMPLES_PER_FOCAL), 1)
    rows, columns = ((np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in shape)
    samples = function(columns, rows[:, None])
    sides = (cv2.resize(samples[..., axis], None, fx=step, fy=step) for axis in (0, 1))
    return [np.ascontiguousarray(side[step : step + shape[0], step : step + shape[1]]) for side in sides]


def _rounded(x: Floats, y: Floats) -> NDArray[Any]:
    return cv2.merge([np.rint(side).astype(np.int16) for side in (x, y)])


def _nearest(image: NDArray[Any], places: NDArray[Any], outside: float | None = None) -> NDArray[Any]:
    """The image at (H, W, 2) columns and rows. Past it lies `outside`, or else its border repeats."""
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.remap(image, places, None, cv2.INTER_NEAREST, None, border, outside or 0)


def _camera_that_holds(rays: list[Floats], camera: Camera) -> Camera:
    """With the same focal lengths, unless the view would grow too large."""
    low, high = (np.array([end(side) for side in rays], float) for end in (np.min, np.max))
    focal = np.minimum([camera.fx, camera.fy], _LONGEST_FOCAL)
    sides = (high - low) * focal + 2
    room = min(_MOST_GROWTH * rays[0].size, MAX_PIXELS)
    focal *= min(1, np.sqrt(room / sides.prod()), _LONGEST_SIDE / sides.max())
    # A whole number of pixels from the image's own centre, where the two grids then coincide.
    own_centre = np.array([camera.cx, camera.cy])
    centre = own_centre - np.rint(own_centre + low * focal)
    width, height = np.maximum(np.rint(high * focal + centre), 0).astype(int) + 1
    return Camera(focal[0], focal[1], centre[0], centre[1], width, height)
