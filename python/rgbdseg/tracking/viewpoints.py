"""Where points of the world fall in a frame that has a pose, and what that says of the tracks."""

from __future__ import annotations

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Mask
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.tracking.tracks import AREA, DEPTH, PATIENCE, PLACE, SAMPLES, Tracks, depth_near, grid_step

_LEVERS = np.array([0.25, 0.25, 0.5, 1])  # a turn counts by how far it swings points half a metre ahead
_SMALL_STEP = 0.02  # metres; within it, an object's last outline says more than its points
_FAR_AWAY = 1e6  # a place on the grid that matches nothing


def apart(first: Doubles, second: Doubles) -> Doubles:
    """How far apart poses of shape (..., 4, 4) are, in metres, with their turn included."""
    difference = (first - second)[..., :3, :] * _LEVERS
    return np.asarray(np.sqrt(np.square(difference).sum(axis=(-2, -1))))


def has_moved(before: Doubles | None, now: Doubles | None) -> bool:
    """Whether two poses are known, and more than a small step apart."""
    return before is not None and now is not None and bool(apart(before, now) > _SMALL_STEP)


def project(points: Doubles, pose: Doubles, camera: Camera) -> tuple[Doubles, Doubles]:
    """The (..., 2) pixels and the depths of world points. NaN for those that the lens cannot show."""
    local = (points - pose[:3, 3]) @ pose[:3, :3]
    x, y, z = local[..., 0], local[..., 1], local[..., 2]
    # Far outside the view, a distortion's polynomial folds points back into the image.
    widest = 4 * max(abs(camera.cx) / camera.fx, abs(camera.cy) / camera.fy, 0.5) ** 2
    local[~((z > 1e-3) & (x * x + y * y < (50 if camera.fisheye else 1.5) * widest * z * z))] = np.nan
    return camera.project(local).astype(float), z


def within(places: Doubles, shape: tuple[int, int]) -> tuple[Mask, Indices]:
    """Which of the (..., 2) places lie in an image, and their flat indices, with 0 for the others."""
    x, y = np.rint(places[..., 0]), np.rint(places[..., 1])
    inside = (x >= 0) & (y >= 0) & (x < shape[1]) & (y < shape[0])
    return inside, np.where(inside, y * shape[1] + x, 0).astype(np.intp)


def depth_slack(depth: Doubles) -> Doubles:
    """How far two views may disagree on a surface at this depth, by noise and the errors of poses."""
    return 0.008 + 0.012 * depth


def look_for(tracks: Tracks, rows: Indices, frame: Frame) -> tuple[Doubles, Doubles, Mask]:
    """Note which of these tracks the frame sees through. Returns their points' pixels and depths, and
    which are in the image.
    """
    assert frame.pose is not None and frame.camera is not None
    places, depth = project(tracks.points[rows], frame.pose, frame.camera)
    inside, pixels = within(places, frame.shape)
    beyond = np.where(inside, depth_near(frame, pixels) - depth, np.nan) / depth_slack(depth)
    judged = (beyond > -1).sum(axis=1)
    through = (beyond > 2).sum(axis=1) > 0.7 * judged
    # What the method found once or twice, and has long missed in plain sight, was no object.
    through |= (tracks.sightings[rows] < 3) & (tracks.unseen[rows] >= PATIENCE)
    tracks.gone[rows] = np.where(judged >= SAMPLES // 8, through, tracks.gone[rows])
    return places, depth, inside


def reproject(tracks: Tracks, rows: Indices, frame: Frame) -> None:
    """Put these tracks where the frame's pose shows their points."""
    places, depth, inside = look_for(tracks, rows, frame)
    # A track stands for its part in view. Points without depth are replaced by others of the track.
    shown, each = inside.sum(axis=1), np.arange(rows.size)[:, None]
    picks = np.arange(SAMPLES) % np.maximum(shown, 1)[:, None]
    picks = np.argsort(~inside, axis=1, kind="stable")[each, picks]
    chosen = each, picks
    in_view = shown > 0
    places = np.where(in_view[:, None, None], places[chosen] / grid_step(frame), _FAR_AWAY)
    log_depth = np.log(np.where(in_view[:, None], depth[chosen], 1)).mean(axis=1)
    share = shown / np.isfinite(tracks.points[rows, :, 0]).sum(axis=1)
    middle = places.mean(axis=1)
    tracks.offsets[rows] = places - middle[:, None]
    tracks.summary[rows, PLACE] = middle
    tracks.summary[rows, DEPTH] = log_depth
    tracks.summary[rows, AREA] = np.fmax(tracks.bulk[rows] * share * np.exp(-2 * log_depth), 1)
