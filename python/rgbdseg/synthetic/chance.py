"""Random choices and random fields."""

from collections.abc import Mapping
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = np.random.Generator
T = TypeVar("T")


def pick(rng: Rng, weights: Mapping[T, float]) -> T:
    """One key, with a probability in proportion to its weight."""
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """A value as likely to lie in one octave of the range as in another."""
    return float(low * (high / low) ** rng.random())


def sometimes(rng: Rng, probability: float, low: float, high: float) -> float:
    """A uniform value with the given probability, and otherwise zero."""
    return rng.uniform(low, high) if rng.random() < probability else 0.0


def noise(rng: Rng, shape: tuple[int, ...], grain: float, stretch: float = 1.0) -> Array:
    """A float32 field of about unit deviation, with blobs `grain` pixels high.

    The blobs are `stretch` times as wide as they are high. `shape` may end in a channel count.
    """
    height, width = shape[:2]
    if grain <= 1 and stretch == 1:
        # Uniform bytes cost a tenth of normal deviates.
        raw = np.frombuffer(rng.bytes(int(np.prod(shape))), np.int8).reshape(shape)
        return (raw + np.float32(0.5)) * np.float32(1 / 74)
    coarse = (int(height / grain) + 2, int(width / (grain * stretch)) + 2, *shape[2:])
    field = rng.standard_normal(coarse, np.float32) * np.float32(1.15)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)
