"""Grouping leaves into plants: by where they point or, if they are too small, by the foliage's shape."""

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg.methods.plants.heads import find_heads

LEAST_LEAF_AREA = 25  # in pixels, of the median leaf
# The network is this doubtful only of pieces that are no leaves, or of a few leaves of a strange kind.
_DOUBTFUL, _SEVERAL, _MANY, _SMALL_AREA = 0.65, 8, 48, 1000


def are_resolved(areas: Floats, confidence: Floats) -> bool:
    """Whether segments of these areas in pixels are leaves, rather than arbitrary pieces of foliage."""
    if not areas.any():
        return True
    area = np.median(areas)
    are_few = areas.size < (_SEVERAL if area < _SMALL_AREA else _MANY)
    return bool(area >= LEAST_LEAF_AREA and (are_few or np.average(confidence, weights=areas) >= _DOUBTFUL))


def group_into_plants(labels: Labels, is_leaf: Mask, confidence: Floats) -> Labels:
    """The plant of each id, and 0 for background. Plants count from 1, in the order of their first leaves."""
    ellipses = _core.leaf_ellipses(labels, is_leaf)
    if are_resolved(ellipses[:, 0], confidence[is_leaf]):
        groups = _core.group_rosettes(labels, is_leaf)
    else:
        x, y = np.rint(ellipses[:, 1:3].T).astype(int)
        groups = find_heads(is_leaf[labels])[y, x]
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    plants = np.zeros(is_leaf.size, np.int32)
    plants[is_leaf] = first.argsort().argsort()[group_of] + 1
    return plants
