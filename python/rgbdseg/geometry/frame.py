"""One colour image with its depth and camera. All input is checked here, once."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg._base.arrays import Bytes, Doubles, Floats, Mask
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera, as_camera
from rgbdseg.geometry.colors import as_rgb, is_grey
from rgbdseg.geometry.depth_units import depth_in_metres
from rgbdseg.geometry.poses import whole_pose
from rgbdseg.geometry.relief import relief_picture

MAX_PIXELS = 50_000_000
LEAST_FOCAL_PER_SIDE = 1 / 6  # a view of 143 degrees across the shorter side of the image
_PIXEL_MILLIMETRES = (1e-5, 1e5)  # from a microscope to a satellite


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Frame:
    """A colour image, and optionally the depth map registered to it and their camera.

    Args:
        color: (H, W, 3) RGB. Grey, RGBA, 10 to 16 bits and floats in 0..1 are converted. For depth
            alone give None, and a picture of its slopes stands in.
        depth: (H, W) distances along the optical axis. Zero, negative and non-finite values are
            missing, and so are markers such as 65535 and 1e10. A map of another size with the same view is
            resampled to the colour image.
        camera: intrinsics of the colour image, as a `Camera` or a 3×3 matrix.
        depth_scale: metres per unit of `depth`; by default 0.001 for integers and 1 for floats.
        name: what to call the frame in tables and folders.
        timestamp: when it was taken, in seconds.
        pose: (4, 4), from the camera to the world, in metres.
        mm_per_pixel: the width of one pixel on the things shown. It makes a photograph metric; where there
            are depth and a camera, those are used instead.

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
    pose: Doubles | None
    mm_per_pixel: float | None

    def __init__(
        self,
        color: ArrayLike | None,
        depth: ArrayLike | None = None,
        camera: Camera | ArrayLike | None = None,
        *,
        depth_scale: float | None = None,
        name: str | None = None,
        timestamp: float | None = None,
        pose: ArrayLike | None = None,
        mm_per_pixel: float | None = None,
    ) -> None:
        camera = as_camera(camera)
        if depth_scale is not None:
            depth_scale = check_number("depth_scale", depth_scale, positive=True)
        color, depth = checked_images(color, depth)
        metres = None
        if depth is not None:
            metres, depth_scale = depth_in_metres(depth, depth_scale)
        if color is not None:
            rgb = as_rgb(color)
        elif metres is not None:
            rgb = relief_picture(metres, (camera or Camera.typical(*metres.shape[::-1])).fx)
        else:
            raise TypeError("a frame needs color, depth or both, not None")
        metres = None if metres is None else _resampled(metres, rgb)
        if camera is not None:
            _check_camera_fits(camera, rgb, metres)
        vars(self).update(
            color=rgb, depth=metres, camera=camera, depth_scale=depth_scale, name=name, timestamp=timestamp
        )
        vars(self).update(pose=whole_pose(pose), mm_per_pixel=checked_pixel_size(mm_per_pixel))

    def with_pose(self, pose: ArrayLike | None) -> Frame:
        """The same images, taken from this (4, 4) pose of the camera in the world."""
        posed = copy(self)
        vars(posed).update(pose=whole_pose(pose))
        return posed

    def with_scale(self, mm_per_pixel: float | None) -> Frame:
        """The same images, in which one pixel is this many millimetres wide."""
        scaled = copy(self)
        vars(scaled).update(mm_per_pixel=checked_pixel_size(mm_per_pixel))
        return scaled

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


def checked_pixel_size(mm_per_pixel: float | None) -> float | None:
    if mm_per_pixel is None:
        return None
    return check_number("mm_per_pixel", mm_per_pixel, *_PIXEL_MILLIMETRES, positive=True)


def checked_images(
    color: ArrayLike | None, depth: ArrayLike | None
) -> tuple[NDArray[Any] | None, NDArray[Any] | None]:
    """The two as arrays of a usable type, shape and size, with their values as they were."""
    color = None if color is None else _image("color", color)
    depth = None if depth is None else _image("depth", depth)
    if color is not None and depth is not None and _look_swapped(color, depth):
        raise ValueError("color and depth look swapped: give the colour image first, then the depth map")
    return color, depth


def checked_mask(mask: ArrayLike, shape: tuple[int, int]) -> Mask:
    values = np.asarray(mask)
    if values.dtype.kind not in "buif":
        raise TypeError(f"mask must be an array of booleans or numbers, not of {values.dtype}")
    if values.shape != shape:
        raise ValueError(f"mask must have the frame's shape {shape}, not {values.shape}")
    return np.ascontiguousarray(values != 0)


def _image(name: str, values: Any) -> NDArray[Any]:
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


def _look_swapped(color: NDArray[Any], depth: NDArray[Any]) -> bool:
    return depth.dtype == np.uint8 and color.dtype.itemsize > 1 and is_grey(color)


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
    side = 1 if depth is None else min(width, height)  # without depth, nothing is measured
    if min(camera.fx, camera.fy) < LEAST_FOCAL_PER_SIDE * side:
        raise ValueError(_why_too_short(camera, width, height))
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


def _why_too_short(camera: Camera, width: int, height: int) -> str:
    if 0 < camera.cx <= 1 and 0 < camera.cy <= 1:
        return (
            "the camera's fx, fy, cx and cy look like fractions of the image, not pixels: "
            f"multiply fx and cx by {width}, and fy and cy by {height}"
        )
    focal = min(camera.fx, camera.fy)
    degrees = np.degrees(2 * np.arctan(width / 2 / focal))
    return (
        f"a focal length of {focal:g} pixels gives this {width}x{height} image a view of {degrees:.0f} "
        "degrees, so it seems to be in millimetres: multiply it by the image's width in pixels, and divide "
        "by the sensor's width in millimetres"
    )
