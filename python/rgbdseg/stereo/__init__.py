"""Frames from rectified stereo pairs.

A disparity map is (H, W) float32 in pixels, with NaN for missing. It belongs to the left image: what
that shows at column x, the right image shows at column x - disparity.
"""

from rgbdseg.stereo.depth import Rig, to_frame
from rgbdseg.stereo.files import read_disparity
from rgbdseg.stereo.matching import MATCHERS, match
from rgbdseg.stereo.middlebury import StereoPair, read_middlebury
from rgbdseg.stereo.scoring import BadPixels, bad_pixels

__all__ = [
    "MATCHERS",
    "BadPixels",
    "Rig",
    "StereoPair",
    "bad_pixels",
    "match",
    "read_disparity",
    "read_middlebury",
    "to_frame",
]
