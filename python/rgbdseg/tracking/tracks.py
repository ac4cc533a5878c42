"""What is remembered of each object, in a few numbers and a few of its pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Labels, Mask
from rgbdseg._base.pixels import sample_step
from rgbdseg.geometry.frame import Frame
from rgbdseg.tracking.columns import Columns

MOST_TRACKS = 1000
PATIENCE, PATIENCE_IN_PLACE = 30, 1000  # frames for which a lost object is awaited by default
SAMPLES = 64  # as in the core
_GRID_PIXELS = 80 * 60
# The columns of a summary: area and place on the grid, mean colour and mean log depth.
AREA, PLACE, DEPTH = 0, slice(1, 3), 6


def grid_step(frame: Frame) -> int:
    """Objects are matched on a grid that has every so many pixels of the frame."""
    return sample_step(frame.shape[0] * frame.shape[1], _GRID_PIXELS)


@dataclass
class Tracks(Columns):
    """A table with a row for each object."""

    ids: Labels
    unseen: Indices  # frames since it was last seen
    sightings: Indices  # frames in which it was matched
    gone: Mask  # the camera has seen that its place is empty
    summary: Doubles
    offsets: Doubles  # (n, SAMPLES, 2): pixels of the grid, from its place
    points: Doubles  # (n, SAMPLES, 3): in the world; NaN without a pose or depth
    has_points: Mask
    bulk: Doubles  # its area on the grid from a distance of one metre

    def match(
        self, seen: Tracks, rows: Labels, placed: Mask, least_likeness: Doubles
    ) -> tuple[Indices, Indices]:
        """Pairs of a row of these tracks and one of `seen`. It also moves these with the scene.

        `placed` marks those that are known to be in place, unless the objects themselves have moved.
        """
        matches, self.summary[:, PLACE] = _core.match_tracks(
            self.summary,
            self.offsets,
            self.unseen,
            self.sightings,
            placed,
            least_likeness,
            seen.summary,
            rows,
        )
        old = np.flatnonzero(matches >= 0)
        return old, matches[old].astype(np.intp)


def observe(frame: Frame, scene: _core.StillScene) -> tuple[Tracks, Labels]:
    """The objects that the scene does not hold, as new tracks whose ids are their labels.

    Also returns the grid with the row of each pixel's track, or -1.
    """
    step = grid_step(frame)
    labels, summary, offsets, rows = scene.sight(frame.color, frame.depth_or_missing(), step, MOST_TRACKS)
    count = labels.size
    if frame.pose is None or frame.camera is None or frame.depth is None:
        points, has_points = np.full((count, SAMPLES, 3), np.nan), np.zeros(count, bool)
    else:
        places = (offsets + summary[:, None, PLACE] + 0.5).astype(np.intp) * step
        x, y = places[..., 0], places[..., 1]
        points = frame.camera.unproject(x, y, depth_near(frame, y * frame.shape[1] + x))
        points = points @ frame.pose[:3, :3].T + frame.pose[:3, 3]
        has_points = np.asarray(np.isfinite(points[..., 0]).any(axis=1))
    tracks = Tracks(
        ids=labels,
        unseen=np.zeros(count, np.intp),
        sightings=np.ones(count, np.intp),
        gone=np.zeros(count, bool),
        summary=summary,
        offsets=offsets,
        points=points,
        has_points=has_points,
        bulk=summary[:, AREA] * np.exp(2 * summary[:, DEPTH]),
    )
    return tracks, rows


def depth_near(frame: Frame, pixels: Indices) -> Doubles:
    """The least depth in the 2×2 block at each flat index, since some sensors fill only one pixel in four."""
    width = frame.shape[1]
    block = np.add.outer((0, 1, width, width + 1), pixels)
    return np.asarray(np.fmin.reduce(frame.depth_or_missing().take(block, mode="clip")), float)
