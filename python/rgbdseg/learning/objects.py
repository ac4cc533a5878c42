"""One run of training for `method="objects"`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rgbdseg import synthetic
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.engine.augment import sometimes_masked, vary
from rgbdseg.learning.engine.samples import Sample, real_sample, rendered_sample, stated_supports
from rgbdseg.learning.engine.training import train_engine
from rgbdseg.learning.sources import from_any_set, training_seed
from rgbdseg.methods.merge.model import Model
from rgbdseg.synthetic.chance import Rng

_CELL = 5
_COLOR_EDGE_SHARE = 0.2  # see `rendered_sample`; more puts background points into masks


def train_objects(
    sets: Sequence[Sequence[FrameFiles]],
    start: Model | None,
    scenes: int,
    real_share: float,
    seed: int,
    progress: bool,
) -> Model:
    supported = [list(zip(group, stated_supports(group), strict=True)) for group in sets]

    def draw(index: int, rng: Rng) -> list[Sample]:
        if sets and int((index + 1) * real_share) > int(index * real_share):
            sample = real_sample(*from_any_set(supported, rng))
            views = [vary(sample, rng) for _ in range(2)]
        else:
            sample = rendered_table(rng)
            views = [sample, vary(sample, rng)]
        return [sometimes_masked(view, rng) for view in views]

    for group in supported:  # a bad file should not wait until the last generation
        for files, support in group:
            real_sample(files, support)
    return train_engine(
        taken_up(start) if start else Model("objects", _CELL, {}), draw, scenes, seed, progress
    )


def rendered_table(rng: Rng) -> Sample:
    scene = synthetic.varied_table(training_seed(rng))
    return rendered_sample(scene, edges_follow_color=rng.random() < _COLOR_EDGE_SHARE)


def taken_up(start: Model) -> Model:
    """A model of any version, as training goes on from it."""
    return replace(start, kind="objects", second_look=True)
