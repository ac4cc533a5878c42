"""The training loop. Each generation learns from the decisions that the last one's model faced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg._base.extras import require
from rgbdseg._base.progress import progress_bar
from rgbdseg._base.threads import available_cores
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.augment import sometimes_masked, vary
from rgbdseg.learning.examples import Examples, collect
from rgbdseg.learning.samples import real_sample, rendered_sample
from rgbdseg.methods.merge.features import Stage, list_features
from rgbdseg.methods.merge.model import Model, Network

DEFAULT_SCENES = 2000
DEFAULT_REAL_SHARE = 0.2


@dataclass(frozen=True)
class Recipe:
    render: Callable[[int], synthetic.Scene]
    cell: int
    plants: bool


RECIPES = {
    "objects": Recipe(synthetic.varied_table, cell=5, plants=False),
    "leaves": Recipe(synthetic.varied_plant, cell=4, plants=True),
}
_HIDDEN_WIDTHS = {
    Stage.SEED: [24],
    Stage.GROW: [48, 24],
    Stage.SUPPORT: [32, 16],
    Stage.THING: [48, 24],
    Stage.JOIN: [64, 32],
    Stage.VERDICT: [48, 24],
    Stage.PIXEL: [16, 12],
}
# The share of the scenes that a generation sees, and the stages that it trains. Later stages start
# late, when their input makes sense, and end late, when it has stopped changing.
_GENERATIONS = (
    (0.03, range(Stage.SEED, Stage.GROW)),
    (0.03, range(Stage.SEED, Stage.SUPPORT)),
    (0.06, range(Stage.SEED, Stage.JOIN)),
    (0.12, range(Stage.SEED, Stage.VERDICT)),
    (0.5, range(Stage.SEED, len(Stage))),
    (1.0, range(Stage.GROW, len(Stage))),
    (1.0, range(Stage.JOIN, len(Stage))),
)
_REMEMBERED_GENERATIONS = 3
_EPOCHS, _FEWEST_STEPS = 8, 200
_FIRST_SCENE = 1_000_000  # lower seeds are left for testing


def train(
    frames: Sequence[FrameFiles] = (),
    *,
    method: str = "objects",
    scenes: int = DEFAULT_SCENES,
    real_share: float = DEFAULT_REAL_SHARE,
    seed: int = 0,
    progress: bool = False,
) -> Model:
    """Train a model on rendered scenes and, if there are any, labelled `frames`.

    Args:
        frames: from `rgbdseg.io.folders.labelled_frames`.
        method: "objects" or "leaves", which chooses what is rendered.
        scenes: how many frames the largest generations see. Time and memory grow with it.
        real_share: the share of those that are random variations of `frames`.
        progress: show a progress bar.
    """
    check_choice("method", method, RECIPES)
    check_integer("scenes", scenes, 20, 100_000)
    check_number("real_share", real_share, 0, 0.9)
    check_integer("seed", seed, 0, 2**31)
    require("torch", "training", extra="train")

    from rgbdseg.learning.fitting import fit, random_layers

    for files in frames:  # a bad file should not wait until the last generation
        real_sample(files)
    recipe = RECIPES[method]
    model = Model(method, recipe.cell, {})
    memory: dict[Stage, list[Examples]] = defaultdict(list)
    counts = [max(10, round(share * scenes)) for share, _ in _GENERATIONS]
    with progress_bar(sum(counts), "frame", shown=progress) as bar:
        for generation, (_, numbers) in enumerate(_GENERATIONS):
            stages = [Stage(number) for number in numbers]
            draw = partial(_draw_examples, model, recipe, frames, real_share, stages, (seed, generation))
            found = defaultdict(list)
            with ThreadPoolExecutor(available_cores()) as pool:
                for examples_by_stage in pool.map(draw, range(counts[generation])):
                    bar.update()
                    for stage, examples in examples_by_stage:
                        found[stage].append(examples)
            networks = dict(model.networks)
            for stage in sorted(found):
                memory[stage] = [*memory[stage], Examples.join(found.pop(stage))][-_REMEMBERED_GENERATIONS:]
                examples, rng = Examples.join(memory[stage]), np.random.default_rng([seed, generation, stage])
                widths = [examples.features.shape[1], *_HIDDEN_WIDTHS[stage], examples.targets.shape[1]]
                steps = _FEWEST_STEPS + _EPOCHS * len(examples.features) // 512
                start = networks[stage].layers if stage in networks else random_layers(widths, rng)
                names = tuple(feature.name for feature in list_features(stage))
                networks[stage] = Network(names, fit(start, examples, steps, rng))
            model = Model(method, recipe.cell, networks)
    return model


def _draw_examples(
    model: Model,
    recipe: Recipe,
    frames: Sequence[FrameFiles],
    real_share: float,
    stages: Sequence[Stage],
    key: tuple[int, int],
    index: int,
) -> list[tuple[Stage, Examples]]:
    rng = np.random.default_rng([*key, index, 0])
    real_so_far = int((index + 1) * real_share)
    if frames and real_so_far > int(index * real_share):
        real = real_sample(frames[int(rng.integers(len(frames)))])
        views = [vary(real, rng, plants=recipe.plants) for _ in range(2)]
    else:
        scene = recipe.render(int(rng.integers(_FIRST_SCENE, 2**31)))
        rendered = rendered_sample(scene, edges_follow_depth=not recipe.plants)
        views = [sometimes_masked(rendered, rng), vary(rendered, rng, plants=recipe.plants)]
    return [item for sample in views for item in collect(model, sample, stages, rng).items()]
