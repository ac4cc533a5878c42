"""Triangle meshes and the few solids that everything is built from. Lengths are in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg.synthetic.chance import Array


def rotation(axis: str, angle: float) -> Array:
    """The 3x3 right-handed rotation by `angle` radians about "x", "y" or "z"."""
    i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    matrix = np.eye(3)
    matrix[i, i] = matrix[j, j] = np.cos(angle)
    matrix[j, i] = np.sin(angle)
    matrix[i, j] = -matrix[j, i]
    return matrix


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices (N, 3), texture coordinates (N, 2) and triangles (M, 3).

    Shading is smooth across shared vertices, so a sharp edge repeats its vertices.
    """

    vertices: Array
    uv: Array
    triangles: Array

    def moved(self, shift: ArrayLike = 0.0, turn: Array | None = None) -> "Mesh":
        """The mesh after the linear map `turn` and then the `shift`."""
        vertices = self.vertices if turn is None else self.vertices @ turn.T
        return Mesh(vertices + np.asarray(shift), self.uv, self.triangles)

    def tiled(self, repeats: float) -> "Mesh":
        """The mesh with its texture repeated."""
        return Mesh(self.vertices, self.uv * repeats, self.triangles)

    def area(self) -> float:
        """The area of one side."""
        a, b, c = self.vertices[self.triangles.T]
        return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def join(meshes: Sequence[Mesh]) -> Mesh:
    """All the meshes as one, in order."""
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]]).tolist()
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([m.triangles + start for m, start in zip(meshes, starts, strict=True)]),
    )


@lru_cache(maxsize=256)
def _grid(rows: int, columns: int, closed: bool) -> tuple[Array, Array]:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    u = np.linspace(0.001, 0.999, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
        u = 0.999 - np.abs(np.linspace(-0.998, 0.998, columns, endpoint=False))  # mirrored: no seam
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    uv = np.stack(np.meshgrid(u, np.linspace(0.001, 0.999, rows)), axis=-1)
    return uv.reshape(-1, 2), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def sheet(points: ArrayLike, *, closed: bool = False) -> Mesh:
    """The surface through a (rows, columns, 3) grid. If `closed`, each row is a ring."""
    grid = np.asarray(points, dtype=np.float64)
    return Mesh(grid.reshape(-1, 3), *_grid(grid.shape[0], grid.shape[1], closed))


def _unit_box() -> Mesh:
    faces = []
    for axis in range(3):
        for side in (-0.5, 0.5):
            corners = [[np.insert([u, v], axis, side) for u in (-0.5, 0.5)] for v in (0.5, -0.5)]
            face = sheet(corners)
            uv = (face.uv * (0.97, 1) + (axis + 0.015, 0)) / (3, 1)
            faces.append(Mesh(face.vertices, uv, face.triangles))
    return join(faces).moved((0, 0, 0.5))


_UNIT_BOX = _unit_box()


def box(sides: ArrayLike, at: ArrayLike = 0.0) -> Mesh:
    """A box with the middle of its base `at`. Its x, y and z faces each get a third of a texture."""
    return _UNIT_BOX.moved(at, np.diag(np.asarray(sides)))


def lathe(profile: ArrayLike, segments: int = 28, squareness: float = 2.0) -> Mesh:
    """A profile of (radius, height) pairs turned about z. Corners over 55 degrees stay sharp.

    A `squareness` above 2 turns the circular section into a rounded square.
    """
    points = np.asarray(profile, dtype=np.float64)
    steps = np.diff(points[:, 0] + 1j * points[:, 1])
    repeats = np.ones(len(points), int)
    repeats[1:-1] += np.abs(np.angle(steps[1:] * steps[:-1].conj())) > np.radians(55)
    along = np.repeat(np.concatenate([[0], np.cumsum(np.abs(steps))]), repeats)
    radius, height = np.repeat(points, repeats, axis=0).T[..., None]
    angle = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    x, y = np.cos(angle), np.sin(angle)
    radius = radius / (np.abs(x) ** squareness + np.abs(y) ** squareness) ** (1 / squareness)
    mesh = sheet(np.stack([radius * x, radius * y, height + 0 * x], axis=-1), closed=True)
    v = np.repeat(0.999 - 0.998 * along / along[-1], segments)
    return Mesh(mesh.vertices, np.column_stack([mesh.uv[:, 0], v]), mesh.triangles)


def cylinder(radius: float, height: float, segments: int = 28) -> Mesh:
    """A closed cylinder standing on the origin."""
    return lathe([(0, 0), (radius, 0), (radius, height), (0, height)], segments)


def tube(x: Array, z: Array, radius: ArrayLike, segments: int = 8) -> Mesh:
    """A tube along a path in the xz plane, with one radius or one for each point."""
    heading = np.arctan2(np.gradient(z), np.gradient(x))[:, None]
    angle = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    radii = np.broadcast_to(np.asarray(radius), x.shape)[:, None]
    outward, sideways = radii * np.cos(angle), radii * np.sin(angle)
    ring_x, ring_z = x[:, None] - outward * np.sin(heading), z[:, None] + outward * np.cos(heading)
    return sheet(np.stack([ring_x, sideways, ring_z], axis=-1), closed=True)
