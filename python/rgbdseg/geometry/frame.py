"""One colour image with its depth and camera. All input is checked here, once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera

MAX_PIXELS = 50_000_000
LEAST_FOCAL_LENGTH = 1e-6  # in pixels; far below any lens, and within single precision
PLAUSIBLE_MEDIAN_METRES = (0.02, 100.0)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Frame:
    """A colour image, and optionally the depth map registered to it and their camera.

    Args:
        color: (H, W, 3) RGB. Grey, RGBA, 16-bit and floats in 0..1 are converted.
        depth: (H, W) distances along the optical axis. Zero, negative and non-finite values are
            missing. A map of another size with the same view is resampled to the colour image.
        camera: intrinsics of the colour image.
        depth_scale: metres per unit of `depth`; by default 0.001 for integers and 1 for floats.
        name: what to call the frame in tables and folders.
        timestamp: when it was taken, in seconds.

    The frame holds its own copies: `color` as uint8, and `depth` as float32 metres with NaN for missing.
    Its `depth_scale` records the unit that the given values were read in.

    >>> Frame(np.zeros((1, 2, 3), np.uint8), np.array([[1500, 0]], np.uint16)).depth
    array([[1.5, nan]], dtype=float32)
    """

    color: Bytes
    depth: Floats | None
    camera: Camera | None
    depth_scale: float | None
    name: str | None
    timestamp: float | None

    def __init__(
        self,
        color: ArrayLike,
        depth: ArrayLike | None = None,
        camera: Camera | None = None,
        *,
        depth_scale: float | None = None,
        name: str | None = None,
        timestamp: float | None = None,
    ) -> None:
        if camera is not None and not isinstance(camera, Camera):
            raise TypeError(f"camera must be a Camera(fx, fy, cx, cy), not {type(camera).__name__}")
        if depth_scale is not None:
            depth_scale = check_number("depth_scale", depth_scale, positive=True)
        color, depth = checked_images(color, depth)
        rgb = _rgb(color)
        metres = None
        if depth is not None:
            metres, depth_scale = depth_in_metres(depth, depth_scale)
            metres = _resampled(metres, rgb)
        if camera is not None:
            _check_camera_fits(camera, rgb, metres)
        vars(self).update(
            color=rgb, depth=metres, camera=camera, depth_scale=depth_scale, name=name, timestamp=timestamp
        )

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width)"""
        return self.color.shape[0], self.color.shape[1]

    def camera_or_typical(self) -> Camera:
        """For work that needs some lens. Report nothing metric from it unless `camera` is set."""
        return self.camera or Camera.typical(self.shape[1], self.shape[0])

    def depth_or_missing(self) -> Floats:
        """The depth, or all NaN if the frame has none."""
        return np.full(self.shape, np.nan, np.float32) if self.depth is None else self.depth

    def __repr__(self) -> str:
        depth = "no depth" if self.depth is None else "with depth"
        return f"<Frame {self.shape[1]}x{self.shape[0]}, {depth}, camera={self.camera}>"


def check_size(width: int, height: int, what: str = "the image") -> None:
    if width * height > MAX_PIXELS:
        limit = f"the limit of {MAX_PIXELS // 10**6} megapixels"
        raise ValueError(f"{what} is {width}x{height}, over {limit}: shrink or crop it")


