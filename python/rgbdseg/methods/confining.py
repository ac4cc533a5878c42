"""Holding any method's result to what a workspace says."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Floats, Indices, Labels, Mask
from rgbdseg.geometry.changes import Changes
from rgbdseg.geometry.empty_views import grid_step
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.placement import Placement
from rgbdseg.geometry.planes import Plane
from rgbdseg.methods.base import Judgement

_LEAST_NEW, _MOST_STILL = 0.25, 0.1  # shares of a segment
_LEAST_SEEN = 0.3  # the share of a segment that the empty views must know, to overrule the method
_LEAST_PATCH, _SMEAR = 30, 9  # pixels of the grid: an area, and the side of a square
_UNSURE_WEIGHT = 0.1
_PATCH_CONFIDENCE = 0.5
_BENEATH = 0.015  # a share of the depth


def confine(
    labels: Labels, judgement: Judgement, frame: Frame, placement: Placement, *, adds_objects: bool
) -> tuple[Labels, Judgement]:
    """With `adds_objects`, whatever was not in the empty cell is an object, even if the method missed it."""
    before = labels
    if placement.changes is not None:
        labels, judgement = _without_the_cell(labels, judgement, placement.changes, adds_objects)
    elif placement.support is not None:
        judgement = _as_background(judgement, _beneath(labels, judgement, frame, placement.support))
    if placement.beyond_box is not None:
        labels, judgement = _within_box(labels, judgement, placement.beyond_box)
    judgement = replace(judgement, support=placement.support or judgement.support)
    return (labels, judgement) if labels is before else without_gaps(labels, judgement)


def without_gaps(labels: Labels, judgement: Judgement) -> tuple[Labels, Judgement]:
    """Drops the ids that have no pixel."""
    flat, kept = labels.ravel(), np.zeros(judgement.objectness.size, bool)
    kept[[0, flat[0]]] = kept[flat[1:][flat[1:] != flat[:-1]]] = True
    judgement = replace(
        judgement, objectness=judgement.objectness[kept], confidence=judgement.confidence[kept]
    )
    return labels if kept.all() else _core.relabel(labels, np.cumsum(kept, dtype=np.int32) - 1), judgement


def _without_the_cell(
    labels: Labels, judgement: Judgement, changes: Changes, adds_objects: bool
) -> tuple[Labels, Judgement]:
    step = grid_step((labels.shape[0], labels.shape[1]))
    grid, was_object = np.ascontiguousarray(labels[::step, ::step]), judgement.objectness > 0.5
    # One count gives each segment's pixels of every kind.
    new, same, shaded, still = (
        mask.view(np.uint8) for mask in (changes.new, changes.same, changes.shaded, _opened(changes.same, 7))
    )
    kinds = grid * 5 + (new + 2 * same + 3 * shaded + 2 * still)
    counts = np.bincount(kinds.ravel(), minlength=5 * was_object.size).reshape(-1, 5)
    area, seen = counts.sum(axis=1), counts[:, 1:].sum(axis=1)
    is_new = (counts[:, 1] > _LEAST_NEW * seen) & (counts[:, 4] <= _MOST_STILL * seen)
    stays = was_object & (is_new | ((seen < _LEAST_SEEN * area) & (counts[:, 2] <= counts[:, 1])))

    judged = _as_background(judgement, was_object & ~stays)
    open_to_patches = ~stays & (was_object | adds_objects)
    open_to_patches[0] = False
    roles = _core.relabel(grid, open_to_patches.astype(np.int32) - stays)
    # Depth is smeared around an object, so what is new right beside one is no evidence of another.
    beside = cv2.dilate((roles < 0).view(np.uint8), np.ones((_SMEAR, _SMEAR), np.uint8))
    pixels = np.flatnonzero(_opened(changes.new & (roles > 0), 3))
    evidence = np.where(changes.sure.take(pixels), 1, _UNSURE_WEIGHT) * (beside.take(pixels) == 0)
    labels, added = _with_patches(labels, grid, pixels, evidence, was_object)
    return labels, _with_more(judged, added, objectness=1, confidence=_PATCH_CONFIDENCE)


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


def _beneath(labels: Labels, judgement: Judgement, frame: Frame, support: Plane) -> Mask:
    """The objects that lie mostly under the support, as on the floor beside a table."""
    step = 2 * grid_step(frame.shape)
    grid, depth = labels[::step, ::step], frame.depth_or_missing()[::step, ::step]
    rows, columns = np.nonzero((judgement.objectness > 0.5).take(grid) & (depth > 0))
    points = frame.camera_or_typical().unproject(step * columns, step * rows, depth[rows, columns])
    is_under = points @ support[:3] + support[3] < -_BENEATH * points[:, 2]
    return np.bincount(grid[rows, columns], is_under - 0.5, judgement.objectness.size) > 0


def _within_box(labels: Labels, judgement: Judgement, beyond: Floats) -> tuple[Labels, Judgement]:
    """An object that lies mostly outside is background. Of the others, the parts outside are."""
    is_object = judgement.objectness > 0.5
    pixels = np.flatnonzero(_core.relabel(labels, is_object.astype(np.int32)) > 0)
    ids, beyond = labels.take(pixels), beyond.take(pixels)
    inside, outside = (np.bincount(ids[side], minlength=is_object.size) for side in (beyond <= 0, beyond > 0))
    stays = inside > outside
    judgement = _as_background(judgement, is_object & ~stays)
    if outside[stays].any():
        labels = labels.copy()
        labels.ravel()[pixels[(beyond > 0) & stays[ids]]] = is_object.size
        judgement = _with_more(judgement, 1, objectness=0, confidence=1)
    return labels, judgement


def _as_background(judgement: Judgement, chosen: Mask) -> Judgement:
    objectness, confidence = judgement.objectness.copy(), judgement.confidence.copy()
    objectness[chosen], confidence[chosen] = 0, 1
    return replace(judgement, objectness=objectness, confidence=confidence)


def _with_more(judgement: Judgement, count: int, *, objectness: float, confidence: float) -> Judgement:
    return replace(
        judgement,
        objectness=np.append(judgement.objectness, np.full(count, objectness, np.float32)),
        confidence=np.append(judgement.confidence, np.full(count, confidence, np.float32)),
    )
