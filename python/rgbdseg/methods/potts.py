"""Channel coding and superparamagnetic clustering (Wallenberg et al. 2011)."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from typing import ClassVar, Literal, NamedTuple, get_args

import numpy as np

from rgbdseg import _core, channels
from rgbdseg._base.arrays import Floats
from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg.methods.background import judged_meanwhile
from rgbdseg.methods.base import Job, Method, Partition, Span

FeatureName = Literal["channels", "stacked", "color", "depth", "gradient"]
_TABLE_LEVELS = 2041  # 8 * 255 + 1: every 8-bit colour value, and a slope of 0, is a level


@dataclass(frozen=True)
class Potts(Method):
    """Settings of `method="potts"`.

    Args:
        features: "color" (eq. 3), "depth" (eq. 4), "gradient" (eq. 5), "channels" (eq. 6: channel-coded
            colour and depth gradient) or "stacked" (eq. 7: plain colour and depth gradient).
        depth_weight: λ, the weight of the gradient against colour, from 0 to 1.
        scale: h of eq. 8. Neighbours are coupled up to h times the mean feature distance, so a larger
            value gives larger segments.
        color_coding: "hue" for periodic hue channels weighted by chroma, or "rgb" for channels per component.
        color_channels: channels for hue, or for each of red, green and blue.
        gradient_channels: channels for each of the two slopes.
        max_slope: slopes (metres of depth per metre sideways) are clipped to ± this.
        smoothing: σ of the 3×3 Gaussian applied to each component, in pixels; 0 for none.
        states: q, the number of spin states.
        temperature: T.
        sweeps: Swendsen–Wang sweeps.
        start: "aligned" or "random" spins.
        segments: "majority" joins coupled neighbours that shared a cluster in over half the sweeps;
            "last" takes the clusters of the last sweep.
        min_size: segments with fewer pixels are absorbed by their neighbours; 0 keeps them all.
            Above 640×480 it grows with the image.
    """

    features: FeatureName = "channels"
    depth_weight: float = 0.15
    scale: float = 1.05
    color_coding: Literal["hue", "rgb"] = "hue"
    color_channels: int = 6
    gradient_channels: int = 7
    max_slope: float = 20.0
    smoothing: float = 1.5
    states: int = 30
    temperature: float = 0.05
    sweeps: int = 100
    start: Literal["aligned", "random"] = "aligned"
    segments: Literal["majority", "last"] = "majority"
    min_size: int = 40
    tunable: ClassVar = {
        "depth_weight": Span(0.02, 0.98),
        "scale": Span(0.4, 10.0, log=True),
        "max_slope": Span(1.0, 50.0, log=True),
        "min_size": Span(5, 2000, log=True),
    }

    def __post_init__(self) -> None:
        check_choice("features", self.features, get_args(FeatureName))
        check_choice("color_coding", self.color_coding, ("hue", "rgb"))
        check_choice("start", self.start, ("aligned", "random"))
        check_choice("segments", self.segments, ("majority", "last"))
        check_number("depth_weight", self.depth_weight, 0, 1)
        check_number("smoothing", self.smoothing, 0, 1e6)
        for name in ("scale", "max_slope", "temperature"):
            check_number(name, getattr(self, name), 1e-9, 1e9, positive=True)
        for name in ("color_channels", "gradient_channels"):
            check_integer(name, getattr(self, name), 3, 64)
        check_integer("states", self.states, 2, 1_000_000)
        check_integer("sweeps", self.sweeps, 1, 1_000_000)
        check_integer("min_size", self.min_size, 0, 1e9)

    def run(self, job: Job) -> Partition:
        if self.features in ("depth", "gradient") and np.isnan(job.depth).all() and job.mask.any():
            raise ValueError(
                f"features={self.features!r} needs depth, and the frame has none: use 'channels'"
            )
        sampling = _core.Sampling(
            self.states,
            self.temperature,
            self.sweeps,
            self.start == "aligned",
            self.segments == "majority",
            job.seed,
        )
        segment = partial(
            _core.potts_segment, job.color, job.depth, job.intrinsics, job.mask,
            feature_blocks(self), self.max_slope, self.smoothing,
            self.scale, sampling, min(round(self.min_size * job.growth), job.mask.size), job.threads,
        )  # fmt: skip
        return judged_meanwhile(job, segment)


class Measurement(IntEnum):
    """What the core can measure at a pixel; mirrors `potts::Measurement`."""

    RED = 0
    GREEN = 1
    BLUE = 2
    HUE = 3
    DEPTH = 4
    SLOPE_X = 5
    SLOPE_Y = 6
    SLOPE_NORM = 7


class Block(NamedTuple):
    """A run of feature components: one source, plain or looked up in a table of channel vectors."""

    source: Measurement
    weight: float
    table: Floats | None = None
    low: float = 0.0
    high: float = 1.0


def feature_blocks(settings: Potts) -> list[Block]:
    """The feature vector of eqs. 3 to 7."""
    rgb, slopes = (
        (Measurement.RED, Measurement.GREEN, Measurement.BLUE),
        (Measurement.SLOPE_X, Measurement.SLOPE_Y),
    )
    fused = settings.features in ("channels", "stacked")
    of_color, of_depth = (1 - settings.depth_weight, settings.depth_weight) if fused else (1.0, 1.0)
    if settings.features == "channels":
        by_hue = settings.color_coding == "hue"
        color_table, slope_table = (
            _table(settings.color_channels, by_hue),
            _table(settings.gradient_channels, False),
        )
        coded_color = [
            Block(source, of_color, color_table) for source in ((Measurement.HUE,) if by_hue else rgb)
        ]
        return coded_color + [Block(source, of_depth, slope_table, -1, 1) for source in slopes]
    color = [Block(source, of_color) for source in rgb]
    gradient = [Block(source, of_depth) for source in (*slopes, Measurement.SLOPE_NORM)]
    plain = {
        "color": color,
        "depth": [Block(Measurement.DEPTH, 1)],
        "gradient": gradient,
        "stacked": color + gradient,
    }
    return plain[settings.features]


@lru_cache
def _table(n: int, periodic: bool) -> Floats:
    return channels.encode(np.linspace(0, 1, _TABLE_LEVELS), 0, 1, n, periodic=periodic).astype(np.float32)
