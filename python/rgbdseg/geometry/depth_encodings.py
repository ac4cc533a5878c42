"""Depth maps whose values are not distances times a unit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg._base.arrays import Floats

DEPTH_FORMATS = ("sunrgbd", "kinect-raw")
GENERIC_KINECT = (3.3309495, -0.0030711)
KINECT_MISSING = 2047


def kinect_metres(raw: ArrayLike, coefficients: Sequence[float] = GENERIC_KINECT) -> Floats:
    """A Kinect v1's 11-bit disparity as metres, z = 1 / (c[0] + c[1] * raw), with NaN for missing.

    >>> kinect_metres([759, 1085, 2047]).round(2)
    array([ 1., nan, nan], dtype=float32)
    """
    values = np.asarray(raw, np.float64)
    inverse = coefficients[0] + coefficients[1] * values
    valid = (inverse > 0) & (values < KINECT_MISSING)
    return np.asarray(1 / np.where(valid, inverse, np.nan), np.float32)


def kinect_disparity(values: NDArray[Any]) -> NDArray[np.uint16]:
    """The 11-bit values of a dump in either byte order: libfreenect writes PGM in the wrong one."""
    _check_16_bits(values, "kinect-raw")
    for raw in (values, values.byteswap()):
        if raw.max() <= KINECT_MISSING:
            return raw
    raise ValueError("depth has values over 2047, so it is not raw Kinect disparity: leave out depth_format")


def sunrgbd_millimetres(values: NDArray[Any]) -> NDArray[np.uint16]:
    _check_16_bits(values, "sunrgbd")
    return np.asarray((values >> 3) | (values << 13), np.uint16)


def refuse_encoded(values: NDArray[Any]) -> None:
    """Raise if values about to be taken as millimetres bear the marks of one of `DEPTH_FORMATS`."""
    if values.dtype != np.uint16:
        return
    sample = values[::4, ::4]
    raw = sample.max() == KINECT_MISSING and sample.min() > 0 and (sample == KINECT_MISSING).mean() > 0.02
    if raw or sample.byteswap().max() == KINECT_MISSING:
        name = "kinect-raw"
    elif not (sample & 0b110).any() and sample.max() > 10_000 and np.unique(sample).size > 64:
        name = "sunrgbd"  # these two bits are set only past 16 m
    else:
        return
    raise ValueError(
        f"depth looks like {name} data, not millimetres: give --depth-format {name} (depth_format), or, if "
        "it is plain distances, give depth_scale"
    )


def _check_16_bits(values: NDArray[Any], name: str) -> None:
    if values.dtype != np.uint16:
        raise ValueError(f"{name} depth has 16 bits, but this is {values.dtype}: leave out depth_format")


def unpacked_bytes(image: NDArray[Any]) -> NDArray[Any]:
    """16-bit depth that is stored as two channels of an 8-bit picture. Any other image is left as it is."""
    used = [image[..., channel].astype(np.int16) for channel in range(3) if image[..., channel].any()]
    if image.dtype == np.uint8 and len(used) == 2:
        for high, low in (used, used[::-1]):
            # Where the high byte goes up by one the low byte wraps round, and elsewhere it seldom jumps.
            carry, step = (
                np.r_[np.diff(byte, axis=0).ravel(), np.diff(byte).ravel()] for byte in (high, low)
            )
            carried = np.abs(carry) == 1
            wraps = np.count_nonzero(step[carried] * carry[carried] < -128)
            if wraps > carried.sum() / 2 and np.abs(step[carry == 0]).mean() < 16:
                return np.asarray(high.astype(np.int32) * 256 + low, np.uint16)
    return image
