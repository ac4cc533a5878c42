"""Bins and cabinets. The inside floor, or the main board, is at z = 0."""

from itertools import pairwise

import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng, pick, sometimes
from rgbdseg.synthetic.furniture import container_paint, fixture
from rgbdseg.synthetic.mesh import Mesh, box, rotation, sheet
from rgbdseg.synthetic.thing import Thing

BIN_BASE = 0.008  # from a bin's inside floor down to what it stands on
_SIDE_POINTS, _CORNER_POINTS = 26, 3


def _outline(half: Array, radius: float) -> tuple[Array, Array]:
    """The (N, 2) points of a rectangle with rounded corners, and their outward normals."""
    points, normals = [], []
    along = np.append(np.linspace(-1, 1, _SIDE_POINTS), np.ones(_CORNER_POINTS))
    bend = np.append(np.zeros(_SIDE_POINTS), np.linspace(0, np.pi / 2, _CORNER_POINTS + 2)[1:-1])
    for side in range(4):
        turn = rotation("z", side * np.pi / 2)[:2, :2].T
        normals.append(np.column_stack([np.cos(bend), np.sin(bend)]) @ turn)
        straight = np.column_stack([np.ones_like(along), along]) @ turn
        points.append(straight * (half - radius) + radius * normals[-1])
    return np.vstack(points), np.vstack(normals)


def open_bin(rng: Rng, half: Array, height: float, slope: float) -> Thing:
    """A bin whose walls lean out by `slope` radians, and are plain, ribbed, stepped or slotted."""
    points, normals = _outline(half, rng.uniform(0.002, 0.035))
    place = np.tile(np.arange(_SIDE_POINTS + _CORNER_POINTS), 4)
    style = pick(rng, {"plain": 4, "ribbed": 3, "stepped": 3, "slotted": 1})
    ribs = (style == "ribbed") * rng.uniform(0.004, 0.014) * (place % rng.choice([4, 6, 8]) > 1)
    ledge, lip = (style == "stepped") * rng.uniform(0.008, 0.025), rng.uniform(0.004, 0.03)
    knee = rng.uniform(0.35, 0.7)

    def ring(share: float, out: Array | float) -> Array:
        xy = points + normals * np.reshape(out + share * height * np.tan(slope), (-1, 1))
        return np.column_stack([xy, np.full(len(xy), share * height)])

    rings = [ring(0, 0) * 0, ring(0, ribs), ring(knee, ribs), ring(knee, ribs + ledge)]
    rings += [ring(share, ribs + ledge) for share in (0.74, 0.9, 1)]
    rings += [ring(share, ribs.max() + ledge + lip) for share in (1, 0.92)]
    meshes = [sheet(pair, closed=True) for pair in pairwise(rings)]

    def pierce(band: int, holes: Array) -> None:
        mesh = meshes[band]
        meshes[band] = Mesh(mesh.vertices, mesh.uv, mesh.triangles[~holes.repeat(2)])

    if rng.random() < 0.5:  # a hand hole at each end
        pierce(4, (np.abs(place - 12) < 5) & (normals[:, 0] ** 2 > 0.5))
    if style == "slotted":
        pierce(1, place % 2 == 1)
    if rng.random() < 0.25:
        ridges = np.linspace(-0.8, 0.8, rng.integers(3, 9)) * half[0]
        meshes += [box((0.008, 1.7 * half[1], 0.002), (x, 0, 0)) for x in ridges]
    plastic = materials.hsv(
        rng.choice([5, 215, 215, 50, 130]), rng.uniform(0.55, 0.9), rng.uniform(0.45, 0.85)
    )
    paint = materials.mottled(rng, plastic, 0.015) if rng.random() < 0.45 else container_paint(rng)
    return fixture(rng, meshes, paint)


def cabinet(rng: Rng, half: Array, gap: float, height: float) -> Thing:
    """Three boards `gap` apart, open towards -y, with the room's floor `height` below the middle one."""
    board, lip = rng.uniform(0.004, 0.025), sometimes(rng, 0.4, 0.01, 0.03)
    width, depth = 2 * half
    levels = gap * np.array([-1, 0, 1])
    meshes = [box((width, depth, board), (0, 0, z - board)) for z in levels]
    meshes += [box((width, 0.004, board + lip), (0, -half[1], z - board)) for z in levels]
    meshes.append(box((width, board, height + gap), (0, half[1] + board / 2, -height)))
    is_rack = rng.random() < 0.25
    for x in (-half[0] - board / 2, half[0] + board / 2):
        sides, y = ((0.035, 0.035), -half[1]) if is_rack else ((board, depth), 0)
        meshes.append(box((*sides, height + gap), (x, y, -height)))
    return fixture(rng, meshes, materials.wood(rng) if rng.random() < 0.4 else container_paint(rng))
