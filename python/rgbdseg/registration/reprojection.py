"""Moving a depth map from one camera into another."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Floats
from rgbdseg._base.checks import check_number
from rgbdseg._base.threads import choose_threads
from rgbdseg.geometry.depth_units import as_floats
from rgbdseg.geometry.lens import Lens

_MOST_MAGNIFICATION = 32


class Registration:
    """Moves depth maps into the colour camera, for which X_colour = rotation · X_depth + translation.

    >>> from rgbdseg import Camera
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
