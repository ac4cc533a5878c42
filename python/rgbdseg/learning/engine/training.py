"""The training loop. Each generation learns from the decisions that the last one's model faced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rgbdseg._base.progress import progress_bar
from rgbdseg._base.threads import available_cores
from rgbdseg.learning.engine.examples import Examples, collect
from rgbdseg.learning.engine.fitting import fit, random_layers
from rgbdseg.learning.engine.samples import Sample
from rgbdseg.methods.merge.features import Stage, list_features
from rgbdseg.methods.merge.model import Layers, Model, Network
from rgbdseg.synthetic.chance import Rng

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


Draw = Callable[[int, Rng], list[Sample]]  # the samples with this number in a generation


class Plan(NamedTuple):
    """For each generation, the number of draws and the stages that it trains; and how each is fitted."""

    generations: Sequence[tuple[int, Iterable[int]]]
    rate: float
    fewest_steps: int = 300

    @property
    def draws(self) -> int:
        return sum(count for count, _ in self.generations)


def train_engine(model: Model, draw_samples: Draw, scenes: int, seed: int, progress: bool) -> Model:
    """Goes on from the model's networks, if it has any."""
    generations = _GENERATIONS[-_LATER_GENERATIONS:] if model.networks else _GENERATIONS
    rate = _LATER_RATE * min(scenes / _FULL_RATE_SCENES, 1) if model.networks else _FIRST_RATE
    plan = Plan([(max(10, round(share * scenes)), stages) for share, stages in generations], rate)
    with progress_bar(plan.draws, "frame", shown=progress) as bar:
        return follow_plan(model, draw_samples, plan, seed, bar.update)


def follow_plan(model: Model, draw_samples: Draw, plan: Plan, seed: int, tick: Callable[[], object]) -> Model:
    """`tick` is called after each draw."""
    memory: dict[Stage, list[Examples]] = defaultdict(list)
    for generation, (count, numbers) in enumerate(plan.generations):
        stages = [Stage(number) for number in numbers]
        draw = partial(_draw_examples, model, draw_samples, stages, (seed, generation))
        found = defaultdict(list)
        with ThreadPoolExecutor(available_cores()) as pool:
            for examples_by_stage in pool.map(draw, range(count)):
                tick()
                for stage, examples in examples_by_stage:
                    found[stage].append(examples)
        networks = dict(model.networks)
        for stage in sorted(found):
            memory[stage] = [*memory[stage], Examples.join(found.pop(stage))][-_REMEMBERED_GENERATIONS:]
            examples, rng = Examples.join(memory[stage]), np.random.default_rng([seed, generation, stage])
            names = tuple(feature.name for feature in list_features(stage, guided=model.guided))
            widths = [len(names), *_HIDDEN_WIDTHS[stage], examples.targets.shape[1]]
            layers = _reading(networks[stage], names) if stage in networks else random_layers(widths, rng)
            networks[stage] = Network(names, fit(layers, examples, plan.rate, plan.fewest_steps, rng))
        model = replace(model, networks=networks)
    return model


def _reading(network: Network, names: Sequence[str]) -> Layers:
    """The same function of all the features, with no weight yet on those that the network did not read."""
    (weights, biases), *others = network.layers
    widened = np.zeros((len(biases), len(names)), np.float32)
    widened[:, [names.index(name) for name in network.features]] = weights
    return ((widened, biases), *others)


def _draw_examples(
    model: Model, draw_samples: Draw, stages: Sequence[Stage], key: tuple[int, int], index: int
) -> list[tuple[Stage, Examples]]:
    rng = np.random.default_rng([*key, index, 0])
    return [
        item for sample in draw_samples(index, rng) for item in collect(model, sample, stages, rng).items()
    ]
