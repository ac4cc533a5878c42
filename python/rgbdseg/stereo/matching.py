"""From a rectified pair to disparity: the steps that all matchers share."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg._base.checks import check_choice, check_integer
from rgbdseg.geometry.frame import Frame
from rgbdseg.stereo.graphcut import graph_cut
from rgbdseg.stereo.sgbm import sgbm

MATCHERS: dict[str, Callable[[Bytes, Bytes, int], Floats]] = {"sgbm": sgbm, "graphcut": graph_cut}
_MOST_CANDIDATES = {"sgbm": 10**10, "graphcut": 2 * 10**8}  # pixels times disparities
_MOST_DISPARITY = 2000  # SGBM counts sixteenths of a pixel in 16 bits
_LEAST_SIDE = 16
_PREVIEW_SIDE = 256


def match(
    left: ArrayLike, right: ArrayLike, matcher: str = "sgbm", *, max_disparity: int | None = None
) -> Floats:
    """The disparity of the left image: (H, W) float32 pixels, with NaN where there is no match.

    Args:
        left: a rectified image, in any form that `Frame` takes as colour.
        right: the other image of the pair, of the same size.
        matcher: "sgbm", or "graphcut", which is much slower and needs PyMaxflow.
        max_disparity: that of the nearest surface; by default a quarter of the width.

    >>> left = np.random.default_rng(0).integers(0, 256, (40, 80), np.uint8)
    >>> float(np.nanmedian(match(left, np.roll(left, -7, axis=1))))
    7.0
    """
    check_choice("matcher", matcher, MATCHERS)
    first, second = Frame(left).color, Frame(right).color
    height, width = first.shape[:2]
    if first.shape != second.shape:
        raise ValueError(
            f"the left image is {width}x{height} but the right one is {second.shape[1]}x{second.shape[0]}: "
            "give a rectified pair of one size"
        )
    if min(width, height) < _LEAST_SIDE:
        raise ValueError(f"the images are {width}x{height}: give at least {_LEAST_SIDE} pixels a side")
    if max_disparity is None:
        max_disparity = min(width // 4, _MOST_DISPARITY)
    max_disparity = check_integer("max_disparity", max_disparity, 1, min(width - 1, _MOST_DISPARITY))
    if width * height * max_disparity > _MOST_CANDIDATES[matcher]:
        raise ValueError(
            f"{width}x{height} pixels times {max_disparity} disparities is over {matcher}'s limit of "
            f"{_MOST_CANDIDATES[matcher]:,}: shrink the images, or lower the largest disparity"
        )
    if _look_swapped(first, second):
        raise ValueError("the images match far better the other way round: give the left one first")
    disparity = MATCHERS[matcher](first, second, max_disparity)
    # Such a match lies beyond the right image's edge, so it is a guess.
    disparity[disparity > np.arange(width)] = np.nan
    return disparity


def _look_swapped(left: Bytes, right: Bytes) -> bool:
    """A swapped pair gives patches of plausible nonsense, not an empty map, so try both orders, small."""
    height, width = left.shape[:2]
    size = min(width, _PREVIEW_SIDE), min(height, _PREVIEW_SIDE)
    a, b = (
        np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8) for image in (left, right)
    )
    given, swapped = (np.mean(sgbm(*pair, size[0] // 4) >= 1) for pair in ((a, b), (b, a)))
    return bool(swapped > 0.5 and swapped > 1.5 * given)
