"""One run of training for `method="leaves"`: first the network, and then the engine that it guides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from rgbdseg._base.progress import progress_bar
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.engine.training import train_engine
from rgbdseg.learning.leaves.architecture import from_imagenet
from rgbdseg.learning.leaves.exchange import to_onnx
from rgbdseg.learning.leaves.fitting import descend, resume
from rgbdseg.learning.leaves.guided import GuidedSamples
from rgbdseg.learning.leaves.specimens import real_specimen
from rgbdseg.learning.leaves.stock import Stock
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.methods.merge.model import Model, Schedule

_CELL = 4
# It ends below 0, since real leaves came in pieces more often than they merged.
_SCHEDULE = Schedule(joining=(2, 1, 0.4, -0.1, -0.6, -0.6, -0.6))
_STEPS_PER_SCENE = 2
_SCENES_PER_DRAW = 3  # for the engine, which has few weights
_SCENES_PER_RENDERING = 5  # a rendered plant serves for many patches
_RATE = 3e-3
_FULL_RATE_STEPS = 12_000  # a shorter run could not recover from a high rate


def train_leaves(
    sets: Sequence[Sequence[FrameFiles]],
    start: LeafModel | None,
    scenes: int,
    real_share: float,
    seed: int,
    progress: bool,
) -> LeafModel:
    specimens = [[real_specimen(files.read(), *files.read_truth()) for files in group] for group in sets]
    stock = Stock.make(specimens, scenes // _SCENES_PER_RENDERING, seed)
    draw, rng = partial(stock.draw, real_share=real_share), np.random.default_rng(seed)
    steps = _STEPS_PER_SCENE * scenes
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        if start is None:
            network, rate = from_imagenet(), _RATE
        else:
            network = resume(start.network, draw, rng)
            rate = _RATE * min(steps / _FULL_RATE_STEPS, 1) ** 0.5
    with progress_bar(steps, "step", shown=progress) as bar:
        for _ in descend(network, draw, steps, rate, rng):
            bar.update()
    trained = LeafNetwork(to_onnx(network))
    engine = start.engine if start else Model("leaves", _CELL, {}, _SCHEDULE, guided=True)
    samples = GuidedSamples(trained, stock, sets, real_share)
    return LeafModel(trained, train_engine(engine, samples, scenes // _SCENES_PER_DRAW, seed, progress))
