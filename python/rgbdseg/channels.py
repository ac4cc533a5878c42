"""Channel coding with cos² basis functions (Wallenberg et al. 2011, section 2.4).

A value becomes a short vector with three neighbouring non-zero entries. Averages of such vectors are
soft histograms whose modes can be read back more finely than the channel spacing.

We depart from the printed eqs. 9 and 10 twice: centres start half a spacing *below* `low`, so that
every value in range activates three channels, and the channels sum to 1, whatever the unit.
"""

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.checks import check_integer, check_number

__all__ = ["centres", "decode", "encode"]


def centres(low: float, high: float, n: int, *, periodic: bool = False) -> Doubles:
    """The `n` channel centres. Periodic ones start at `low`, and `high` is the same place."""
    first, spacing = _grid(low, high, n, periodic)
    return first + spacing * np.arange(n, dtype=np.float64)


def encode(values: ArrayLike, low: float, high: float, n: int, *, periodic: bool = False) -> Doubles:
    """Channel vectors of shape (..., n) that sum to 1.

    Values outside [low, high] are clipped to it, or wrapped if `periodic`. NaN gives all zeros.

    >>> encode([0.5], 0, 1, 5).round(3)
    array([[0.   , 0.167, 0.667, 0.167, 0.   ]])
    """
    first, spacing = _grid(low, high, n, periodic)
    numbers = np.asarray(values, np.float64)
    with np.errstate(invalid="ignore"):
        position = ((numbers if periodic else np.clip(numbers, low, high)) - first) / spacing
        offset = position[..., None] - np.arange(n)
        if periodic:
            offset = (offset + n / 2) % n - n / 2
        return np.where(np.abs(offset) < 1.5, (2 / 3) * np.cos(np.pi / 3 * offset) ** 2, 0.0)


def decode(vectors: ArrayLike, low: float, high: float, *, periodic: bool = False) -> Doubles:
    """The strongest mode of each channel vector, with shape (...). All zeros give NaN.

    It inverts `encode` exactly, and ignores outliers in an average of encoded values.

    >>> print(decode(encode([0.31, 0.33, 0.9], 0, 1, 12).mean(axis=0), 0, 1).round(2))
    0.32
    """
    channels = np.atleast_1d(np.asarray(vectors, np.float64))
    n = channels.shape[-1]
    first, spacing = _grid(low, high, n, periodic)
    middles = np.arange(n) if periodic else np.arange(1, n - 1)
    before, middle, after = (channels[..., (middles + shift) % n] for shift in (-1, 0, 1))
    # Three neighbouring cos² channels sample one period of a sinusoid, whose phase is the value.
    offset = np.arctan2(np.sqrt(3) * (after - before), 2 * middle - before - after) * 1.5 / np.pi
    mass = before + middle + after
    # A window whose value lies outside its middle cell sees only part of the mode.
    merit = mass * (1 - 1e-3 * np.abs(offset))
    best = merit.argmax(axis=-1)[..., None]
    value = first + spacing * np.take_along_axis(middles + offset, best, axis=-1)[..., 0]
    value = low + (value - low) % (high - low) if periodic else np.clip(value, low, high)
    return np.where(mass.max(axis=-1) > 0, value, np.nan)


def _grid(low: float, high: float, n: int, periodic: bool) -> tuple[float, float]:
    """The first centre and the spacing."""
    check_integer("n, the number of channels,", n, 3)
    if not check_number("low", low) < check_number("high", high):
        raise ValueError(f"low must be below high, but they are {low} and {high}")
    spacing = (high - low) / (n if periodic else n - 2)
    return (low if periodic else low - spacing / 2), spacing
