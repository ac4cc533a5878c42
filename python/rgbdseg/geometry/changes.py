"""Where a frame differs from the empty cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Doubles, Floats, Mask
from rgbdseg.geometry.empty_views import EmptyView, grid_step, is_same_pose, on_grid
from rgbdseg.geometry.frame import Frame

_LEVELS = 16  # for each deviation of the noise, in an image of bytes
_SURE, _RISEN, _LIKELY = 8 * _LEVELS, 4 * _LEVELS, 2 * _LEVELS  # the last needs a change of colour too
_LEAST_NOISE = 0.0006  # a share of the depth
_DRIFT, _CLEAR_GAP = 0.006, 0.03  # shares of the depth: of a sensor that warms up, and beyond any noise
_MOST_BEHIND = 0.3
_CHANGED_LEVELS, _TINT_LEVELS = 14, 32
_COMPARED_VIEWS = 3
_SPARSE = np.s_[::5, ::5]


class Changes(NamedTuple):
    """Masks on the grid of the empty views. A pixel in none of them was not seen while the cell was empty.

    Attributes:
        new: something is there that was not.
        sure: the part of `new` that no slow wave of noise explains.
        same: the cell itself, as it was.
        shaded: the cell's depth in another shade: a shadow, or something too thin to measure.
    """

    new: Mask
    sure: Mask
    same: Mask
    shaded: Mask


def find_changes(views: Sequence[EmptyView], frame: Frame) -> Changes:
    """A frame without a pose is taken to be from the place of the first view."""
    views[0].check_camera(frame)
    color, inverse = on_grid(frame)
    for view in views:
        if is_same_pose(view.pose, frame.pose):
            return _from_the_same_place(view, color, inverse)
    return _from_elsewhere(views, frame, inverse)


def _from_the_same_place(view: EmptyView, color: Bytes, inverse: Floats) -> Changes:
    _check_unmoved(inverse[_SPARSE], view.inverse_depth[_SPARSE])
    rise, measured = _rise(inverse, view.inverse_depth, view.nearest)
    risen = rise > _RISEN
    color = _relit(color, view.color, ~risen[_SPARSE])
    low, high = view.color_range
    beyond = cv2.add(cv2.subtract(color, high), cv2.subtract(low, color))
    changed = cv2.inRange(beyond, np.zeros(3), np.full(3, float(_CHANGED_LEVELS))) == 0
    # Depth where the cell gave none is a change too, though dark surfaces also come and go.
    new = risen | (changed & ((rise > _LIKELY) | ((inverse > 0) & (view.nearest == 0))))
    unsure = np.flatnonzero(changed & ~new)
    now, before = (np.reshape(rgb, (-1, 3)).take(unsure, axis=0) for rgb in (color, view.color))
    new.ravel()[unsure] = _differ_in_tint(now, before)
    return Changes(new, (new & changed) | (rise > _SURE), ~(new | changed), changed & ~new & measured)


def _from_elsewhere(views: Sequence[EmptyView], frame: Frame, inverse: Floats) -> Changes:
    """By depth alone, since colours change with the point of view. Each point is looked up in each view."""
    assert frame.pose is not None
    step, pose = grid_step(frame.shape), frame.pose
    rows, columns = (step * np.arange(side) for side in inverse.shape)
    camera = frame.camera_or_typical()
    points = camera.unproject(columns, rows[:, None], frame.depth_or_missing()[::step, ::step])
    new, sure, same = np.zeros((3, *inverse.shape), bool)
    for view in sorted(views, key=lambda view: _distance(view.pose, pose))[:_COMPARED_VIEWS]:
        assert view.pose is not None
        moved = cv2.transform(points, (np.linalg.inv(view.pose) @ pose)[:3])
        moved[~(moved[..., 2] > 1e-3)] = 0, 0, np.inf
        places = (camera.project(moved) / step).clip(-1, max(inverse.shape))
        own = np.asarray(1 / moved[..., 2], np.float32)
        usual, nearest = (
            np.asarray(cv2.remap(values, places[..., 0], places[..., 1], cv2.INTER_NEAREST), np.float32)
            for values in (view.inverse_depth, view.nearest)
        )
        rise, measured = _rise(own, usual, nearest)
        new |= rise > _RISEN
        sure |= rise > _SURE
        same |= measured & (rise <= _RISEN) & (own > usual * (1 - _CLEAR_GAP))  # or it was hidden
    return Changes(new & ~same, sure & ~same, same, np.zeros_like(same))


def _distance(first: Doubles | None, second: Doubles) -> float:
    """A radian counts as a metre."""
    return float(np.linalg.norm(second if first is None else first - second))


def _rise(inverse: Floats, usual: Floats, nearest: Floats) -> tuple[Bytes, Mask]:
    """How much nearer than the cell each pixel is, in `_LEVELS` of the noise, and where that is known."""
    drift, noise = _drift_and_noise(inverse[_SPARSE], usual[_SPARSE])
    measured = (inverse > 0) & (nearest > 0)
    unit = np.maximum(nearest * np.float32(_LEAST_NOISE), np.float32(noise))
    levels = (inverse - nearest * np.float32(1 + drift)) / unit
    levels = cv2.convertScaleAbs(np.maximum(levels, 0) * measured, alpha=_LEVELS)
    # A hole takes the level beside it, so that depth on every other pixel is enough.
    filled = cv2.dilate(levels, np.ones((3, 3), np.uint8))
    cv2.copyTo(levels, measured.view(np.uint8), filled)
    return np.asarray(cv2.medianBlur(filled, 5), np.uint8), measured


def _drift_and_noise(inverse: Floats, usual: Floats) -> tuple[float, float]:
    """An object only brings a reading nearer, so those that are farther show the noise, in 1/m."""
    both = (inverse > 0) & (usual > 0)
    gaps, usual = (inverse - usual)[both], usual[both]
    shares = gaps / usual
    slight = shares[np.abs(shares) < _DRIFT]
    drift = _middle(slight) if 4 * slight.size > shares.size else 0.0
    farther = (shares <= drift) & (shares > -_CLEAR_GAP)
    gaps, shares = (drift * usual - gaps)[farther], drift - shares[farther]
    # A median alone is 0 where depth comes in steps, as a Kinect's does.
    gaps = gaps[(gaps <= 6 * _middle(gaps)) | (shares < _CLEAR_GAP / 3)]
    return drift, max(float(np.sqrt(gaps @ gaps / max(gaps.size - np.sum(gaps == 0) / 2, 1))), 1e-6)


def _middle(values: Floats) -> float:
    return float(np.partition(values, values.size // 2)[values.size // 2]) if values.size else 0.0


def _check_unmoved(inverse: Floats, usual: Floats) -> None:
    both = (inverse > 0) & (usual > 0)
    behind = np.count_nonzero(both & (inverse < usual * (1 - _CLEAR_GAP)))
    if behind > _MOST_BEHIND * max(int(both.sum()), both.size // 10):
        raise ValueError(
            f"{behind / both.sum():.0%} of the frame lies behind the empty cell's surfaces, so the camera "
            "or the cell has moved: learn the workspace again, with poses if the camera moves"
        )


def _relit(color: Bytes, usual: Bytes, chosen: Mask) -> Bytes:
    """Undoes a change of exposure or white balance, as the chosen sparse pixels show it."""
    now, before = (rgb[_SPARSE][chosen].astype(np.float32) + 1 for rgb in (color, usual))
    gains = [_middle(ratios) or 1.0 for ratios in (before / now).T]
    return np.asarray(cv2.transform(color, np.diag(gains)), np.uint8)


def _differ_in_tint(now: Bytes, before: Bytes) -> Mask:
    """For (n, 3) colours: whether no change of the light's strength turns one into the other."""
    first, second = now.T.astype(np.float32, order="C"), before.T.astype(np.float32, order="C")
    strengths = first.sum(axis=0) + 1, second.sum(axis=0) + 1
    gap = np.abs(first / strengths[0] - second / strengths[1]).max(axis=0)
    return np.asarray(gap * np.minimum(*strengths) > _TINT_LEVELS)
