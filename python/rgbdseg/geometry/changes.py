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
_LEAST_NOISE, _LEAST_NOISE_WITH_POSES = 0.0006, 0.002  # shares of the depth
_DRIFT, _CLEAR_GAP = 0.006, 0.03  # shares of the depth: of a sensor that warms up, and beyond any noise
_MOST_BEHIND, _MOST_NEARER = 0.3, 0.9
_CHANGED_LEVELS, _TINT_LEVELS, _CLIPPED_LEVEL = 14, 32, 245
_COMPARED_VIEWS = 3
_SPARSE = np.s_[::7, ::7]


class Changes(NamedTuple):
    """Masks on the grid of the empty views. A pixel in none of them was not seen while the cell was empty.

    Attributes:
        new: something is there that was not.
        sure: the part of `new` that neither a slow wave of noise nor a hole in the depth explains.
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
    rise, measured = _rise(inverse, view.inverse_depth, view.nearest, _LEAST_NOISE)
    new = rise > _RISEN
    color = _relit(color, view.color, ~new[_SPARSE])
    low, high = view.color_range
    beyond = cv2.add(cv2.subtract(color, high), cv2.subtract(low, color))
    changed = cv2.inRange(beyond, np.zeros(3), np.full(3, float(_CHANGED_LEVELS))) == 0
    _check_unmoved(inverse[_SPARSE], view.inverse_depth[_SPARSE], new[_SPARSE] & ~changed[_SPARSE])

    # Where only the colour has changed, less will do, unless something has gone and shows what it hid.
    pixels = np.flatnonzero(changed & ~new)
    now, usual = inverse.take(pixels), view.inverse_depth.take(pixels)
    colors = (np.reshape(rgb, (-1, 3)).take(pixels, axis=0) for rgb in (color, view.color))
    is_uncovered = (now > 0) & (now < usual * (1 - _CLEAR_GAP / 2))
    fills_a_hole = (now > 0) & (view.nearest.take(pixels) == 0)
    is_tinted = _differ_in_tint(*colors) & (usual > 0) & ~is_uncovered
    new.ravel()[pixels] = (rise.take(pixels) > _LIKELY) | fills_a_hole | is_tinted
    shaded = changed & ~new & measured
    shaded.ravel()[pixels[is_uncovered]] = False
    return Changes(new, ((new & changed) | (rise > _SURE)) & (inverse > 0), ~(new | changed), shaded)


def _from_elsewhere(views: Sequence[EmptyView], frame: Frame, inverse: Floats) -> Changes:
    """By depth alone, since colours change with the point of view. Each point is looked up in each view."""
    assert frame.pose is not None
    step, pose = grid_step(frame.shape), frame.pose
    rows, columns = (step * np.arange(side) for side in inverse.shape)
    camera = frame.camera_or_typical()
    points = camera.unproject(columns, rows[:, None], 1 / np.where(inverse > 0, inverse, np.nan))
    new, same, nowhere = np.zeros((3, *inverse.shape), bool)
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
        rise, measured = _rise(own, usual, nearest, _LEAST_NOISE_WITH_POSES)
        new |= rise > _RISEN
        same |= measured & (rise <= _RISEN) & (own > usual * (1 - _CLEAR_GAP))  # or it was hidden
    return Changes(new & ~same, nowhere, same, nowhere)


def _distance(first: Doubles | None, second: Doubles) -> float:
    """A radian counts as a metre."""
    return float(np.linalg.norm(second if first is None else first - second))


def _rise(inverse: Floats, usual: Floats, nearest: Floats, least_noise: float) -> tuple[Bytes, Mask]:
    """How much nearer than the cell each pixel is, in `_LEVELS` of the noise, and where that is known."""
    drift, noise = _drift_and_noise(inverse[_SPARSE], usual[_SPARSE])
    measured = (inverse > 0) & (nearest > 0)
    noise = max(noise, least_noise * _middle(usual[_SPARSE][measured[_SPARSE]]))
    gain = _LEVELS / noise
    levels = cv2.addWeighted(inverse, gain, nearest, -gain * (1 + drift), 0)
    levels = cv2.convertScaleAbs(cv2.threshold(levels, 0, 0, cv2.THRESH_TOZERO)[1]) * measured
    # A hole takes the level beside it, so that ragged depth is enough.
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


def _check_unmoved(inverse: Floats, usual: Floats, only_nearer: Mask) -> None:
    """No object brings a surface farther, and a heap that fills the view has colours of its own."""
    both = (inverse > 0) & (usual > 0)
    behind = inverse < usual * (1 - _CLEAR_GAP)
    for side, pixels, most in (("behind", behind, _MOST_BEHIND), ("in front of", only_nearer, _MOST_NEARER)):
        share = (pixels & both).sum() / max(int(both.sum()), both.size // 10, 1)
        if share > most:
            raise ValueError(
                f"{share:.0%} of the frame lies {side} the empty cell's surfaces, so the camera or the cell "
                "has moved: learn the workspace again, with poses if the camera moves"
            )


def _relit(color: Bytes, usual: Bytes, chosen: Mask) -> Bytes:
    """Undoes a change of exposure or white balance, as the chosen sparse pixels show it."""
    now, before = (rgb[_SPARSE].astype(np.float32) + 1 for rgb in (color, usual))
    ratios = before / now
    gains = [_middle(ratios[..., channel][chosen]) or 1.0 for channel in range(3)]
    return np.asarray(cv2.transform(color, np.diag(gains)), np.uint8)


def _differ_in_tint(now: Bytes, before: Bytes) -> Mask:
    """For (n, 3) colours: whether no change of the light's strength turns one into the other."""
    first, second = now.T.astype(np.float32, order="C"), before.T.astype(np.float32, order="C")
    strengths = first.sum(axis=0) + 1, second.sum(axis=0) + 1
    gap = np.abs(first / strengths[0] - second / strengths[1]).max(axis=0)
    is_clipped = np.maximum(first, second).max(axis=0) > _CLIPPED_LEVEL  # which washes a tint out
    return np.asarray(gap * np.minimum(*strengths) > _TINT_LEVELS * (1 + is_clipped))
