"""Checks of the arguments that the scene makers share."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from rgbdseg.synthetic.chance import Rng


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int, if it is one within the limits."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < low or (high is not None and number > high):
        limits = f"{low} or more" if high is None else f"{low} to {high}"
        raise ValueError(f"{name} is {number}: give {limits}")
    return number


def number(name: str, value: object, low: float, high: float, unit: str) -> float:
    """`value` as a float, if it is a number within the limits."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number of {unit}, not {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} is {value}: give {low} to {high} {unit}")
    return float(value)


def image_size(size: tuple[int, int]) -> tuple[int, int]:
    """A checked (width, height)."""
    try:
        width, height = size
    except (TypeError, ValueError):
        raise TypeError(f"size must be (width, height), not {size!r}") from None
    return whole_number("width", width, 16, 8192), whole_number("height", height, 16, 8192)


def seeded(seed: int, family: str) -> Rng:
    """A generator for one family of scenes, so that families share no draws."""
    return np.random.default_rng([whole_number("seed", seed, 0), *family.encode()])


def one_of(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"unknown {name} {value!r}: choose from {', '.join(choices)}")
