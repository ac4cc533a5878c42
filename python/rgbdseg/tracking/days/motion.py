"""How a tray, or one plant, has been shifted and turned."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Places
from rgbdseg.geometry.pots import nearest_places

LEAST_TRAY = 4  # plants; fewer show neither a spacing nor a turn
_TRAY_TURNS = np.exp(1j * np.radians([0, 4, -4, 8, -8, 13, -13]))
_ANCHORS, _PARTNERS, _WITNESSES = 8, 6, 60  # how many plants propose a shift, each to how many, and judge it
_TOLERANCE = 0.2  # a share of the spacing
_RELUCTANCE = 0.15  # a tray looks alike one pot further on, so a shift that long must fit this much better
_LEAST_SUPPORT = 0.25  # the share of the plants that must agree; in a closed canopy, none may
_LEAST_WITNESSES = 1.5  # for a shift of over half the spacing


class Motion(NamedTuple):
    """Takes a place p to factor * p + shift. The factor's angle is the turn, and its size the growth."""

    factor: complex = 1
    shift: complex = 0

    def __call__(self, places: Any) -> Any:
        return self.factor * places + self.shift

    def after(self, first: Motion) -> Motion:
        return Motion(self.factor * first.factor, self(first.shift))

    def matrix(self) -> Doubles:
        """(2, 3), as OpenCV takes it."""
        factor, shift = complex(self.factor), complex(self.shift)
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def fit_motion(old: Places, new: Places, weights: Doubles, stiffness: float, growth: float = 1) -> Motion:
    """By least squares. `stiffness`, in square pixels, draws it towards this `growth` and no turn."""
    start, end = (complex(places @ weights / weights.sum()) for places in (old, new))
    cross = complex(weights * (new - end) @ (old - start).conj())
    size = (abs(cross) + stiffness * growth) / (weights @ abs(old - start) ** 2 + stiffness)
    factor = complex(np.clip(size, 0.8, 3) * np.exp(1j * np.angle(cross + stiffness / 3)))
    return Motion(factor, end - factor * start)


def reframings(old: tuple[int, ...], new: tuple[int, ...]) -> list[Motion]:
    """From one (height, width) to another: as a crop about the middle, and as the same view resized."""
    factors = dict.fromkeys([1, (new[0] * new[1] / (old[0] * old[1])) ** 0.5])
    return [Motion(one, complex(new[1] - one * old[1], new[0] - one * old[0]) / 2) for one in factors]


def tray_motion(
    old: Places, old_areas: Doubles, new: Places, new_areas: Doubles, spacing: float
) -> tuple[float, Motion]:
    """How well it fits, and the motion that brings most plants onto plants of their own size."""
    overall = np.log(new_areas.sum() / old_areas.sum())
    judges = np.argsort(-old_areas, kind="stable")[:: -(-old.size // _WITNESSES)]
    old, old_areas, is_rigid = old[judges], old_areas[judges], old.size >= LEAST_TRAY
    weights = np.minimum(old_areas / np.median(old_areas), 1)

    def fits(moved: Places) -> tuple[Doubles, Indices]:
        gaps, found = nearest_places(moved, new)
        growth = np.log(new_areas[found] / old_areas)
        odd = np.maximum(-growth - 0.3, growth - 1.5).clip(0)
        likeness = 1 / (1 + odd**2 + (3 * (growth - overall - 0.4).clip(0)) ** 2)  # it may be two plants
        return weights * likeness * np.exp(-0.5 * (gaps / (_TOLERANCE * spacing)) ** 2), found

    anchors = old[:_ANCHORS, None]
    partners = new[np.argsort(abs(anchors - new), axis=1)[:, :_PARTNERS]]
    turns = _TRAY_TURNS[: None if is_rigid else 1, None, None]
    factors = np.append(1, np.broadcast_to(turns, (turns.size, *partners.shape)))
    moved = factors[:, None] * old + np.append(0, partners - turns * anchors)[:, None]
    travel, support = abs(moved - old).mean(axis=1) / spacing, fits(moved)[0].sum(axis=1)
    scores = support / (1 + _RELUCTANCE * travel) * ((travel < 0.5) | (support > _LEAST_WITNESSES))
    best, motion = moved[scores.argmax()], Motion()
    for _ in range(3 if support[scores.argmax()] > _LEAST_SUPPORT * weights.sum() * is_rigid else 0):
        own, found = fits(best)
        motion = fit_motion(old, new[found], own + 1e-9, spacing**2 if is_rigid else 1e18)
        best = motion(old)
    return float(scores.max()), motion
