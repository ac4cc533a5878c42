"""Teaching leaves. Only the network learns, and only from the frames as they were taken.

Pasted plants, and training the engine as well, lowered best Dice on frames that were left out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rgbdseg.learning.leaves import patches
from rgbdseg.learning.leaves.exchange import to_onnx
from rgbdseg.learning.leaves.fitting import descend, resume
from rgbdseg.learning.leaves.specimens import Specimen, real_specimen
from rgbdseg.learning.sources import any_of
from rgbdseg.learning.teaching.checked_frames import CheckedFrame
from rgbdseg.learning.teaching.learner import Tick
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.synthetic.chance import Rng

_STEPS_PER_SCENE, _BATCH, _RATE = 2, 8, 3e-4
_FOLIAGE_SHARE = 0.7  # of the patches; the rest lie anywhere, to unlearn false leaves
_STRENGTH = 0.35  # of the changes of light; the user's other frames come from the same camera


class LeafLearner:
    def __init__(self, start: LeafModel, checked_frames: Sequence[CheckedFrame], seed: int) -> None:
        self._start, self._seed = start, seed
        self._specimens = [_specimen(checked) for checked in checked_frames]

    def ticks(self, scenes: int) -> int:
        return _STEPS_PER_SCENE * scenes

    def learn(self, chosen: Sequence[int], scenes: int, tick: Tick) -> LeafModel:
        specimens = [self._specimens[number] for number in chosen]

        def draw(rng: Rng) -> patches.Patch:
            patch = patches.as_taken(any_of(specimens, rng), patches.leaf_size(rng), rng, _FOLIAGE_SHARE)
            return patches.finished(patch, rng, _STRENGTH)

        rng = np.random.default_rng(self._seed)
        network = resume(self._start.network, draw, rng)
        for _ in descend(network, draw, self.ticks(scenes), _RATE, rng, _BATCH):
            tick()
        return replace(self._start, network=LeafNetwork(to_onnx(network)))


def _specimen(checked: CheckedFrame) -> Specimen:
    result, void = checked.read()
    return real_specimen(result.frame, result.objects, void)
