"""Labelled frames, rendered or real, in the one form that training reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg._base.documents import find_numbers, parse_document
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import FrameFiles

UNSCORED = 0
SUPPORTS_FILE = "supports.json"


@dataclass(frozen=True)
class Sample:
    """A frame and the truth about it.

    Attributes:
        ids: 0 is unscored, 1..`objects` are the objects, and higher ids are pieces of background. The
            support is one of its own, or a bin's floor would be taught to merge with its walls.
        edge_ids: the same, for learning where edges lie.
        on_support: which pixels show the main support, if that is known.
        mask: where to segment, if not everywhere.
        answers: those of the leaf network, for a guided model.
    """

    frame: Frame
    ids: Labels
    edge_ids: Labels
    objects: int
    on_support: Mask | None = None
    mask: Mask | None = None
    answers: Floats | None = None
    working_pixels: int = 320 * 240


def real_sample(files: FrameFiles, support: Sequence[float] | None = None) -> Sample:
    return labelled_sample(files.read(), *files.read_truth(), support)


def labelled_sample(
    frame: Frame, truth: Labels, void: Mask, support: Sequence[float] | None, background: Labels | int = 0
) -> Sample:
    """`background` numbers the pieces of the background from 0, if they are known."""
    present = np.unique(truth[truth > 0])
    ids = np.where(truth > 0, np.searchsorted(present, truth), present.size + background).astype(np.int32) + 1
    on_support = None
    if support is not None and frame.depth is not None:
        on_support = (np.abs(heights(support, frame, frame.depth)) < 0.012 * frame.depth) & (truth == 0)
        ids[on_support] = ids.max() + 1
    ids[void] = UNSCORED
    return Sample(frame, ids, ids, present.size, on_support)


def rendered_sample(scene: synthetic.Scene, *, edges_follow_color: bool) -> Sample:
    """Sensors shift edges by a few pixels. An outline should follow the colour, but a mask that is to cut
    out an object's points should follow the depth. Without `edges_follow_color`, pixels in dispute teach
    nothing about edges."""
    on_support = (np.abs(heights(scene.support, scene.frame, scene.clean_depth)) < 0.003) & (scene.truth == 0)
    ids = scene.surfaces.astype(np.int32)
    ids[on_support] = ids.max() + 1
    edge_ids = ids
    if not edges_follow_color and scene.frame.depth is not None:
        edge_ids = ids * ~(np.abs(scene.frame.depth - scene.clean_depth) > 0.02 * scene.clean_depth)
    return Sample(scene.frame, ids, edge_ids, len(scene.objects), on_support)


def stated_supports(frames: Sequence[FrameFiles]) -> list[Sequence[float] | None]:
    """The plane that each frame of one set has in the set's file, if any."""
    path = frames[0].color.parent.parent / SUPPORTS_FILE
    try:
        planes = parse_document(path) if path.is_file() else None
        stated = [planes.get(files.name) if isinstance(planes, dict) else planes for files in frames]
        return [
            None if plane is None else find_numbers(f"the plane of {files.name}", plane, 4)
            for files, plane in zip(frames, stated, strict=True)
        ]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} must give each frame's name a plane or null: {error}") from None


def heights(plane: Sequence[float], frame: Frame, depth: Floats) -> Floats:
    (a, b, c, d), (fx, fy, cx, cy) = plane, frame.camera_or_typical().intrinsics
    rows, columns = (np.arange(side, dtype=np.float32) for side in frame.shape)
    return np.asarray((a * (columns - cx) / fx + (b * (rows[:, None] - cy) / fy + c)) * depth + d, np.float32)
