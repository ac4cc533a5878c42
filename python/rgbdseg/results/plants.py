"""The plants of a result."""

from __future__ import annotations

import numpy as np

from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg.methods.plants import group_into_plants

LARGEST_PLANT_ID = 2**24


def check_has_plants(of_leaves: bool) -> None:
    if not of_leaves:
        raise ValueError('only leaves are grouped into plants: segment with method="leaves"')


def plants_of_leaves(labels: Labels, is_object: Mask, confidence: Floats, given: Labels | None) -> Labels:
    """The plant of each id. A leaf without a given plant takes that of most leaves of its group."""
    plants = np.zeros(is_object.size, np.int32)
    if given is not None:
        plants[: given.size] = given[: plants.size]
        plants *= is_object
    if plants[is_object].all():
        return plants
    groups = group_into_plants(labels, is_object, confidence)
    if not plants.any():
        return groups
    for group in np.unique(groups[is_object & (plants == 0)]):
        members = is_object & (groups == group)
        known, counts = np.unique(plants[members & (plants > 0)], return_counts=True)
        plants[members & (plants == 0)] = known[counts.argmax()] if known.size else plants.max() + 1
    return plants
