"""An organised cloud, with one point for each pixel, as a depth map and the camera that fits it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles
from rgbdseg.geometry.camera import Camera

_MOST_FIT_ERROR = 0.02  # of the image's side: room for lens distortion, but not for a moved cloud
_PINHOLE_PIXELS = 0.2  # the error under which no distortion is looked for
_MOST_FITTED_POINTS = 20_000


class Parts(NamedTuple):
    """What a file holds of a frame. `unit` is the metres per unit of depth, if the file states it."""

    color: NDArray[Any] | None = None
    depth: NDArray[Any] | None = None
    camera: Camera | None = None
    unit: float | None = None


def from_points(points: NDArray[Any], what: object, viewpoint: Doubles | None = None) -> Parts:
    """From (H, W, 3) points. The camera is None if too few of them are valid.

    `viewpoint` is the 3×4 pose of the sensor. Some writers have applied it to the points and some have
    not, so the reading that fits a camera better is taken.
    """
    readings = [points]
    if viewpoint is not None:
        seen = points.any(axis=2, keepdims=True)
        readings.append(((points - viewpoint[:, 3]) @ viewpoint[:, :3] * seen).astype(np.float32))
    fits = [(*_fit(reading), reading) for reading in readings]
    error, camera, best = min(fits, key=lambda fit: round(fit[0], 6))
    if error > _MOST_FIT_ERROR:
        raise ValueError(
            f"the points of {what} fit no pinhole camera: save them as they were captured, in the "
            "camera's axes (x right, y down, z forward)"
        )
    return Parts(None, best[..., 2], camera)


def _fit(points: NDArray[Any]) -> tuple[float, Camera | None]:
    """Least squares on column = fx x/z + cx and row = fy y/z + cy. The error is a share of the side."""
    height, width = points.shape[:2]
    valid = np.flatnonzero(
        np.isfinite(points[..., 0] + points[..., 1] + points[..., 2]) & (points[..., 2] != 0)
    )
    rows, columns = np.divmod(valid[:: valid.size // _MOST_FITTED_POINTS + 1], width)
    if not rows.size or np.ptp(rows) == 0 or np.ptp(columns) == 0:
        return 0, None
    x, y, z = points[rows, columns].astype(np.float64).T
    x, y, one = x / z, y / z, np.ones_like(z)
    (fx, cx), across = _solve([x, one], columns)
    (fy, cy), down = _solve([y, one], rows)
    if min(fx, fy) <= 0 or np.median(z) < 0:
        return np.inf, None
    camera = Camera(fx, fy, cx, cy, width, height)
    if max(across, down) > _PINHOLE_PIXELS:
        bent = _fit_with_distortion(x, y, columns, rows, camera)
        error = np.inf if bent is None else _rms(bent.project(np.c_[x, y, one]) - np.c_[columns, rows])
        if error < max(across, down) / 4:
            return error / min(width, height), bent
    return max(across / width, down / height), camera


def _fit_with_distortion(
    x: Doubles, y: Doubles, columns: NDArray[Any], rows: NDArray[Any], camera: Camera
) -> Camera | None:
    """OpenCV's five coefficients, which are linear once each is multiplied by the focal length."""
    r2, one = x * x + y * y, np.ones_like(x)
    across = _solve([x, one, x * r2, x * r2**2, 2 * x * y, r2 + 2 * x * x, x * r2**3], columns)[0]
    down = _solve([y, one, y * r2, y * r2**2, r2 + 2 * y * y, 2 * x * y, y * r2**3], rows)[0]
    try:
        return replace(
            camera,
            fx=across[0],
            fy=down[0],
            cx=across[1],
            cy=down[1],
            distortion=tuple(across[2:] / across[0]),
        )
    except ValueError:
        return None


def _solve(terms: list[Doubles], pixels: NDArray[Any]) -> tuple[Doubles, float]:
    matrix = np.nan_to_num(np.column_stack(terms), posinf=0, neginf=0)
    weights = np.linalg.lstsq(matrix, pixels, rcond=None)[0]
    return weights, _rms(matrix @ weights - pixels)


def _rms(errors: NDArray[Any]) -> float:
    return float(np.sqrt(np.mean(errors**2)))
