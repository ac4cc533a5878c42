"""Finding leaves with the network."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg.methods.base import Job, Judgement, Partition, Plane
from rgbdseg.methods.leaves import channels
from rgbdseg.methods.leaves.network import LeafModel
from rgbdseg.methods.leaves.scale import Crop, focus

_MOST_PIXELS = 3_000_000  # unless `working_pixels` asks for more; the network needs about 130 bytes for each
RULES = [1, 0.2, 0.3, 0.25, 0.8, 4, 0.3]


def find_leaves(
    model: LeafModel, job: Job, granularity: float, working_pixels: int, support: Plane | None
) -> Partition:
    def look(window: Crop, size: tuple[int, int]) -> Floats:
        focal = job.intrinsics[0] * size[0] / window.width
        depth = cv2.resize(job.depth[window.slices], size, interpolation=cv2.INTER_NEAREST_EXACT)
        color = _resized(job.color[window.slices], size)
        return model.run(
            channels.network_input(color, channels.to_relief(np.asarray(depth, np.float32), focal)),
            job.threads,
        )

    asked = working_pixels * channels.CELL**2
    window, answers = focus(look, job.color.shape[:2], max(min(asked * job.growth, _MOST_PIXELS), asked))
    labels, confidence = _core.group_leaves(
        answers, window, job.mask, [RULES[0] * 4 ** (granularity - 1), *RULES[1:]], job.threads
    )
    is_leaf = confidence > 0
    background = confidence < 0
    confidence[background] = _background_certainty(answers)
    return Partition(labels, Judgement(is_leaf.astype(np.float32), confidence, support))


def _resized(color: Bytes, size: tuple[int, int]) -> Bytes:
    """Halving first is as good as averaging areas, and much faster."""
    while min(color.shape[1] / size[0], color.shape[0] / size[1]) > 1.6:
        color = np.asarray(
            cv2.resize(color, (color.shape[1] // 2, color.shape[0] // 2), interpolation=cv2.INTER_LINEAR),
            np.uint8,
        )
    return np.asarray(cv2.resize(color, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def _background_certainty(answers: Floats) -> float:
    logits = answers[0, ::2, ::2]
    logits = logits[logits <= 0]
    return float(np.mean(1 / (1 + np.exp(logits)))) if logits.size else 0.5
