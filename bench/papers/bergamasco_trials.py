"""The methods of Bergamasco's experiments, their grids of settings, and one way to tune them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import bergamasco_rivals as rivals
import numpy as np

import rgbdseg
from rgbdseg._base.arrays import Doubles, Floats, Labels, Mask
from rgbdseg._base.caching import cached_property

_TUNING_STRIDE = 4  # settings are chosen on every fourth row and column; reported scores use every pixel


@dataclass
class Case:
    frame: rgbdseg.Frame
    truth: Labels
    void: Mask | None = None

    @cached_property
    def features(self) -> Floats:
        return rivals.features(self.frame)

    @cached_property
    def sample(self) -> Floats:
        known = self.features[~np.isnan(self.frame.depth)]
        return np.random.default_rng(0).choice(known, rivals.SAMPLES, replace=False)

    @cached_property
    def segments(self) -> int:
        return np.unique(self.truth if self.void is None else self.truth[~self.void]).size


class Entrant(NamedTuple):
    """`run(case, stride, **setting)` labels every `stride`th row and column."""

    run: Callable[..., Labels]
    grid: dict[str, Sequence[float]]

    def settings(self) -> list[dict[str, float]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def score(self, case: Case, setting: dict[str, float], stride: int = 1) -> float:
        void = None if case.void is None else case.void[::stride, ::stride]
        return rgbdseg.metrics.hamming(
            self.run(case, stride, **setting), case.truth[::stride, ::stride], void=void
        )

    def table(self, cases: list[Case], stride: int = 1) -> Doubles:
        """(settings, cases)"""
        return np.array(
            [[self.score(case, setting, stride) for case in cases] for setting in self.settings()]
        )

    def left_out(self, cases: list[Case]) -> tuple[list[float], dict[str, float]]:
        """Each case's score with the setting that is best on the others, and the setting best on all."""
        table, settings = self.table(cases, _TUNING_STRIDE), self.settings()
        total = table.sum(axis=1)
        chosen = (total[:, None] - table).argmin(axis=0)
        scores = [self.score(case, settings[index]) for case, index in zip(cases, chosen, strict=True)]
        return scores, settings[total.argmin()]


def game(case: Case, stride: int, **sigmas: float) -> Labels:
    return rgbdseg.segment(case.frame, method=rgbdseg.Game(**sigmas), threads=1).labels[::stride, ::stride]


def _default(case: Case, stride: int) -> Labels:
    return rgbdseg.segment(case.frame, threads=1).labels[::stride, ::stride]


def _one_segment(case: Case, stride: int) -> Labels:
    return np.zeros_like(case.truth[::stride, ::stride])


def _rival(
    fit: Callable[..., rivals.Labeller], case: Case, stride: int, position: float, **more: float
) -> Labels:
    weights, pixels = rivals.weights(position), case.features[::stride, ::stride]
    label = fit(case.sample * weights, case.segments, **more)
    return label(pixels.reshape(-1, 6) * weights).reshape(pixels.shape[:2])


# Whatever has settings gets 16 of them.
_POSITIONS = (0.3, 0.6, 0.85, 0.97)
ENTRANTS = {
    "game": Entrant(game, {"sigma_c": (200, 1600, 12800, 100000), "sigma_z": (0.1, 0.5, 2.5, 12.5)}),
    "k-means, colour": Entrant(partial(_rival, rivals.k_means, position=0), {}),
    "k-means, position": Entrant(partial(_rival, rivals.k_means, position=1), {}),
    "k-means, both": Entrant(partial(_rival, rivals.k_means), {"position": np.linspace(0.02, 0.98, 16)}),
    "spectral": Entrant(
        partial(_rival, rivals.spectral), {"position": _POSITIONS, "width": (0.05, 0.1, 0.2, 0.4)}
    ),
    "mean shift": Entrant(
        partial(_rival, rivals.mean_shift), {"position": _POSITIONS, "width": (0.35, 0.5, 0.7, 1.0)}
    ),
    "default method": Entrant(_default, {}),
    "one segment": Entrant(_one_segment, {}),
}
