"""Pinhole intrinsics."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Floats
from rgbdseg._base.checks import check_integer, check_number

_KINECT_FOCAL_PER_DIAGONAL = 525 / 800


@dataclass(frozen=True)
class Camera:
    """Focal lengths and principal point in pixels. Axes: x right, y down, z forward.

    `width` and `height`, when given, are the image size that the numbers belong to, and a frame of
    any other size is refused.

    >>> Camera(525, 525, 319.5, 239.5).resized((640, 480), (320, 240)).fx
    262.5
    """

    fx: float
    fy: float
    cx: float
    cy: float
    width: int | None = None
    height: int | None = None

    def __post_init__(self) -> None:
        for name in ("fx", "fy", "cx", "cy"):
            value = check_number(f"camera {name}", getattr(self, name), -1e7, 1e7, positive=name[0] == "f")
            object.__setattr__(self, name, value)
        if self.width is not None or self.height is not None:
            for name in ("width", "height"):
                object.__setattr__(self, name, check_integer(f"camera {name}", getattr(self, name), 1))

    @classmethod
    def typical(cls, width: int, height: int) -> Camera:
        """A camera with a Kinect's diagonal field of view, for frames that have none."""
        focal = _KINECT_FOCAL_PER_DIAGONAL * float(np.hypot(width, height))
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    @property
    def intrinsics(self) -> tuple[float, float, float, float]:
        return self.fx, self.fy, self.cx, self.cy

    def resized(self, old_size: tuple[int, int], new_size: tuple[int, int]) -> Camera:
        """The same view after resizing the image; sizes are (width, height)."""
        sx, sy = new_size[0] / old_size[0], new_size[1] / old_size[1]
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(self.fx * sx, self.fy * sy, cx, cy, *new_size)

    def unproject(self, columns: ArrayLike, rows: ArrayLike, depth: ArrayLike) -> Floats:
        """Points of shape (..., 3) in camera axes, in the unit of `depth`."""
        z = np.asarray(depth, np.float32)
        x = (np.asarray(columns, np.float32) - self.cx) / self.fx * z
        y = (np.asarray(rows, np.float32) - self.cy) / self.fy * z
        return np.stack(np.broadcast_arrays(x, y, z), axis=-1)
