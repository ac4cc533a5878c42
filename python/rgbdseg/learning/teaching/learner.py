"""What teaching asks of each method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from rgbdseg.methods.models import AnyModel

Tick = Callable[[], object]


class Learner(Protocol):
    """A starting model, with the frames in the form that it learns from."""

    def ticks(self, scenes: int) -> int:
        """How often `learn` calls its `tick` in a run of this size."""

    def learn(self, chosen: Sequence[int], scenes: int, tick: Tick) -> AnyModel:
        """The starting model, taught the frames with these numbers. Several threads may call it at once."""
