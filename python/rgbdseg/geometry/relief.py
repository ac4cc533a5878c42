"""A picture of a depth map's slopes, which stands in for colour where there is none."""

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats

_BLUR_PER_DIAGONAL = 3 / 800
_CONTRAST = 60


def relief_picture(depth: Floats, focal_length: float) -> Bytes:
    """(H, W, 3): each pixel's normal as a colour, and grey where depth is missing.

    The methods learned that objects' edges show in colour too, and find few objects in a blank picture.
    """
    valid = np.isfinite(depth).astype(np.float32)
    sigma = min(_BLUR_PER_DIAGONAL * float(np.hypot(*depth.shape)), min(depth.shape))
    total, weight = (cv2.GaussianBlur(x, (0, 0), sigma) for x in (np.nan_to_num(np.log(depth)), valid))
    smooth = total / np.maximum(weight, 1e-6)
    across, down = (cv2.Sobel(smooth, -1, dx, 1 - dx, ksize=1, scale=focal_length / 2) for dx in (1, 0))
    gain = _CONTRAST * valid / np.sqrt(across**2 + down**2 + 1)
    return (np.dstack([across * gain, down * gain, gain]) + 128).astype(np.uint8)
