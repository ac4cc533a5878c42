"""Rigid motions from a camera to the world."""

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles


def checked_pose(pose: ArrayLike | None) -> Doubles:
    """The top three rows of a rigid motion."""
    if pose is None:
        return np.eye(3, 4)
    matrix = np.asarray(pose, float)
    if matrix.shape not in ((4, 4), (3, 4)) or not np.isfinite(matrix).all():
        raise ValueError(
            f"pose must be a finite 4x4 matrix from camera to world, not of shape {matrix.shape}"
        )
    turn = matrix[:3, :3]
    rigid = np.allclose(turn @ turn.T, np.eye(3), atol=2e-3) and np.linalg.det(turn) > 0
    if not rigid or not np.allclose(matrix[3:], (0, 0, 0, 1)):
        raise ValueError("pose must be a rotation with the translation in its last column, in metres")
    return matrix[:3]


def whole_pose(pose: ArrayLike | None) -> Doubles | None:
    """All four rows, or None for none."""
    return None if pose is None else np.vstack([checked_pose(pose), (0, 0, 0, 1)])


def rotation_of(quaternions: ArrayLike) -> Doubles:
    """The (..., 3, 3) matrices of (..., 4) quaternions x, y, z, w, of any length but 0.

    SciPy has this too, but takes longer to import than a short recording takes to read.
    """
    x, y, z, w = np.moveaxis(quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True), -1, 0)
    halves = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return np.moveaxis(np.array(np.multiply(2, halves), float), (0, 1), (-2, -1))
