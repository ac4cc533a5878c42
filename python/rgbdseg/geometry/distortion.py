"""Lens distortion in both directions, on coordinates x/z and y/z."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.checks import check_number

_MOST_COEFFICIENTS, _MOST_FISHEYE_COEFFICIENTS = 12, 4
_WIDEST_RADIANS = np.radians(88)

Coefficients = tuple[float, ...]


def checked_coefficients(values: ArrayLike, fisheye: bool) -> Coefficients:
    """In OpenCV's order and without trailing zeros, so that equal lenses compare equal."""
    numbers = [check_number("a distortion coefficient", x, -1e6, 1e6) for x in np.ravel(values).tolist()]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    if len(numbers) > (_MOST_FISHEYE_COEFFICIENTS if fisheye else _MOST_COEFFICIENTS):
        names = "k1 to k4" if fisheye else "k1, k2, p1, p2, k3 to k6 and s1 to s4"
        raise ValueError(f"distortion has {len(numbers)} coefficients, but the model has only {names}")
    return tuple(numbers)


def distort(x: Doubles, y: Doubles, coefficients: Coefficients, fisheye: bool) -> tuple[Doubles, Doubles]:
    """Where the lens shows the rays (x, y, 1)."""
    ideal, seen = _radii(coefficients, fisheye)
    gain = np.interp(np.hypot(x, y), ideal, seen / ideal)
    dx, dy = _decentring(x, y, () if fisheye else coefficients)
    return x * gain + dx, y * gain + dy


def undistort(x: Doubles, y: Doubles, coefficients: Coefficients, fisheye: bool) -> tuple[Doubles, Doubles]:
    """The inverse of `distort`. OpenCV's own iteration diverges in the corners of a wide lens."""
    ideal, seen = _radii(coefficients, fisheye)

    def radially(x: Doubles, y: Doubles) -> tuple[Doubles, Doubles]:
        gain = np.interp(np.sqrt(x * x + y * y), seen, ideal / seen)
        return x * gain, y * gain

    rays = radially(x, y)
    if not fisheye and any(coefficients[2:4] + coefficients[8:]):
        for _ in range(3):  # decentring is small, so each round gains about two digits
            dx, dy = _decentring(*rays, coefficients)
            rays = radially(x - dx.clip(-1, 1), y - dy.clip(-1, 1))
    return rays


@lru_cache(maxsize=8)
def _radii(coefficients: Coefficients, fisheye: bool) -> tuple[Doubles, Doubles]:
    """Rising tables of a ray's distance from the axis, and of the distance at which the lens shows it."""
    angle = np.linspace(1e-6, _WIDEST_RADIANS, 4096)
    ideal = np.tan(angle)
    k = _padded(coefficients)
    if fisheye:
        seen = angle * np.polyval([*k[3::-1], 1], angle**2)
    else:
        with np.errstate(all="ignore"):
            seen = ideal * np.polyval([k[4], k[1], k[0], 1], ideal**2) / np.polyval([*k[7:4:-1], 1], ideal**2)
    # A fitted polynomial may turn back where the board never was. Past that, its last gain holds.
    folds = np.flatnonzero(~(np.diff(seen) > 0))
    if folds.size:
        seen[folds[0] :] = ideal[folds[0] :] * (seen[folds[0]] / ideal[folds[0]])
    return ideal, seen


def _decentring(x: Doubles, y: Doubles, coefficients: Coefficients) -> tuple[Doubles, Doubles]:
    """The tangential and thin-prism terms."""
    _, _, p1, p2, _, _, _, _, s1, s2, s3, s4 = _padded(coefficients)
    square, cross = x * x + y * y, 2 * x * y
    return (
        p1 * cross + 2 * p2 * x * x + square * (p2 + s1 + s2 * square),
        p2 * cross + 2 * p1 * y * y + square * (p1 + s3 + s4 * square),
    )


def _padded(coefficients: Coefficients) -> Coefficients:
    return coefficients + (0.0,) * (_MOST_COEFFICIENTS - len(coefficients))
