"""The exact, per-pixel geometry of a scene, which the colour and depth models both start from."""

from collections.abc import Sequence

import numpy as np

from rgbdseg import _core
from rgbdseg.synthetic.chance import Array
from rgbdseg.synthetic.mesh import join
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import Viewpoint


class Capture:
    """What each pixel of a view sees. The things must fill the view.

    Attributes:
        depth: (H, W) metres.
        owner: (H, W) indices into `things`.
        normals: (H, W, 3) in camera axes.
        albedo: (H, W, 3) RGB uint8.
        facing: (H, W) cosine between the normal and the direction to the camera.
    """

    def __init__(self, things: Sequence[Thing], view: Viewpoint) -> None:
        self.things = things
        self.view = view
        parts = [part for thing in things for part in thing.parts]
        mesh = join([thing.mesh for thing in things])
        part_of = np.repeat(np.arange(len(parts), dtype=np.int32), [len(m.triangles) for m, _ in parts])
        thing_of = np.repeat(np.arange(len(things)), [len(thing.parts) for thing in things])
        self.depth, nearest = view.rasterize(mesh)
        self.owner: Array = thing_of[part_of].take(nearest)
        self.normals, self.albedo = _core.sample_surface(
            mesh.vertices,
            mesh.triangles,
            mesh.uv,
            part_of,
            [texture for _, texture in parts],
            view.to_camera,
            view.intrinsics,
            nearest,
        )
        x, y = view.rays
        self._ray_length = np.sqrt(x * x + (y * y + 1))
        self.facing = self.towards_camera(*np.moveaxis(self.normals, -1, 0))
        self._casters = join([thing.mesh for thing in things if thing.casts_shadow])

    def towards_camera(self, x: Array | float, y: Array | float, z: Array | float) -> Array:
        """The cosine between a unit vector and each pixel's direction to the camera."""
        ray_x, ray_y = self.view.rays
        cosine: Array = -(ray_x * x + (ray_y * y + z)) / self._ray_length
        return cosine

    def per_pixel(self, values: Sequence[float]) -> Array:
        """One value for each thing, spread over its pixels."""
        return np.array(values, np.float32).take(self.owner)

    def lit_from(self, source: Viewpoint, softness: float = 0.0, stride: int = 1) -> Array:
        """The share of each pixel that light from `source` reaches; `softness` is in metres.

        The result has one pixel for every `stride` along each side.
        """
        fx, fy, cx, cy = (value / stride for value in self.view.intrinsics)
        return _core.lit_share(
            np.ascontiguousarray(self.depth[::stride, ::stride]),
            np.ascontiguousarray(self.normals[::stride, ::stride]),
            (fx, fy, cx, cy),
            source.rasterize(self._casters)[0],
            source.intrinsics,
            source.to_camera @ self.view.pose,
            softness,
        )
