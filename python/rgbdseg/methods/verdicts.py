"""Changing a method's judgement of its segments."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Labels, Mask
from rgbdseg.methods.base import Judgement


class Verdict(NamedTuple):
    objectness: float
    confidence: float


BACKGROUND = Verdict(objectness=0, confidence=1)


def overruled(judgement: Judgement, chosen: Mask, verdict: Verdict) -> Judgement:
    objectness, confidence = judgement.objectness.copy(), judgement.confidence.copy()
    objectness[chosen], confidence[chosen] = verdict
    return replace(judgement, objectness=objectness, confidence=confidence)


def extended(judgement: Judgement, count: int, verdict: Verdict) -> Judgement:
    """With `count` more ids."""
    return replace(
        judgement,
        objectness=np.append(judgement.objectness, np.full(count, verdict.objectness, np.float32)),
        confidence=np.append(judgement.confidence, np.full(count, verdict.confidence, np.float32)),
    )


def without_gaps(labels: Labels, judgement: Judgement) -> tuple[Labels, Judgement]:
    """Drops the ids that have no pixel."""
    flat, kept = labels.ravel(), np.zeros(judgement.objectness.size, bool)
    kept[[0, flat[0]]] = kept[flat[1:][flat[1:] != flat[:-1]]] = True
    judgement = replace(
        judgement, objectness=judgement.objectness[kept], confidence=judgement.confidence[kept]
    )
    return labels if kept.all() else _core.relabel(labels, np.cumsum(kept, dtype=np.int32) - 1), judgement
