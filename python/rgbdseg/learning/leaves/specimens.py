"""Labelled pictures of plants, in the one form from which training patches are made."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.geometry.frame import Frame
from rgbdseg.methods.leaves.channels import to_relief

IGNORED, STEM = -1, -2  # a stem is background, but goes along when its plant is cut out
_LARGEST_LEAF = 60  # in pixels; patches seldom show larger ones, so more would only fill memory


@dataclass(frozen=True)
class Specimen:
    """A picture with its leaves.

    Attributes:
        ids: 0 is background and leaves count from 1; or `IGNORED` or `STEM`.
        relief: as for `network_input`.
        leaf_size: the square root of the area of a typical pixel's leaf; 0 without leaves.
        foliage: (n, 2): the x and y of some of the leaves' pixels.
    """

    color: Bytes
    ids: Labels
    relief: Floats | None
    leaf_size: float
    foliage: Floats

    @classmethod
    def of(cls, color: Bytes, ids: Labels, relief: Floats | None = None) -> Specimen:
        areas = np.bincount(ids[ids > 0])
        size = float(np.exp(np.average(np.log(areas + 1) / 2, weights=areas))) if areas.size else 0.0
        zoom = min(_LARGEST_LEAF / size if size else 640 / max(ids.shape), 1)
        if zoom < 1:
            shape = max(round(ids.shape[1] * zoom), 1), max(round(ids.shape[0] * zoom), 1)
            color = np.asarray(cv2.resize(color, shape, interpolation=cv2.INTER_AREA), np.uint8)
            ids = np.asarray(cv2.resize(ids, shape, interpolation=cv2.INTER_NEAREST_EXACT), np.int32)
            if relief is not None:
                relief = cv2.resize(relief, shape, interpolation=cv2.INTER_NEAREST_EXACT) * np.float32(zoom)
        pixels = np.argwhere(ids > 0)[:, ::-1]
        foliage = pixels[:: len(pixels) // 200 + 1].astype(np.float32)
        return cls(color, ids.astype(np.int16), relief, size * zoom, foliage)


def real_specimen(frame: Frame, truth: Labels, void: Mask) -> Specimen:
    ids = np.searchsorted(np.union1d(truth, 0), truth).astype(np.int32)
    ids[void] = IGNORED
    return Specimen.of(frame.color, ids, _relief(frame))


def rendered_specimen(scene: synthetic.Scene) -> Specimen:
    """Stems are told from the other background by being thin."""
    ids = scene.truth.copy()
    for surface in np.unique(scene.surfaces[ids == 0][::7]):
        own = (scene.surfaces == surface).view(np.uint8)
        if cv2.countNonZero(own) < 0.03 * own.size and not cv2.erode(own, np.ones((15, 15))).any():
            ids[own.view(bool)] = STEM
    return Specimen.of(scene.frame.color, ids, _relief(scene.frame))


def _relief(frame: Frame) -> Floats | None:
    return None if frame.depth is None else to_relief(frame.depth, frame.camera_or_typical().fx)
