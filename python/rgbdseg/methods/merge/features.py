"""The stages of the merge method, and the named features that each gives its network."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from rgbdseg import _core


class Stage(IntEnum):
    """The decisions that a model makes, with one network each; mirrors `merge::Stage`."""

    SEED = 0
    GROW = 1
    SUPPORT = 2
    THING = 3
    JOIN = 4
    VERDICT = 5
    PIXEL = 6


class Feature(NamedTuple):
    """An input of a network: the quantity that `meaning` describes, times `scale`.

    Lengths are in grid pixels in the image, and in median depths in space. Heights are above the support.
    """

    name: str
    meaning: str
    scale: float


def list_features(stage: Stage, *, guided: bool = False) -> list[Feature]:
    """All that the engine computes for one stage, in the order of the columns of its training examples.

    With `guided`, it includes the hints that a model for leaves takes from its convolutional network.

    >>> list_features(Stage.GROW)[0]
    Feature(name='frame.has_depth', meaning='The frame: whether any pixel has depth', scale=1.0)
    """
    features = _core.merge_features(Stage(stage), guided)
    return [Feature(name, meaning, float(f"{scale:g}")) for name, meaning, scale in features]
