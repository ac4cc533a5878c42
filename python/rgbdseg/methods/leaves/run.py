"""Finding leaves: the network looks at the foliage, and the engine draws the leaves with its hints."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats, Labels
from rgbdseg.geometry.planes import Plane
from rgbdseg.methods.base import Job, Judgement, Partition
from rgbdseg.methods.leaves import channels
from rgbdseg.methods.leaves.amending import BACKGROUND, amend
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.methods.leaves.scale import Crop, focus
from rgbdseg.methods.merge.run import merge_regions
from rgbdseg.methods.verdicts import without_gaps

_MOST_PIXELS = 3_000_000  # for the network, which needs about 130 bytes for each
_GRID_ZOOM = 1.15  # the engine's grid over the network's input; young leaves need several macropixels
_COARSENESS = 0.65  # the stride is a whole number, and the next one up costs a quarter as much
# A doubtful leaf is more often a speck of something else, unless it is surely foliage.
_LEAST_CONFIDENCE, _SURE_FOLIAGE = 0.45, 0.8


class CloseUp(NamedTuple):
    """The part of a frame that holds foliage, enlarged if its leaves are small, and the network's answers."""

    crop: Crop
    job: Job
    answers: Floats
    working_pixels: int


def find_leaves(
    model: LeafModel, job: Job, granularity: float, working_pixels: int, support: Plane | None
) -> Partition:
    labels, confidence = job.mask.astype(np.int32), np.array([0, 1], np.float32)
    if view := close_up(model.network, job, working_pixels):
        found = merge_regions(model.engine, view.job, granularity, view.working_pixels, view.answers)
        inner, confidence = _leaves_of(found, view.crop)
        inner, confidence = amend(
            inner, confidence, job.color[view.crop.slices], view.answers[channels.FOLIAGE]
        )
        labels[view.crop.slices] *= inner
    is_leaf = np.arange(confidence.size) > BACKGROUND
    return Partition(*without_gaps(labels, Judgement(is_leaf.astype(np.float32), confidence, support)))


def close_up(network: LeafNetwork, job: Job, working_pixels: int) -> CloseUp | None:
    """None if there is no foliage."""

    def look(crop: Crop, size: tuple[int, int]) -> Floats:
        part = _part(job, crop, size)
        planes = channels.network_input(part.color, channels.to_relief(part.depth, part.intrinsics[0]))
        return network.run(planes, job.threads)

    crop, answers = focus(
        look, job.color.shape[:2], min(working_pixels * channels.CELL**2 * job.growth, _MOST_PIXELS)
    )
    if not (answers[channels.FOLIAGE] > 0).any():
        return None
    grid_pixels = round(answers[0].size * (channels.CELL * _GRID_ZOOM) ** 2)
    zoom = max((grid_pixels / (crop.width * crop.height)) ** 0.5, 1)
    return CloseUp(
        crop,
        _part(job, crop, (round(crop.width * zoom), round(crop.height * zoom))),
        answers,
        round(_COARSENESS * grid_pixels),
    )


def _part(job: Job, crop: Crop, size: tuple[int, int]) -> Job:
    """The crop as a job of its own, of this (width, height)."""
    (fx, fy, cx, cy), across, down = job.intrinsics, size[0] / crop.width, size[1] / crop.height
    intrinsics = (
        fx * across,
        fy * down,
        (cx - crop.left + 0.5) * across - 0.5,
        (cy - crop.top + 0.5) * down - 0.5,
    )
    color, depth, mask = job.color[crop.slices], job.depth[crop.slices], job.mask[crop.slices]
    if size != (crop.width, crop.height):
        depth = np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)
        # What the mask leaves out is blank already, and is taken out of the labels in the end.
        color, mask = _resized(color, size), np.ones(size[::-1], bool)
    return replace(job, color=color, depth=depth, mask=mask, intrinsics=intrinsics)


def _resized(color: Bytes, size: tuple[int, int]) -> Bytes:
    """Halving first is as good as averaging areas, and much faster."""
    while min(color.shape[1] / size[0], color.shape[0] / size[1]) > 1.6:
        color = np.asarray(cv2.resize(color, (color.shape[1] // 2, color.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(color, size), np.uint8)


def _leaves_of(found: Partition, crop: Crop) -> tuple[Labels, Floats]:
    """The crop's labels, in which all background is one segment, and the confidence of each from 0."""
    assert found.judgement is not None
    labels, objectness, confidence = found.labels, found.judgement.objectness, found.judgement.confidence
    is_leaf = (objectness > 0.5) & ((confidence > _LEAST_CONFIDENCE) | (objectness > _SURE_FOLIAGE))
    if labels.shape != (crop.height, crop.width):
        labels = np.asarray(
            cv2.resize(labels, (crop.width, crop.height), interpolation=cv2.INTER_NEAREST_EXACT), np.int32
        )
    table = np.where(is_leaf, np.cumsum(is_leaf) + BACKGROUND, BACKGROUND).astype(np.int32)
    areas = np.bincount(labels[::4, ::4].ravel(), minlength=is_leaf.size) * ~is_leaf
    background = (areas @ (1 - objectness) + 1) / (areas.sum() + 1)
    return _core.relabel(labels, table), np.array([0, background, *confidence[is_leaf]], np.float32)
