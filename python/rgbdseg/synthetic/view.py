"""A pinhole camera placed in the world, where z points up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.caching import cached_property
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick
from rgbdseg.synthetic.mesh import Mesh, rotation

KINECT_FOCAL = 525.0


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """Image `size` (width, height), `intrinsics` (fx, fy, cx, cy) and camera-to-world `pose`."""

    size: tuple[int, int]
    intrinsics: tuple[float, float, float, float]
    pose: Array

    @cached_property
    def to_camera(self) -> Array:
        """The 4x4 motion from world to camera axes."""
        return np.linalg.inv(self.pose)

    @cached_property
    def rays(self) -> tuple[Array, Array]:
        """x / z as a row and y / z as a column."""
        fx, fy, cx, cy = self.intrinsics
        x, y = (np.arange(side, dtype=np.float32) for side in self.size)
        return (x[None, :] - cx) / fx, (y[:, None] - cy) / fy

    def rasterize(self, mesh: Mesh) -> tuple[Array, Array]:
        """Each pixel's depth and nearest triangle: infinity and -1 where there is none."""
        return _core.rasterize(mesh.vertices, mesh.triangles, self.to_camera, self.intrinsics, *self.size)

    def silhouette_pixels(self, mesh: Mesh) -> int:
        """How many pixels the mesh would cover alone, up to one image size beyond each border."""
        fx, fy, cx, cy = self.intrinsics
        points = mesh.moved(self.to_camera[:3, 3], self.to_camera[:3, :3]).vertices
        pixels = points[:, :2] / np.maximum(points[:, 2:], 1e-3) * (fx, fy) + (cx, cy)
        size = np.array(self.size)
        left, top = np.clip(np.floor(pixels.min(axis=0)), -size, 2 * size).astype(int).tolist()
        right, bottom = np.clip(np.ceil(pixels.max(axis=0)), -size, 2 * size).astype(int).tolist()
        window = Viewpoint((right - left + 1, bottom - top + 1), (fx, fy, cx - left, cy - top), self.pose)
        return int(np.count_nonzero(window.rasterize(mesh)[1] >= 0))


def look_at(
    target: ArrayLike,
    distance: float,
    pitch: float,
    yaw: float = 0.0,
    roll: float = 0.0,
    *,
    size: tuple[int, int],
    focal: float,
) -> Viewpoint:
    """A view of `target`. Angles are in radians; at zero the camera is level and looks along y."""
    pose = np.eye(4)
    pose[:3, :3] = rotation("z", yaw) @ rotation("x", -np.pi / 2 - pitch) @ rotation("z", roll)
    pose[:3, 3] = np.asarray(target) - distance * pose[:3, 2]
    return Viewpoint(size, (float(focal), float(focal), (size[0] - 1) / 2, (size[1] - 1) / 2), pose)


def vga_scale(size: tuple[int, int]) -> float:
    """Pixels of this image for each pixel of a 640x480 image that fits inside it."""
    return min(size[0] / 640, size[1] / 480)


def random_lens(rng: Rng) -> tuple[tuple[int, int], float]:
    """An image size and a focal length in its pixels."""
    size = pick(rng, {(640, 480): 0.8, (320, 240): 0.1, (848, 480): 0.1})
    focal = rng.uniform(515, 620) if rng.random() < 0.55 else log_uniform(rng, 380, 1100)
    return size, focal * vga_scale(size)
