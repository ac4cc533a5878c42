"""Colour images of any type as 8-bit RGB."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes

_INTEGER_WHITES = tuple(2**bits - 1 for bits in (8, 10, 12, 14, 16))
_OVERSHOOT = 0.25  # of white, on either side; resampling and sharpening ring by less


def is_grey(image: NDArray[Any]) -> bool:
    if image.ndim == 2 or image.shape[2] < 3:
        return True
    return all(np.array_equal(image[..., 0], image[..., channel], equal_nan=True) for channel in (1, 2))


def as_rgb(color: NDArray[Any]) -> Bytes:
    """A new (H, W, 3) array."""
    if color.ndim == 3:
        color = color[..., :3] if color.shape[2] >= 3 else color[..., 0]
    if color.dtype != np.uint8:
        white = _white_level(color)
        color = np.rint(color.clip(0, min(white, color.max())).astype(np.float32) * np.float32(255 / white))
    if color.ndim == 2:
        color = np.broadcast_to(color[..., None], (*color.shape, 3))
    return np.array(color, np.uint8, order="C")


def _white_level(color: NDArray[Any]) -> int:
    """Integers have the fewest bits that hold them, since cameras put 10 or 12 bits in 16."""
    low, high = float(color.min()), float(color.max())
    if color.dtype.kind != "f":
        whites, slack = [white for white in _INTEGER_WHITES if high <= white], 0.0
    elif high <= 2 or (np.isfinite(high) and _has_only_highlights_over_1(color)):
        whites, slack = [1], _OVERSHOOT
    else:
        whites, slack = [255] * (high <= 255 * (1 + _OVERSHOOT)), _OVERSHOOT
    if not whites or low < -slack * whites[0]:
        allowed = "0..1 or 0..255" if color.dtype.kind == "f" else "0..65535"
        raise ValueError(
            f"color of type {color.dtype} must lie in {allowed}, but runs from {low:g} to {high:g}: "
            "convert it to uint8"
        )
    return whites[0]


def _has_only_highlights_over_1(color: NDArray[Any]) -> bool:
    """As a renderer's lamps and reflections are. A picture in 0..255 has hardly a value between 0 and 1."""
    sample = color[::4, ::4]
    return bool(np.count_nonzero((sample > 0) & (sample < 1)) > np.count_nonzero(sample > 1))
