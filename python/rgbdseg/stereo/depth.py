"""From disparity to depth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Floats
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.depth_units import PLAUSIBLE_MEDIAN_METRES
from rgbdseg.geometry.frame import Frame


@dataclass(frozen=True)
class Rig:
    """A rectified pair of cameras: depth = fx * baseline / (disparity + offset).

    Args:
        camera: the left camera, after rectification.
        baseline: the distance between the cameras, in metres.
        offset: the right camera's cx minus the left one's, in pixels.
    """

    camera: Camera
    baseline: float
    offset: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be a Camera(fx, fy, cx, cy), not {type(self.camera).__name__}")
        check_number("baseline", self.baseline, positive=True)
        check_number("offset", self.offset)


def to_frame(left: ArrayLike, disparity: ArrayLike, rig: Rig | None = None) -> Frame:
    """The left image with the depth that its disparity map gives.

    Without a rig the scale is unknown. Depth is then relative, with a median of 1, and the frame has no
    camera, so that nothing metric is reported of it.

    >>> rig = Rig(Camera(500, 500, 0.5, 0), baseline=0.1)
    >>> to_frame(np.zeros((1, 2, 3), np.uint8), [[25, np.nan]], rig).depth
    array([[ 2., nan]], dtype=float32)
    """
    if rig is not None and not isinstance(rig, Rig):
        raise TypeError(f"rig must be a Rig(camera, baseline), not {type(rig).__name__}")
    picture = Frame(left)
    shift = checked_disparity("disparity", disparity, picture.shape) + np.float32(rig.offset if rig else 0)
    shift[shift <= 0] = np.nan
    if np.isnan(shift).all():
        raise ValueError(
            "no pixel has a positive disparity: give a textured, rectified pair, left image first"
        )
    median = float(np.nanmedian(shift))
    if rig is None:
        return Frame(picture.color, median / shift)
    product = rig.camera.fx * rig.baseline
    low, high = PLAUSIBLE_MEDIAN_METRES
    if not low <= product / median <= high:
        raise ValueError(
            f"the median depth comes to {product / median:.3g} m, outside {low:g} to {high:g} m: "
            f"check that the baseline ({rig.baseline:g}) is in metres and the disparity in pixels"
        )
    return Frame(picture.color, product / shift, rig.camera)


def checked_disparity(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Floats:
    """A float32 copy, with NaN for whatever is not finite."""
    array = np.asarray(values)
    if array.dtype.kind not in "uif":
        raise TypeError(
            f"{name} must be an array of numbers, not of {array.dtype}: read_disparity opens files"
        )
    if array.ndim != 2 or shape not in (None, array.shape):
        raise ValueError(
            f"{name} has shape {array.shape}, not {shape or '(H, W)'}: give a one-channel map of the "
            "left image's size"
        )
    return np.where(np.isfinite(array), array, np.nan).astype(np.float32)
