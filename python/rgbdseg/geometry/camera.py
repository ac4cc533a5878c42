"""A camera's intrinsics: where it shows a point, and what each pixel sees."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Floats
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.geometry.distortion import checked_coefficients, distort, undistort

_KINECT_FOCAL_PER_DIAGONAL = 525 / 800


@dataclass(frozen=True)
class Camera:
    """Focal lengths and principal point in pixels. Axes: x right, y down, z forward.

    `width` and `height`, when given, are the image size that the numbers belong to, and a frame of
    any other size is refused.

    `distortion` holds OpenCV's k1, k2, p1, p2, k3, k4, k5, k6 and s1 to s4, as far as they are known, or
    with `fisheye` the k1 to k4 of the equidistant model. Leave it out for undistorted images.

    >>> Camera(525, 525, 319.5, 239.5).resized((640, 480), (320, 240)).fx
    262.5
    """

    fx: float
    fy: float
    cx: float
    cy: float
    width: int | None = None
    height: int | None = None
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def __post_init__(self) -> None:
        for name in ("fx", "fy", "cx", "cy"):
            value = check_number(f"camera {name}", getattr(self, name), -1e7, 1e7, positive=name[0] == "f")
            object.__setattr__(self, name, value)
        if self.width is not None or self.height is not None:
            for name in ("width", "height"):
                object.__setattr__(self, name, check_integer(f"camera {name}", getattr(self, name), 1))
        object.__setattr__(self, "distortion", checked_coefficients(self.distortion, self.fisheye))

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Camera:
        """From [fx 0 cx; 0 fy cy; 0 0 1], by rows or by columns, alone or within a 3×4 or 4×4 matrix.

        >>> Camera.from_matrix([[525, 0, 319.5], [0, 525, 239.5], [0, 0, 1]]).cx
        319.5
        """
        values = np.asarray(matrix, float)
        if values.size not in (9, 12, 16):
            raise ValueError(f"the camera matrix must hold 9 numbers, or 12 or 16, not {values.size}")
        square = values.reshape(4 if values.size == 16 else 3, -1)[:3, :3]
        for (fx, skew, cx), (zero, fy, cy), last in (square.tolist(), square.T.tolist()):
            if [zero, *last] == [0, 0, 0, 1] and abs(skew) <= abs(fx) / 10:
                return cls(fx, fy, cx, cy)
        raise ValueError("the camera matrix must be [fx 0 cx; 0 fy cy; 0 0 1], by rows or by columns")

    @classmethod
    def typical(cls, width: int, height: int) -> Camera:
        """A camera with a Kinect's diagonal field of view, for frames that have none."""
        focal = _KINECT_FOCAL_PER_DIAGONAL * float(np.hypot(width, height))
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    @property
    def intrinsics(self) -> tuple[float, float, float, float]:
        """(fx, fy, cx, cy), in pixels."""
        return self.fx, self.fy, self.cx, self.cy

    @property
    def distorts(self) -> bool:
        """Whether the lens differs from a pinhole."""
        return self.fisheye or bool(self.distortion)

    @property
    def format_version(self) -> int:
        """Of a file that stores this camera. Readers of version 1 would pass over its distortion."""
        return 2 if self.distorts else 1

    def pinhole(self) -> Camera:
        """The same camera without its distortion."""
        return replace(self, distortion=(), fisheye=False)

    def fields(self) -> dict[str, Any]:
        """The constructor's keywords, for storing. Those of distortion appear only where they are set."""
        fields = asdict(self)
        return {
            name: fields[name] for name in fields if fields[name] or name not in ("distortion", "fisheye")
        }

    def resized(self, old_size: tuple[int, int], new_size: tuple[int, int]) -> Camera:
        """The same view after resizing the image; sizes are (width, height)."""
        sx, sy = new_size[0] / old_size[0], new_size[1] / old_size[1]
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(self.fx * sx, self.fy * sy, cx, cy, *new_size, self.distortion, self.fisheye)

    def unproject(self, columns: ArrayLike, rows: ArrayLike, depth: ArrayLike) -> Floats:
        """Points of shape (..., 3) in camera axes, in the unit of `depth`."""
        z = np.asarray(depth, np.float32)
        x = (np.asarray(columns, np.float32) - self.cx) / self.fx
        y = (np.asarray(rows, np.float32) - self.cy) / self.fy
        if self.distorts:
            rays = undistort(x.astype(float), y.astype(float), self.distortion, self.fisheye)
            x, y = (np.asarray(side, np.float32) for side in rays)
        return np.stack(np.broadcast_arrays(x * z, y * z, z), axis=-1)

    def project(self, points: ArrayLike) -> Floats:
        """The (..., 2) columns and rows at which points of shape (..., 3), in front of the camera, appear."""
        x, y, z = np.moveaxis(np.asarray(points, float), -1, 0)
        x, y = distort(x / z, y / z, self.distortion, self.fisheye) if self.distorts else (x / z, y / z)
        return np.stack([x * self.fx + self.cx, y * self.fy + self.cy], axis=-1).astype(np.float32)


def as_camera(camera: Camera | ArrayLike | None) -> Camera | None:
    """Wherever a camera is asked for, its matrix will do."""
    if camera is None or isinstance(camera, Camera):
        return camera
    if not isinstance(camera, str | bytes) and np.ndim(camera) == 2:
        return Camera.from_matrix(camera)
    raise TypeError(f"camera must be a Camera(fx, fy, cx, cy) or a 3x3 matrix, not {type(camera).__name__}")
