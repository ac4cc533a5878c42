"""Samples for the engine that the leaf network guides. Each carries the network's answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.arrays import Labels
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.engine.augment import vary
from rgbdseg.learning.engine.samples import UNSCORED, Sample, real_sample, rendered_sample
from rgbdseg.learning.leaves.patches import SIDE, Patch
from rgbdseg.learning.leaves.specimens import IGNORED
from rgbdseg.learning.leaves.stock import Stock
from rgbdseg.learning.sources import from_any_set, training_seed
from rgbdseg.methods.leaves.channels import network_input
from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.methods.leaves.run import close_up
from rgbdseg.pipeline import prepare
from rgbdseg.synthetic.chance import Rng, log_uniform

_RENDERED_SHARE = 0.3  # of what is not real; only these teach the use of depth
_PATCHES = 3  # about as costly as one whole frame


@dataclass(frozen=True)
class GuidedSamples:
    network: LeafNetwork
    stock: Stock
    sets: Sequence[Sequence[FrameFiles]]
    real_share: float

    def __call__(self, _index: int, rng: Rng) -> list[Sample]:
        if self.sets and rng.random() < self.real_share:
            sample = real_sample(from_any_set(self.sets, rng))
            return [view for _ in range(2) for view in self._seen_closely(vary(sample, rng, plants=True))]
        if rng.random() < _RENDERED_SHARE:
            scene = synthetic.varied_plant(training_seed(rng))
            return self._seen_closely(rendered_sample(scene, edges_follow_color=True))
        return [self._from_patch(self.stock.draw(rng, self.real_share), rng) for _ in range(_PATCHES)]

    def _seen_closely(self, sample: Sample) -> list[Sample]:
        """As segmenting would see it; nothing, if the network finds no foliage."""
        view = close_up(self.network, prepare(sample.frame, threads=1), Sample.working_pixels)
        if view is None:
            return []
        height, width = view.job.mask.shape
        camera = Camera(*view.job.intrinsics, width, height)
        ids = _resized(sample.ids[view.crop.slices], (width, height))
        frame = Frame(view.job.color, view.job.depth, camera, depth_scale=1)
        return [
            Sample(frame, ids, ids, sample.objects, answers=view.answers, working_pixels=view.working_pixels)
        ]

    def _from_patch(self, patch: Patch, rng: Rng) -> Sample:
        side, leaves = round(SIDE * log_uniform(rng, 0.85, 1.5)), max(int(patch.ids.max()), 0)
        ids = np.where(patch.ids == IGNORED, UNSCORED, np.where(patch.ids > 0, patch.ids, leaves + 1))
        ids = _resized(ids.astype(np.int32), (side, side))
        answers = self.network.run(network_input(patch.color, None), threads=1)
        return Sample(Frame(cv2.resize(patch.color, (side, side))), ids, ids, leaves, answers=answers)


def _resized(ids: Labels, size: tuple[int, int]) -> Labels:
    return np.asarray(cv2.resize(ids, size, interpolation=cv2.INTER_NEAREST_EXACT), np.int32)
