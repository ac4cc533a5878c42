"""Depth as the colour camera would see it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg.arrays import Doubles, Floats
from rgbdseg.camera import Camera
from rgbdseg.checks import check_number
from rgbdseg.frame import as_floats, check_size
from rgbdseg.threads import choose_threads

_MOST_MAGNIFICATION = 32


@dataclass(frozen=True)
class Lens:
    """A camera that states its image size, and its distortion as OpenCV's k1, k2, p1, p2 and k3."""

    camera: Camera
    distortion: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if self.camera.width is None:
            raise ValueError("a lens needs a camera with a width and a height")
        check_size(*self.size)
        values = [
            check_number("a distortion coefficient", value) for value in np.ravel(self.distortion).tolist()
        ]
        if any(values[5:]):
            raise ValueError("distortion may have five coefficients: k1, k2, p1, p2 and k3")
        object.__setattr__(self, "distortion", tuple([*values, *[0.0] * 5][:5]))

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self.camera.width or 0, self.camera.height or 0

    @property
    def matrix(self) -> Doubles:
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


class Registration:
    """Moves depth maps into the colour camera, for which X_colour = rotation · X_depth + translation.

    >>> lens = Lens(Camera(100, 100, 1.5, 0, 4, 1))
    >>> Registration(lens, lens, np.eye(3), (0.01, 0, 0))([[1, 1, 0.5, 1]])
    array([[nan,  1.,  1., nan]], dtype=float32)
    """

    def __init__(
        self, depth_lens: Lens, color_lens: Lens, rotation: ArrayLike, translation: ArrayLike
    ) -> None:
        turn, shift = np.asarray(rotation, float), np.asarray(translation, float).ravel()
        if turn.shape != (3, 3) or not np.allclose(turn @ turn.T, np.eye(3), atol=1e-2):
            raise ValueError("rotation must be a 3x3 rotation matrix")
        if shift.shape != (3,) or not np.isfinite(shift).all():
            raise ValueError("translation must be three finite numbers, in metres")
        ratio = color_lens.camera.fx / depth_lens.camera.fx
        self._magnification = check_number("the ratio of the focal lengths", ratio, 0, _MOST_MAGNIFICATION)
        self._rays = np.ascontiguousarray(np.moveaxis(depth_lens.rays() @ turn.T, -1, 0), np.float32)
        self._shift, self._lens, self._widest = shift.tolist(), color_lens, color_lens.widest()

    def __call__(self, depth: ArrayLike, *, threads: int | None = None) -> Floats:
        """Depth in metres at each pixel of the colour image, with NaN where the depth camera saw nothing."""
        values, lens = as_floats(depth), self._lens
        if values.shape != self._rays.shape[1:]:
            raise ValueError(
                f"depth must have the calibrated shape {self._rays.shape[1:]}, not {values.shape}"
            )
        return _core.register_depth(
            values, self._rays, self._shift, lens.camera.intrinsics, lens.distortion,
            self._widest, self._magnification, *lens.size, choose_threads(threads, values.size),
        )  # fmt: skip
