"""A camera with its distortion."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import check_size


@dataclass(frozen=True)
class Lens:
    """A camera that states its image size, and its distortion as OpenCV's k1, k2, p1, p2 and k3.

    Without `distortion`, the camera's own is taken. Either way, `camera` is left with none.
    """

    camera: Camera
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.camera.width is None:
            raise ValueError("a lens needs a camera with a width and a height")
        check_size(*self.size)
        given = np.ravel(self.distortion).tolist()
        values = [
            check_number("a distortion coefficient", value) for value in given or self.camera.distortion
        ]
        if any(values[5:]) or (self.camera.fisheye and not given):
            raise ValueError("distortion may have five coefficients: k1, k2, p1, p2 and k3")
        object.__setattr__(self, "distortion", tuple([*values, *[0.0] * 5][:5]))
        object.__setattr__(self, "camera", self.camera.pinhole())

    def as_camera(self) -> Camera:
        """The camera with this distortion, for frames that are left as the lens shows them."""
        return replace(self.camera, distortion=self.distortion)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self.camera.width or 0, self.camera.height or 0

    @property
    def matrix(self) -> Doubles:
        """The 3×3 camera matrix, in pixels."""
        fx, fy, cx, cy = self.camera.intrinsics
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def rays(self) -> Doubles:
        """(H, W, 3): what each pixel sees at a depth of 1."""
        width, height = self.size
        pixels = np.indices((height, width), np.float64)[::-1].reshape(2, -1).T[:, None]
        flat = cv2.undistortPoints(np.ascontiguousarray(pixels), self.matrix, np.array(self.distortion))
        return np.dstack([flat.reshape(height, width, 2), np.ones((height, width))])

    def widest(self) -> float:
        """The x² + y² at which the distortion turns back, and would show things that are out of view."""
        k1, k2, _, _, k3 = self.distortion
        roots = np.roots([7 * k3, 5 * k2, 3 * k1, 1])
        return float(roots.real[(roots.imag == 0) & (roots.real > 0)].min(initial=1e4))


def lens_from_matrix(matrix: Any, distortion: Any, size: Any) -> Lens:
    """From OpenCV's 3x3 camera matrix, its distortion vector, and (width, height)."""
    (fx, _, cx), (_, fy, cy), _ = matrix
    width, height = map(int, size)
    return Lens(Camera(fx, fy, cx, cy, width, height), distortion)
