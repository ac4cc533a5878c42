"""A peer is a segmenter with a rule that tells its objects from the background."""

from collections.abc import Callable
from typing import NamedTuple

from rgbdseg import Frame
from rgbdseg._base.arrays import Labels

Segmenter = Callable[[Frame], Labels]
Rule = Callable[[Frame, Labels], Labels]


class Peer(NamedTuple):
    segmenter: Segmenter
    rule: Rule

    def __call__(self, frame: Frame) -> tuple[Labels, Labels]:
        """The labels and the objects."""
        labels = self.segmenter(frame)
        return labels, self.rule(frame, labels)
