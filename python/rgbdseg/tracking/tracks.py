"""What is remembered of each object, in a few numbers and a few of its pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Labels, Mask
from rgbdseg.geometry.frame import Frame

MOST_TRACKS = 1000
SAMPLES = 64
_GRID_PIXELS = 80 * 60
# Each sample stands for an equal share of an object's pixels. Even steps would line up in a rectangle.
_SAMPLE_PLACES = (np.arange(SAMPLES) + np.arange(SAMPLES) * (5**0.5 - 1) / 2 % 1) / SAMPLES
# The columns of a summary: area and place on the grid, mean colour and mean log depth.
AREA, PLACE, COLOR, DEPTH = 0, slice(1, 3), slice(3, 6), 6


def grid_step(frame: Frame) -> int:
    """Objects are matched on a grid that has every so many pixels of the frame."""
    return max(1, round((frame.shape[0] * frame.shape[1] / _GRID_PIXELS) ** 0.5))


@dataclass
class Tracks:
    """A table with a row for each object."""

    ids: Labels
    unseen: Indices  # frames since it was last seen
    sightings: Indices  # frames in which it was matched
    gone: Mask  # the camera has seen that its place is empty
    summary: Doubles
    offsets: Doubles  # (n, SAMPLES, 2): pixels of the grid, from its place
    points: Doubles  # (n, SAMPLES, 3): in the world; NaN without a pose or depth
    bulk: Doubles  # its area on the grid from a distance of one metre

    def take(self, rows: Indices | Mask) -> Tracks:
        return Tracks(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Tracks) -> Tracks:
        return Tracks(*(np.concatenate([column, vars(other)[name]]) for name, column in vars(self).items()))


def observe(frame: Frame, labels: Labels, is_object: Mask) -> tuple[Tracks, Indices]:
    """The objects of `labels`, which is on the grid, as new tracks whose ids are their labels.

    Also returns the grid with the row of each pixel's track, and the count of tracks for background.
    """
    step = grid_step(frame)
    areas = np.bincount(labels.ravel(), minlength=is_object.size) * is_object
    ids = np.argsort(-areas, kind="stable")[: min(np.count_nonzero(areas), MOST_TRACKS)]
    count, areas = ids.size, areas[ids]
    row_of = np.full(is_object.size, count, np.int16)
    row_of[ids] = np.arange(count)
    image = row_of.take(labels)

    starts = np.cumsum(areas) - areas
    y, x = np.divmod(np.argsort(image, axis=None, kind="stable")[: areas.sum()], labels.shape[1])
    pixels = (y * frame.shape[1] + x) * step
    depth = np.full(y.size, np.nan) if frame.depth is None else np.log(frame.depth.take(pixels))
    valid = depth == depth
    values = np.empty((7, y.size))
    values[0], values[1], values[2], values[6] = valid, x, y, np.where(valid, depth, 0)
    values[COLOR] = frame.color.reshape(-1, 3).take(pixels, axis=0).T
    summary = np.add.reduceat(values, starts, axis=1).T
    summary[:, DEPTH] /= np.where(summary[:, AREA], summary[:, AREA], np.nan)
    summary[:, 1:DEPTH] /= areas[:, None]
    summary[:, AREA] = areas

    chosen = starts[:, None] + (areas[:, None] * _SAMPLE_PLACES).astype(np.intp)
    places = values[PLACE].T[chosen]
    tracks = Tracks(
        ids=ids.astype(np.int32),
        unseen=np.zeros(count, np.intp),
        sightings=np.ones(count, np.intp),
        gone=np.zeros(count, bool),
        summary=summary,
        offsets=places - summary[:, None, PLACE],
        points=_world_points(frame, places * step, pixels[chosen]),
        bulk=areas * np.exp(2 * summary[:, DEPTH]),
    )
    return tracks, image.astype(np.intp)


def _world_points(frame: Frame, places: Doubles, pixels: Indices) -> Doubles:
    if frame.pose is None or frame.camera is None or frame.depth is None:
        return np.full((*pixels.shape, 3), np.nan)
    points = frame.camera.unproject(places[..., 0], places[..., 1], depth_near(frame, pixels))
    return np.asarray(points @ frame.pose[:3, :3].T + frame.pose[:3, 3])


def depth_near(frame: Frame, pixels: Indices) -> Doubles:
    """The least depth in the 2×2 block at each flat index, since some sensors fill only one pixel in four."""
    width = frame.shape[1]
    block = np.add.outer((0, 1, width, width + 1), pixels)
    return np.asarray(np.fmin.reduce(frame.depth_or_missing().take(block, mode="clip")), float)
