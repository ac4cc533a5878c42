"""Semi-global block matching, by OpenCV."""

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats

_BLOCK = 5
_SUBPIXELS = 16
_RANGE_MULTIPLE = 16


def sgbm(left: Bytes, right: Bytes, max_disparity: int) -> Floats:
    count = (max_disparity // _RANGE_MULTIPLE + 1) * _RANGE_MULTIPLE
    samples = 3 * _BLOCK**2
    matcher = cv2.StereoSGBM.create(
        numDisparities=count,
        blockSize=_BLOCK,
        P1=8 * samples,
        P2=32 * samples,
        disp12MaxDiff=1,
        preFilterCap=63,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # OpenCV skips the first `count` columns, though most of them have a match.
    padded = (cv2.copyMakeBorder(image, 0, 0, count, 0, cv2.BORDER_REPLICATE) for image in (left, right))
    disparity = matcher.compute(next(padded), next(padded))[:, count:].astype(np.float32) / _SUBPIXELS
    disparity[(disparity <= 0) | (disparity > max_disparity)] = np.nan
    return np.asarray(disparity, np.float32)
