"""Teaching objects: the engine sees the frames in many variations, among some rendered scenes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane
from rgbdseg.learning.engine.augment import vary
from rgbdseg.learning.engine.samples import Sample, heights, labelled_sample
from rgbdseg.learning.engine.training import Plan, follow_plan
from rgbdseg.learning.objects import rendered_table, taken_up
from rgbdseg.learning.sources import any_of
from rgbdseg.learning.teaching.checked_frames import CheckedFrame
from rgbdseg.learning.teaching.learner import Tick
from rgbdseg.methods.merge.features import Stage
from rgbdseg.methods.merge.model import Model
from rgbdseg.synthetic.chance import Array, Rng

_GENERATIONS, _RATE = 3, 1e-3
_STAGES = range(Stage.GROW, len(Stage))
_RENDERED_SHARE = 0.3  # without them, the model forgets the kinds of scene that the frames lack
_SCENES_PER_RENDERING = 10
_MOST_PIXELS = 640 * 480  # the engine's grid has a quarter as many, and varying more is slow
_LEAST_HEIGHT = 0.005  # metres, of the objects over a support that is believed


class ObjectLearner:
    def __init__(self, start: Model, checked_frames: Sequence[CheckedFrame], scenes: int, seed: int) -> None:
        self._start, self._seed = taken_up(start), seed
        self._samples = [_sample(checked) for checked in checked_frames]
        rng = np.random.default_rng(seed)
        self._rendered = [rendered_table(rng) for _ in range(scenes // _SCENES_PER_RENDERING)]

    def ticks(self, scenes: int) -> int:
        return _plan(scenes).draws

    def learn(self, chosen: Sequence[int], scenes: int, tick: Tick) -> Model:
        samples = [self._samples[number] for number in chosen]

        def draw(_index: int, rng: Rng) -> list[Sample]:
            return [vary(any_of(self._rendered if rng.random() < _RENDERED_SHARE else samples, rng), rng)]

        return follow_plan(self._start, draw, _plan(scenes), self._seed, tick)


def _plan(scenes: int) -> Plan:
    draws = scenes // 2 + 1
    return Plan([(draws, _STAGES)] * _GENERATIONS, _RATE, fewest_steps=min(10 + draws, 100))


def _sample(checked: CheckedFrame) -> Sample:
    """The background keeps its pieces and its support, or it would be taught to merge into one."""
    result, void = checked.read()
    frame, (height, width) = result.frame, result.frame.shape
    zoom = min((_MOST_PIXELS / (height * width)) ** 0.5, 1)
    size = round(width * zoom), round(height * zoom)

    def shrunk(image: Array, how: int = cv2.INTER_NEAREST_EXACT) -> Array:
        return cv2.resize(image, size, interpolation=how)

    depth = None if frame.depth is None else shrunk(frame.depth)
    camera = frame.camera_or_typical().resized((width, height), size)
    frame = Frame(shrunk(frame.color, cv2.INTER_AREA), depth, camera, depth_scale=1)
    labels, objects = shrunk(result.labels), shrunk(result.objects)
    support = result.support if _stand_on(objects, result.support, frame) else None
    pieces = np.searchsorted(np.unique(labels[objects == 0]), labels).astype(np.int32)
    sample = labelled_sample(frame, objects, shrunk(void.view(np.uint8)) > 0, support, pieces)
    return replace(sample, mask=None if labels.all() else labels > 0)


def _stand_on(objects: Labels, support: Plane | None, frame: Frame) -> bool:
    """No correction changes the support, so it may be as wrong as the objects were."""
    if support is None or frame.depth is None:
        return False
    measured = heights(support, frame, frame.depth)[(objects > 0) & (frame.depth > 0)]
    return bool(measured.size and np.median(measured) > _LEAST_HEIGHT)
