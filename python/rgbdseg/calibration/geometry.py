"""Projection through a lens, and the pose that minimises the transfer error."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg.calibration.board import Board
from rgbdseg.geometry.lens import Lens


def project(points: Doubles, lens: Lens) -> Doubles:
    """(N, 3) points in a camera's axes as (N, 2) pixels."""
    pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), lens.matrix, np.array(lens.distortion))[0]
    return np.asarray(pixels, np.float64).reshape(-1, 2)


def unproject(pixels: Doubles, depth: Doubles, lens: Lens) -> Doubles:
    flat = cv2.undistortPoints(np.ascontiguousarray(pixels)[:, None], lens.matrix, np.array(lens.distortion))
    return np.asarray(
        np.column_stack([flat.reshape(-1, 2), np.ones(len(depth))]) * depth[:, None], np.float64
    )


def locate(board: Board, corners: Doubles, lens: Lens) -> Doubles:
    """(N, 3): where the board's corners are, in the axes of the camera that saw them."""
    _, turn, shift = cv2.solvePnP(board.points, corners, lens.matrix, np.array(lens.distortion))
    return np.asarray(board.points @ cv2.Rodrigues(turn)[0].T + shift.ravel(), np.float64)


def rms(offsets: Doubles) -> float:
    """The root mean square length of (N, 2) offsets."""
    return float(np.sqrt(np.mean(np.sum(offsets**2, axis=-1))))


def fit_pose(points: Doubles, pixels: Doubles, color: Lens) -> tuple[Doubles, Doubles, Doubles]:
    """The motion that brings the depth camera's `points` nearest to their `pixels` in the colour image.

    Returns the rotation, the translation, and the standard deviation of the translation in metres.
    """
    from scipy.optimize import least_squares

    def transfer_errors(pose: Doubles) -> Doubles:
        return (project(points @ cv2.Rodrigues(pose[:3])[0].T + pose[3:], color) - pixels).ravel()

    # The cameras of one device nearly coincide, so no motion at all is a safe start.
    fit = least_squares(transfer_errors, np.zeros(6), x_scale="jac")
    # Points that happen to fit exactly are still no more certain than a tenth of a pixel.
    noise = max(np.sqrt(np.sum(fit.fun**2) / (fit.fun.size - 6)), 0.1)
    _, strengths, directions = np.linalg.svd(fit.jac, full_matrices=False)
    deviation = noise * np.linalg.norm(directions / np.maximum(strengths, 1e-12)[:, None], axis=0)
    return np.asarray(cv2.Rodrigues(fit.x[:3])[0], np.float64), fit.x[3:], deviation[3:]
