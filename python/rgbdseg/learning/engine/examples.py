"""Runs a model on a sample, and pairs the features of each decision with its target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Floats, Labels
from rgbdseg.learning.engine.samples import UNSCORED, Sample
from rgbdseg.methods.merge.features import Stage
from rgbdseg.methods.merge.model import Model
from rgbdseg.pipeline import prepare
from rgbdseg.synthetic.chance import Rng

_KEPT_PER_FRAME = {Stage.SEED: 250, Stage.GROW: 450, Stage.JOIN: 300, Stage.PIXEL: 400}
_KEPT_OTHERWISE = 120
_BETWEEN_BACKGROUNDS = 0.25  # the weight of a pair in which neither is an object
_LEAST_PURITY = 0.7
# On sets that were left out, objects came in pieces more often than they merged, so a split costs more.
_LENIENCE = 1.6
_REFINEMENT = 0.67  # scraps and edges are mended after the verdict, which cuts the error by about a third


@dataclass(frozen=True)
class Examples:
    """Rows of all a stage's features. Targets (probabilities) and weights have a column for each output."""

    features: Floats
    targets: Floats
    weights: Floats

    @classmethod
    def join(cls, parts: Sequence[Examples]) -> Examples:
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))


def collect(model: Model, sample: Sample, stages: Collection[Stage], rng: Rng) -> dict[Stage, Examples]:
    job = prepare(sample.frame, mask=sample.mask)
    stride, macropixel_of, rounds = _core.merge_trace(
        job.color, job.depth, job.intrinsics, job.mask, model.compiled, sample.working_pixels, sample.answers
    )
    truth = _Truth(sample, stride, macropixel_of)
    found = defaultdict(list)
    for number, region_of, subjects, features, logits in rounds:
        stage = Stage(number)
        if stage in stages and (stage != Stage.SUPPORT or sample.on_support is not None):
            targets, weights = (np.column_stack(part) for part in truth.targets(stage, region_of, subjects))
            found[stage].append((features, targets, weights, logits))
    return {
        stage: _thinned(parts, _KEPT_PER_FRAME.get(stage, _KEPT_OTHERWISE), rng)
        for stage, parts in found.items()
    }


def _thinned(parts: list[tuple[Floats, Doubles, Doubles, Floats]], count: int, rng: Rng) -> Examples:
    """Nearly all examples are easy. Those are mostly dropped, and the few kept weigh more."""
    features, targets, weights, logits = (np.concatenate(column) for column in zip(*parts, strict=True))
    error = np.abs(targets[:, 0] - (1 + np.tanh(logits / 2)) / 2)
    interest = weights[:, 0] * (np.sqrt(error) + 0.08)
    chance = np.minimum(count * interest / (interest.sum() + 1e-12), 1)
    kept = rng.random(chance.size) < chance
    return Examples(
        features[kept].astype(np.float16),
        targets[kept].astype(np.float32),
        (weights[kept] / chance[kept, None]).astype(np.float32),
    )


class _Truth:
    """Knows how many pixels of each true id every macropixel holds."""

    def __init__(self, sample: Sample, stride: int, macropixel_of: Labels) -> None:
        self._sample = sample
        # Leaves are counted, so a small one matters nearly as much as a large one.
        self._lenience, self._exponent = (_LENIENCE, 0.75) if sample.answers is None else (1.0, 0.55)
        rows, columns = (
            np.minimum(np.arange(count) * stride + stride // 2, size - 1)
            for count, size in zip(macropixel_of.shape, sample.ids.shape, strict=True)
        )
        inside = macropixel_of >= 0
        macropixels, ids = macropixel_of[inside], sample.ids[rows][:, columns][inside]
        self._ids = max(int(sample.ids.max()), sample.objects) + 1
        table = np.bincount(macropixels * self._ids + ids)
        cells = np.flatnonzero(table)
        self._macropixel, self._id, self._pixels = cells // self._ids, cells % self._ids, table[cells]
        self._is_object = (np.arange(self._ids) != UNSCORED) & (np.arange(self._ids) <= sample.objects)
        self._true_areas = np.bincount(self._id, self._pixels, self._ids)
        # Scores are per frame, so a pixel matters more in a frame with little in it.
        self._weight = np.sqrt(15000 / (self._true_areas[self._is_object].sum() + 3000))
        if sample.on_support is not None:
            self._supporting = macropixels[sample.on_support[rows][:, columns][inside]]

    def targets(
        self, stage: Stage, region_of: Labels, subjects: Labels
    ) -> tuple[list[Doubles], list[Doubles]]:
        """The targets and weights of each output. Without `region_of`, the subjects are macropixels."""
        regions = region_of[self._macropixel] if region_of.size else self._macropixel
        count = int(regions.max()) + 1
        table = np.bincount(regions * self._ids + self._id, self._pixels, count * self._ids).reshape(
            count, -1
        )
        whole_areas = table.sum(axis=1)
        table[:, UNSCORED] = 0
        areas, major = table.sum(axis=1), table.argmax(axis=1)
        trusted = areas > 0.3 * whole_areas
        a, b, pixel = subjects.T
        if stage == Stage.PIXEL:
            own, rival, true = (
                np.where(self._is_object[ids], ids, -1)
                for ids in (major[a], major[b], self._sample.edge_ids.ravel()[pixel])
            )
            scored = (self._sample.edge_ids.ravel()[pixel] != UNSCORED) & trusted[a] & trusted[b]
            return [1.0 * (true == rival)], [self._weight * (scored & ((true == own) != (true == rival)))]
        if stage == Stage.SUPPORT:
            share = np.bincount(region_of[self._supporting], minlength=count)[a] / whole_areas[a]
            return [np.clip(2.5 * share - 1, 0, 1)], [np.ones(a.size)]
        cost = self._weight * trusted * np.minimum(areas, 3000) ** self._exponent
        largest = table.max(axis=1)
        if stage in (Stage.THING, Stage.VERDICT):
            targets, weights = [table[a] @ self._is_object / np.maximum(areas[a], 1)], [cost[a]]
            if stage == Stage.VERDICT:
                overlap = largest / np.maximum(areas + self._true_areas[major] - largest, 1)
                targets.append(overlap[a] ** _REFINEMENT)
                weights.append(0.4 * (cost * self._is_object[major])[a])
            return targets, weights

        a, b = np.where(areas[a] <= areas[b], (a, b), (b, a))
        shared = table[a, major[b]]
        table[np.arange(count), major] = 0
        elsewhere = np.where(major[a] == major[b], table.max(axis=1)[a], largest[a])
        matters = np.where(self._is_object[major[a]] | self._is_object[major[b]], 1, _BETWEEN_BACKGROUNDS)
        # Joining a region that is mixed already matters less, but enough that one slip starts no avalanche.
        purity = trusted * np.maximum(largest / np.maximum(areas, 1), _LEAST_PURITY)
        together = shared / np.maximum(shared + elsewhere, 1)
        lenience = np.where(self._is_object[major[a]] & self._is_object[major[b]], self._lenience, 1)
        mass = together * lenience + 1 - together
        return [together * lenience / mass], [cost[a] * matters * purity[b] * mass]
