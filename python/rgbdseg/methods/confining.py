"""Holding any method's result to what a workspace says."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg.geometry.empty_views import grid_step
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.placement import Placement
from rgbdseg.geometry.planes import Plane
from rgbdseg.methods.base import Judgement
from rgbdseg.methods.novelty import without_the_cell
from rgbdseg.methods.verdicts import BACKGROUND, extended, overruled, without_gaps

_BENEATH = 0.015  # a share of the depth


def confine(
    labels: Labels, judgement: Judgement, frame: Frame, placement: Placement, *, adds_objects: bool
) -> tuple[Labels, Judgement]:
    """With `adds_objects`, whatever was not in the empty cell is an object, even if the method missed it."""
    before = labels
    if placement.changes is not None:
        labels, judgement = without_the_cell(labels, judgement, placement.changes, adds_objects)
    elif placement.support is not None:
        judgement = overruled(judgement, _beneath(labels, judgement, frame, placement.support), BACKGROUND)
    if placement.beyond_box is not None:
        labels, judgement = _within_box(labels, judgement, placement.beyond_box)
    judgement = replace(judgement, support=placement.support or judgement.support)
    return (labels, judgement) if labels is before else without_gaps(labels, judgement)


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
    judgement = overruled(judgement, is_object & ~stays, BACKGROUND)
    if outside[stays].any():
        labels = labels.copy()
        labels.ravel()[pixels[(beyond > 0) & stays[ids]]] = is_object.size
        judgement = extended(judgement, 1, BACKGROUND)
    return labels, judgement
