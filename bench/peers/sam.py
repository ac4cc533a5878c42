"""SAM 2.1 small, prompted with a grid of points. It sees colour only."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from peers.background import WALL_SHARE
from rgbdseg import Frame
from rgbdseg._base.arrays import Floats, Labels
from rgbdseg.methods import sam

_download_once = cache(sam.download)


@dataclass(frozen=True)
class SamGrid:
    """Each of `side` × `side` points gives three masks, which overlap; larger ones claim pixels first.

    A mask needs a predicted IoU of `min_iou`. Its stability is its area at a logit of 1 over that at −1.
    """

    side: int = 16
    min_iou: float = 0.8
    min_stability: float = 0.9

    def __call__(self, frame: Frame) -> Labels:
        labels = np.zeros(frame.shape, np.int32)
        for logits in sorted(self._sure_logits(frame), key=lambda logits: -(logits > 0).sum()):
            mask = cv2.resize(logits, frame.shape[::-1]) > 0
            free = mask & (labels == 0)
            if 2 * free.sum() > mask.sum():  # otherwise it is a part or a repeat of an earlier mask
                labels[free] = labels.max() + 1
        return labels

    def _sure_logits(self, frame: Frame) -> Iterator[Floats]:
        _download_once()
        embedding = sam.embed(frame.color, bfloat16=True)
        steps = (np.arange(self.side) + 0.5) / self.side
        for y in steps:
            row = [[(x, y)] for x in steps]
            logits, iou = sam.decode(embedding, row, [[1]] * self.side, alternatives=True)
            stable = (logits > 1).sum((2, 3)) > self.min_stability * (logits > -1).sum((2, 3))
            small = (logits > 0).mean((2, 3)) < WALL_SHARE  # a table's mask can include its objects
            yield from logits[(iou >= self.min_iou) & stable & small]
