"""What every method takes and returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from rgbdseg.arrays import Bytes, Floats, Labels, Mask


@dataclass(frozen=True)
class Job:
    """A frame made ready for a method: nothing is optional, and what is masked out is blank."""

    color: Bytes
    depth: Floats
    intrinsics: tuple[float, float, float, float]
    mask: Mask
    seed: int
    threads: int


@dataclass(frozen=True)
class Partition:
    """Segments 1..n, with 0 outside the mask."""

    labels: Labels


class Method(ABC):
    """A frozen dataclass of settings that knows how to run itself."""

    @abstractmethod
    def run(self, job: Job) -> Partition: ...
