"""How wrong a disparity map is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.checks import check_number
from rgbdseg.stereo.depth import checked_disparity


class BadPixels(NamedTuple):
    """Shares of the pixels whose true disparity is known, occluded ones included."""

    wrong: float
    missing: float

    @property
    def rate(self) -> float:
        """Wrong or missing: a matcher gains nothing by declining to answer."""
        return self.wrong + self.missing


def bad_pixels(disparity: ArrayLike, truth: ArrayLike, tolerance: float = 1.0) -> BadPixels:
    """Count the pixels that are off by more than `tolerance` pixels, and those with no disparity.

    >>> bad_pixels([[5, 6, 9, np.nan, 1]], [[5, 5, 5, 5, np.nan]])
    BadPixels(wrong=0.25, missing=0.25)
    """
    tolerance = check_number("tolerance", tolerance, 0)
    found = checked_disparity("disparity", disparity)
    true = checked_disparity("truth", truth, found.shape)
    errors = np.abs(found - true)[~np.isnan(true)]
    if not errors.size:
        raise ValueError("the true disparity is missing everywhere: give a map with known pixels, or none")
    return BadPixels(float(np.mean(errors > tolerance)), float(np.isnan(errors).mean()))
