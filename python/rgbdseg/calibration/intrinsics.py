"""Lenses from the board's corners, by OpenCV's version of Zhang's method."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg.calibration.board import Board
from rgbdseg.calibration.geometry import locate
from rgbdseg.calibration.views import Size
from rgbdseg.geometry.lens import Lens, lens_from_matrix

LEAST_TILT_DEGREES = 15
MOST_FOCAL_DEVIATION = 0.05
_VIEWS_FOR_FULL_MODEL = 10
_RADIAL = cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST
_MODELS = (0, cv2.CALIB_FIX_K3, _RADIAL, _RADIAL | cv2.CALIB_FIX_K2)  # richest first
_TILT_IT = "add views with the board near, and tilted by about 30 degrees to each side, up and down"


def fit_lenses(
    board: Board, corners: Sequence[Sequence[Doubles]], sizes: Sequence[Size]
) -> tuple[list[Lens], list[float]]:
    """The lens of one camera, or of two that saw the same views, and each focal length's relative deviation.

    The distortion model is the richest that stays tame out to the image's corners, where boards seldom go.
    """
    points = [board.points.astype(np.float32)] * len(corners[0])
    seen = [[view.astype(np.float32) for view in camera] for camera in corners]
    for model in _MODELS if len(points) >= _VIEWS_FOR_FULL_MODEL else _MODELS[2:]:
        try:
            lenses, deviations = _fit(points, seen, sizes, model)
        except (cv2.error, ValueError):
            raise ValueError(f"no lens fits these views: {_TILT_IT}") from None
        if all(map(_is_tame, lenses)):
            break
    return lenses, deviations


def check_strength(
    board: Board, corners: Sequence[Doubles], lens: Lens, deviation: float, camera: str
) -> None:
    """Refuse views that leave the lens undetermined: parallel boards fit any focal length."""
    normals = np.array([_normal(locate(board, view, lens)) for view in corners])
    tilt = np.degrees(np.arccos(min(np.abs(normals @ normals.T).min(), 1)))
    if tilt < LEAST_TILT_DEGREES:
        raise ValueError(
            f"the board faces the same way in all views, to within {tilt:.0f} degrees: {_TILT_IT}"
        )
    if not deviation <= MOST_FOCAL_DEVIATION:
        raise ValueError(
            f"these views leave the {camera} focal length uncertain by {deviation:.0%}: {_TILT_IT}"
        )


def _fit(points: Any, seen: Any, sizes: Sequence[Size], model: int) -> tuple[list[Lens], list[float]]:
    unknown: Any = None
    fits = [
        cv2.calibrateCameraExtended(points, views, size, unknown, unknown, flags=model)
        for views, size in zip(seen, sizes, strict=True)
    ]
    deviations = [float(fit[5].flat[0] / fit[1][0, 0]) for fit in fits]
    found: list[tuple[Any, Any]] = [fit[1:3] for fit in fits]
    if len(fits) == 2:
        # Lenses fitted apart disagree on where the board was, and no rigid motion can make up for that.
        flags = model | cv2.CALIB_USE_INTRINSIC_GUESS
        both = cv2.stereoCalibrate(points, seen[0], seen[1], *found[0], *found[1], sizes[0], flags=flags)
        found = [both[1:3], both[3:5]]
    return [lens_from_matrix(*lens, size) for lens, size in zip(found, sizes, strict=True)], deviations


def _normal(points: Doubles) -> Doubles:
    return np.asarray(np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][2], np.float64)


def _is_tame(lens: Lens) -> bool:
    """Whether the distortion nowhere in the image stretches or squeezes by a factor of two."""
    (fx, fy, cx, cy), (width, height) = lens.camera.intrinsics, lens.size
    reach = np.hypot(max(cx, width - cx) / fx, max(cy, height - cy) / fy)
    k1, k2, _, _, k3 = lens.distortion
    stretch = np.polyval([7 * k3, 5 * k2, 3 * k1, 1], np.linspace(0, reach**2))
    return bool(stretch.min() > 0.5 and stretch.max() < 2)