def checked_images(color: ArrayLike, depth: ArrayLike | None) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The two as arrays of a usable type, shape and size, with their values as they were."""
    color = _image("color", color)
    depth = None if depth is None else _image("depth", depth)
    if depth is not None and _look_swapped(color, depth):
        raise ValueError("color and depth look swapped: give the colour image first, then the depth map")
    return color, depth


def _image(name: str, values: ArrayLike) -> NDArray[Any]:
    array = np.ma.filled(values, 0) if hasattr(values, "filled") else np.asarray(values)
    if array.dtype.kind not in "uif":
        given = f"an array of {array.dtype}" if array.ndim else type(values).__name__
        raise TypeError(f"{name} must be an array of numbers, not {given}; read_frame opens files")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)) or array.size == 0:
        expected = "(H, W, 3)" if name == "color" else "(H, W)"
        raise ValueError(f"{name} must be a non-empty image of shape {expected}, not {array.shape}")
    check_size(array.shape[1], array.shape[0], name)
    return array


def _is_grey(image: NDArray[Any]) -> bool:
    if image.ndim == 2 or image.shape[2] == 2:
        return True
    return all(np.array_equal(image[..., 0], image[..., channel], equal_nan=True) for channel in (1, 2))


def _look_swapped(color: NDArray[Any], depth: NDArray[Any]) -> bool:
    return depth.dtype == np.uint8 and color.dtype.itemsize > 1 and _is_grey(color)


def _rgb(color: NDArray[Any]) -> Bytes:
    if color.ndim == 3:
        color = color[..., :3] if color.shape[2] >= 3 else color[..., 0]
    if color.dtype != np.uint8:
        color = np.rint(color * np.float32(255 / _white_level(color)))
    if color.ndim == 2:
        color = np.broadcast_to(color[..., None], (*color.shape, 3))
    return np.array(color, np.uint8, order="C")


def _white_level(color: NDArray[Any]) -> int:
    low, high = color.min(), color.max()
    levels = (1, 255) if color.dtype.kind == "f" else (255, 65535)
    if not (low >= 0 and high <= levels[1]):
        raise ValueError(
            f"color of type {color.dtype} must lie in 0..{levels[0]} or 0..{levels[1]}, "
            f"but runs from {low} to {high}: convert it to uint8"
        )
    return levels[0] if high <= levels[0] else levels[1]


def one_channel(depth: NDArray[Any]) -> NDArray[Any]:
    if not _is_grey(depth):
        raise ValueError(
            "depth has channels that differ, so it is a colour picture, such as a colour-mapped view of "
            "depth, and holds no distances: give the 16-bit or float depth map"
        )
    return depth if depth.ndim == 2 else depth[..., 0]


def as_floats(values: ArrayLike) -> Floats:
    """In single precision, where what is too large becomes infinite without a warning."""
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float32)


def depth_in_metres(depth: NDArray[Any], depth_scale: float | None) -> tuple[Floats, float]:
    """(H, W) metres with NaN for missing, and the unit that the values were read in."""
    depth = one_channel(depth)
    scale = depth_scale or (1.0 if depth.dtype.kind == "f" else 0.001)
    metres = _core.to_metres(as_floats(depth), scale)
    if depth_scale is None:
        median = _core.median_depth(metres)
        low, high = PLAUSIBLE_MEDIAN_METRES
        if median < low or median > high:
            unit = "metres" if scale == 1 else "millimetres"
            raise ValueError(
                f"the median depth is {median:g} m when its {depth.dtype} values are read as {unit}: "
                "give depth_scale, the metres per unit (0.001 for millimetres, 1 for metres)"
            )
    return metres, scale


def _resampled(depth: Floats, color: Bytes) -> Floats:
    (height, width), (rows, columns) = color.shape[:2], depth.shape
    if (rows, columns) == (height, width):
        return depth
    rounding = min(0.02, 1 / min(rows, columns, height, width))
    if abs(columns * height / (rows * width) - 1) > rounding:
        raise ValueError(
            f"color is {width}x{height} but depth is {columns}x{rows}: the aspect ratios differ, so they "
            "cannot show the same view; register the depth to the colour camera first"
        )
    # Blending neighbours would invent surfaces between an object and what lies behind it.
    return np.asarray(cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT), np.float32)


def _check_camera_fits(camera: Camera, color: Bytes, depth: Floats | None) -> None:
    height, width = color.shape[:2]
    check_number("the camera's focal length in pixels", min(camera.fx, camera.fy), LEAST_FOCAL_LENGTH)
    if camera.width is not None:
        if (camera.width, camera.height) != (width, height):
            raise ValueError(
                f"the camera's intrinsics are for a resolution of {camera.width}x{camera.height}, but the "
                f"image is {width}x{height}: give those of this resolution (Camera.resized scales them)"
            )
        return
    centred = abs(camera.cx / width - 0.5) < 0.15 and abs(camera.cy / height - 0.5) < 0.15
    could_be_whole_view = min(width, height) >= 240 and max(width, height) >= 320
    if not centred and could_be_whole_view and depth is not None and not np.isnan(depth).all():
        raise ValueError(
            f"the camera's principal point ({camera.cx:g}, {camera.cy:g}) is far from the centre of this "
            f"{width}x{height} image, so the intrinsics seem to be for another resolution: scale them, or, "
            "if the image is a crop, confirm them by giving the camera's width and height"
        )
