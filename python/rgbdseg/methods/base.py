"""What every method takes and returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.geometry.planes import Plane


@dataclass(frozen=True)
class Job:
    """A frame made ready for a method: nothing is optional, and what is masked out is blank."""

    color: Bytes
    depth: Floats
    intrinsics: tuple[float, float, float, float]
    mask: Mask
    seed: int
    threads: int
    # What the caller knows of the support, in camera axes and metres: the plane, or only its unit normal.
    support: Plane | None = None
    up: tuple[float, float, float] | None = None

    @property
    def growth(self) -> float:
        """How many times the pixels of 640×480 the frame has, and at least 1."""
        return max(self.mask.size / (640 * 480), 1)


@dataclass(frozen=True)
class Judgement:
    """What is known of each id, from 0, and of the plane that the objects stand on."""

    objectness: Floats
    confidence: Floats
    support: Plane | None


@dataclass(frozen=True)
class Partition:
    """Segments 1..n, with 0 outside the mask. A method need not judge them."""

    labels: Labels
    judgement: Judgement | None = None


class Span(NamedTuple):
    """The range in which to tune a setting. Whole-number bounds give whole numbers."""

    low: float
    high: float
    log: bool = False


class Method(ABC):
    """A frozen dataclass of settings that knows how to run itself."""

    tunable: ClassVar[Mapping[str, Span]] = {}
    finds_leaves: ClassVar[bool] = False

    @abstractmethod
    def run(self, job: Job) -> Partition:
        """Segment a prepared frame. Users call `segment`, which prepares it and completes the result."""
