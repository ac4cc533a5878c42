"""Objects as what the empty cell did not have."""

from __future__ import annotations

from itertools import product

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Labels, Mask
from rgbdseg.geometry.changes import Changes
from rgbdseg.geometry.empty_views import grid_step
from rgbdseg.methods.base import Judgement
from rgbdseg.methods.verdicts import BACKGROUND, Verdict, extended, overruled

_LEAST_NEW, _MOSTLY_NEW, _MOST_STILL = 0.25, 0.7, 0.1  # shares of a segment
_LEAST_SEEN = 0.4  # how much of a segment the empty views must know, over the rest, to overrule a method
_LEAST_PATCH, _SMEAR = 30, 9  # pixels of the grid: an area, and the side of a square
_UNSURE_WEIGHT = 0.1
_NEW_OBJECT = Verdict(objectness=1, confidence=0.5)


def without_the_cell(
    labels: Labels, judgement: Judgement, changes: Changes, adds_objects: bool
) -> tuple[Labels, Judgement]:
    """An object stays if it is new, and is cut down to its new part if it has spread onto the cell."""
    step = grid_step((labels.shape[0], labels.shape[1]))
    grid, was_object = np.ascontiguousarray(labels[::step, ::step]), judgement.objectness > 0.5
    counts = _count_changes(grid, changes, was_object.size)
    unseen, new, same, _, still = counts.T
    seen = counts.sum(axis=1) - unseen
    is_new = (new > _LEAST_NEW * seen) & (still <= _MOST_STILL * seen)
    stays = was_object & (is_new | ((seen <= _LEAST_SEEN * unseen) & (same + still <= new)))

    is_open = ~stays & (was_object | adds_objects)
    is_open[0] = False
    roles = _core.relabel(grid, is_open.astype(np.int32) - stays)
    # Depth is smeared around an object, so what is new right beside one is no evidence of another.
    beside = cv2.dilate((roles < 0).view(np.uint8), np.ones((_SMEAR, _SMEAR), np.uint8))
    pixels = np.flatnonzero(_opened(changes.new & (roles > 0), 3))
    evidence = np.where(changes.sure.take(pixels), 1, _UNSURE_WEIGHT) * (beside.take(pixels) == 0)
    owners = grid.take(pixels)
    missed = (new > _MOSTLY_NEW * (seen + unseen)) & (np.bincount(owners, evidence, new.size) >= _LEAST_PATCH)
    rest = ~missed[owners]
    labels, added = _with_patches(labels, grid, pixels[rest], evidence[rest], was_object)
    judgement = overruled(judgement, was_object & ~stays, BACKGROUND)
    return labels, extended(overruled(judgement, missed, _NEW_OBJECT), added, _NEW_OBJECT)


def _count_changes(grid: Labels, changes: Changes, ids: int) -> Indices:
    """For each id, its pixels that are unseen, new, the same, shaded, and well within what is the same."""
    masks = changes.new, changes.same, changes.shaded, _opened(changes.same, 7)
    new, same, shaded, still = (mask.view(np.uint8) for mask in masks)
    kinds = new + 2 * same + 3 * shaded + 2 * still
    return np.bincount(grid.ravel()[::3] * 5 + kinds.ravel()[::3], minlength=5 * ids).reshape(-1, 5)


def _with_patches(
    labels: Labels, grid: Labels, pixels: Indices, evidence: Doubles, was_object: Mask
) -> tuple[Labels, int]:
    """The new `pixels` of the grid as segments of their own, and how many those are.

    The pixels of one object stay together, while each patch in the background is a thing by itself.
    """
    if evidence.sum() < _LEAST_PATCH:
        return labels, 0
    new, step = np.zeros(grid.shape, np.uint8), grid_step((labels.shape[0], labels.shape[1]))
    new.ravel()[pixels] = 1
    count, patches = cv2.connectedComponents(new)
    owners, patch = grid.take(pixels).astype(np.intp), patches.take(pixels)
    keys = np.where(was_object[owners], count + owners, patch)
    is_large = np.bincount(keys, evidence) >= _LEAST_PATCH
    if not is_large.any():
        return labels, 0
    pixels, owners, keys = (values[is_large[keys]] for values in (pixels, owners, keys))
    ids, labels = was_object.size - 1 + np.cumsum(is_large)[keys], labels.copy()
    rows, columns = np.divmod(pixels, grid.shape[1])
    for down, across in product(range(step), repeat=2):
        y = np.minimum(rows * step + down, labels.shape[0] - 1)
        x = np.minimum(columns * step + across, labels.shape[1] - 1)
        labels[y, x] = np.where(labels[y, x] == owners, ids, labels[y, x])
    return labels, int(is_large.sum())


def _opened(mask: Mask, side: int) -> Mask:
    """Without its parts that are thinner than `side`."""
    kernel = np.ones((side, side), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, kernel)).view(bool)
