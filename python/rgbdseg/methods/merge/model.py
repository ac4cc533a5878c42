"""The learned part of the merge method."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Floats
from rgbdseg._base.caching import cached_property
from rgbdseg._base.checks import check_choice
from rgbdseg.methods.merge import version_1
from rgbdseg.methods.merge.features import Stage
from rgbdseg.methods.model_files import KINDS, Arrays, StoredModel

_MOST_ROUNDS = 100

Layers = tuple[tuple[Floats, Floats], ...]  # the weights (outputs, inputs) and biases of each


class Network(NamedTuple):
    """Dense layers, and the name of the feature that each input of the first one reads."""

    features: tuple[str, ...] = ()
    layers: Layers = ()


class Schedule(NamedTuple):
    """The logit that a merge needs in each round.

    Sure merges come first, so that doubtful ones are judged between larger regions, of which more is known.
    """

    early: tuple[float, ...] = (3.5, 3, 2.5)  # before the support is known
    growing: tuple[float, ...] = (2.5, 2, 2, 1.5)
    joining: tuple[float, ...] = (2.5, 1.5, 1, 0.5, 0, 0, 0)  # once each region has an objectness


@dataclass(frozen=True, eq=False, repr=False)
class Model(StoredModel):
    """The networks, and what they were trained with.

    Attributes:
        kind: "objects" or "leaves". None if that is not known, and then either method accepts the model.
        cell: the side of a macropixel, in grid pixels.
        networks: a stage without one gives logits of 0.
        second_look: whether the support and the verdicts are judged again once the objects are known.
        guided: whether it takes hints from the leaf network. It then looks for no support.
    """

    kind: str | None
    cell: int
    networks: Mapping[Stage, Network]
    schedule: Schedule = field(default_factory=Schedule)
    second_look: bool = True
    guided: bool = False

    def __post_init__(self) -> None:
        if self.kind is not None:
            check_choice("kind", self.kind, KINDS)
        if any(len(rounds) > _MOST_ROUNDS or not np.isfinite(rounds).all() for rounds in self.schedule):
            raise ValueError(f"each part of the schedule must be at most {_MOST_ROUNDS} finite logits")
        _ = self.compiled  # the engine checks the rest

    @cached_property
    def compiled(self) -> _core.MergeModel:
        networks = [self.networks.get(stage, Network()) for stage in Stage]
        return _core.MergeModel(self.cell, self.schedule, self.second_look, self.guided, networks)

    def __reduce__(self) -> tuple[type[Model], tuple[object, ...]]:
        return Model, tuple(getattr(self, each.name) for each in fields(self))  # `compiled` has no pickle

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        values: dict[str, Any] = {"kind": self.kind or "", "cell": self.cell}
        values["second_look"] = self.second_look
        for part, rounds in self.schedule._asdict().items():
            values[f"schedule_{part}"] = np.array(rounds, np.float64)
        for stage, network in self.networks.items():
            values[_key(stage, "features")] = network.features
            for index, layer in enumerate(network.layers):
                values[_key(stage, index)] = np.column_stack(layer)
        return {name: np.asarray(value) for name, value in values.items()}

    @staticmethod
    def from_arrays(arrays: Arrays, *, guided: bool = False) -> Model:
        if arrays["version"] == 1:
            arrays = version_1.upgraded(arrays)
        return Model(
            arrays["kind"].item() or None,
            int(arrays["cell"]),
            {stage: _network(arrays, stage) for stage in Stage if not (guided and stage == Stage.SUPPORT)},
            Schedule(*(tuple(arrays[f"schedule_{part}"].tolist()) for part in Schedule._fields)),
            bool(arrays["second_look"]),
            guided,
        )


def _key(stage: Stage, part: int | str) -> str:
    return f"{stage.name.lower()}_{part}"


def _network(arrays: Arrays, stage: Stage) -> Network:
    layers = [arrays[_key(stage, 0)]]
    while _key(stage, len(layers)) in arrays:
        layers.append(arrays[_key(stage, len(layers))])
    if not all(np.isfinite(layer).all() for layer in layers):
        raise ValueError("some of its weights are not finite")
    features = tuple(map(str, arrays[_key(stage, "features")]))
    return Network(features, tuple((layer[:, :-1], layer[:, -1]) for layer in layers))
