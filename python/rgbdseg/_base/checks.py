"""Checks of scalar arguments, with errors that name the argument and what it may be."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def check_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, positive: bool = False
) -> float:
    """Return `value` as a finite float within [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {number}")
    if positive and number <= 0:
        raise ValueError(f"{name} must be positive, not {value}")
    if not low <= number <= high:
        allowed = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return number


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> int:
    """Return `value` as an int within [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= int(value) <= high:
        allowed = f"at least {low}" if high == math.inf else f"between {low} and {int(high)}"
        raise ValueError(f"{name} must be {allowed}, not {value}")
    return int(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
