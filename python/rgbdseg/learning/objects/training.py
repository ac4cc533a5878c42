"""The training loop. Each generation learns from the decisions that the last one's model faced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.progress import progress_bar
from rgbdseg._base.threads import available_cores
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.objects.augment import sometimes_masked, vary
from rgbdseg.learning.objects.examples import Examples, collect
from rgbdseg.learning.objects.fitting import fit, random_layers
from rgbdseg.learning.objects.samples import real_sample, rendered_sample
from rgbdseg.methods.merge.features import Stage, list_features
from rgbdseg.methods.merge.model import Layers, Model, Network
from rgbdseg.synthetic.chance import pick

_CELL = 5
# The first stages judge thousands of examples a frame and must be narrow. The later ones judge few.
_HIDDEN_WIDTHS = {
    Stage.SEED: [24],
    Stage.GROW: [40, 16],
    Stage.SUPPORT: [64, 32],
    Stage.THING: [48, 24],
    Stage.JOIN: [80, 32],
    Stage.VERDICT: [96, 48],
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
    (1.0, range(Stage.SUPPORT, len(Stage))),
)
_REMEMBERED_GENERATIONS = 3
_LATER_GENERATIONS = 3  # those that a trained model goes through
_FIRST_RATE, _LATER_RATE = 6e-3, 3e-3
_FULL_RATE_SCENES = 600  # a shorter run could not recover from a high rate
_COLOR_EDGE_SHARE = 0.2
_FIRST_SCENE = 1_000_000  # lower seeds are left for testing


def train_engine(
    sets: Sequence[Sequence[FrameFiles]],
    start: Model | None,
    scenes: int,
    real_share: float,
    seed: int,
    progress: bool,
) -> Model:
    for group in sets:  # a bad file should not wait until the last generation
        for files in group:
            real_sample(files)
    model = replace(start, kind="objects", second_look=True) if start else Model("objects", _CELL, {})
    generations = _GENERATIONS[-_LATER_GENERATIONS:] if start else _GENERATIONS
    rate = _LATER_RATE * min(scenes / _FULL_RATE_SCENES, 1) if start else _FIRST_RATE
    memory: dict[Stage, list[Examples]] = defaultdict(list)
    counts = [max(10, round(share * scenes)) for share, _ in generations]
    with progress_bar(sum(counts), "frame", shown=progress) as bar:
        for generation, (_, numbers) in enumerate(generations):
            stages = [Stage(number) for number in numbers]
            draw = partial(_draw_examples, model, sets, real_share, stages, (seed, generation))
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
                names = tuple(feature.name for feature in list_features(stage))
                widths = [len(names), *_HIDDEN_WIDTHS[stage], examples.targets.shape[1]]
                layers = _reading(networks[stage], names) if stage in networks else random_layers(widths, rng)
                networks[stage] = Network(names, fit(layers, examples, rate, rng))
            model = replace(model, networks=networks)
    return model


def _reading(network: Network, names: Sequence[str]) -> Layers:
    """The same function of all the features, with no weight yet on those that the network did not read."""
    (weights, biases), *others = network.layers
    widened = np.zeros((len(biases), len(names)), np.float32)
    widened[:, [names.index(name) for name in network.features]] = weights
    return ((widened, biases), *others)


def _draw_examples(
    model: Model,
    sets: Sequence[Sequence[FrameFiles]],
    real_share: float,
    stages: Sequence[Stage],
    key: tuple[int, int],
    index: int,
) -> list[tuple[Stage, Examples]]:
    rng = np.random.default_rng([*key, index, 0])
    if sets and int((index + 1) * real_share) > int(index * real_share):
        group = sets[pick(rng, dict(enumerate(len(group) ** 0.5 for group in sets)))]  # breadth counts more
        sample = real_sample(group[int(rng.integers(len(group)))])
        views = [vary(sample, rng) for _ in range(2)]
    else:
        scene = synthetic.varied_table(int(rng.integers(_FIRST_SCENE, 2**31)))
        sample = rendered_sample(scene, edges_follow_color=rng.random() < _COLOR_EDGE_SHARE)
        views = [sample, vary(sample, rng)]
    return [
        item for view in views for item in collect(model, sometimes_masked(view, rng), stages, rng).items()
    ]
