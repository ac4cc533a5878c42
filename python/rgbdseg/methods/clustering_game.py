"""Macropixels and a clustering game (Bergamasco et al. 2012)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rgbdseg import _core
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.methods.background import judged_meanwhile
from rgbdseg.methods.base import Job, Method, Partition, Span

MOST_STRATEGIES = 4000


@dataclass(frozen=True)
class Game(Method):
    """Settings of `method="game"`. Sizes are for a 640×480 image, and grow with larger ones.

    Args:
        sigma_c: the variance of chroma within a segment (eq. 4), in 8-bit levels squared.
        sigma_z: the variance of the largest drop's angle within a segment, where 1 is a right angle.
        sigma_t: a macropixel is split while the variance of its depth exceeds this, in cm².
        smoothing: σ of the blur before the colour segmentation, in pixels.
        k: the colour segmentation's scale; larger gives larger macropixels.
        min_size: smaller macropixels are absorbed.
        max_macropixels: all but this many of the largest are absorbed.
        depth_radius: depth is averaged this far, within surfaces, before drops are measured.
        tolerance: a game ends when no strategy's payoff is off the mean by more than this share of it.
        max_iterations: or after this many steps.
    """

    sigma_c: float = 1500.0
    sigma_z: float = 0.7
    sigma_t: float = 3.0
    smoothing: float = 0.5
    k: float = 500.0
    min_size: int = 20
    max_macropixels: int = 300
    depth_radius: int = 3
    tolerance: float = 1e-4
    max_iterations: int = 2000
    tunable: ClassVar = {
        "sigma_c": Span(5.0, 1e5, log=True),
        "sigma_z": Span(0.002, 20.0, log=True),
        "sigma_t": Span(0.5, 100.0, log=True),
        "k": Span(100.0, 2000.0, log=True),
    }

    def __post_init__(self) -> None:
        for name in ("sigma_c", "sigma_z", "sigma_t"):
            check_number(name, getattr(self, name), 1e-9, 1e12, positive=True)
        check_number("smoothing", self.smoothing, 0, 10)
        check_number("k", self.k, 0, 1e9)
        check_number("tolerance", self.tolerance, 1e-6, 0.1)
        check_integer("min_size", self.min_size, 0, 1e6)
        check_integer("max_macropixels", self.max_macropixels, 1, MOST_STRATEGIES)
        check_integer("depth_radius", self.depth_radius, 0, 20)
        check_integer("max_iterations", self.max_iterations, 1, 1e6)

    def compiled(self, job: Job) -> _core.GameSettings:
        """These settings as the core takes them, scaled to the size of the frame."""
        growth = job.growth
        dynamics = _core.Dynamics(self.tolerance, self.max_iterations, job.seed)
        return _core.GameSettings(
            self.smoothing, self.k * growth, round(self.min_size * growth), self.sigma_t * 1e-4,
            self.max_macropixels, round(self.depth_radius * min(growth**0.5, 3)),
            self.sigma_c, self.sigma_z, dynamics,
        )  # fmt: skip

    def run(self, job: Job) -> Partition:
        arguments = job.color, job.depth, job.intrinsics, job.mask, self.compiled(job), job.threads
        return judged_meanwhile(job, partial(_core.game_segment, *arguments))
