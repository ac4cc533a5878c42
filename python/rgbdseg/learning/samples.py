"""Labelled frames, rendered or real, in the one form that training reads."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.arrays import Labels, Mask
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import FrameFiles

UNSCORED = 0


@dataclass(frozen=True)
class Sample:
    """A frame and the truth about it.

    Attributes:
        ids: 0 is unscored, 1..`objects` are the objects, and higher ids are pieces of background.
        edge_ids: the same, for learning where edges lie.
        on_support: which pixels show the main support, if that is known.
        mask: where to segment, if not everywhere.
    """

    frame: Frame
    ids: Labels
    edge_ids: Labels
    objects: int
    on_support: Mask | None = None
    mask: Mask | None = None


def real_sample(files: FrameFiles) -> Sample:
    truth, void = files.read_truth()
    present = np.union1d(truth, 0)
    ids = np.searchsorted(present, truth).astype(np.int32)
    ids[truth == 0] = present.size
    ids[void] = UNSCORED
    return Sample(files.read(), ids, ids, present.size - 1)


def rendered_sample(scene: synthetic.Scene, *, edges_follow_depth: bool) -> Sample:
    """Sensors shift edges by a few pixels. A mask that is to cut out an object's points must follow the
    shifted edge, so with `edges_follow_depth` the pixels in dispute teach nothing about edges."""
    frame, ids = scene.frame, scene.surfaces.astype(np.int32)
    edge_ids = ids
    if edges_follow_depth and frame.depth is not None:
        edge_ids = ids * ~(np.abs(frame.depth - scene.clean_depth) > 0.02 * scene.clean_depth)
    height, width = frame.shape
    camera = frame.camera_or_typical()
    a, b, c, d = scene.support
    x, y, _ = np.moveaxis(
        camera.unproject(np.arange(max(frame.shape)), np.arange(max(frame.shape)), 1), -1, 0
    )
    heights = (a * x[:width] + (b * y[:height, None] + c)) * scene.clean_depth + d
    return Sample(frame, ids, edge_ids, len(scene.objects), (np.abs(heights) < 0.003) & (scene.truth == 0))
