"""Supports and the furniture around them: the background of table scenes."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rgbdseg.synthetic import materials, packaging, shapes
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.mesh import Mesh, box, cylinder, join, rotation, sheet
from rgbdseg.synthetic.room import tiled_in_metres
from rgbdseg.synthetic.thing import Thing

_CORNERS = np.array(list(product((-1, 1), repeat=2)))


def fixture(rng: Rng, meshes: Sequence[Mesh], texture: Array) -> Thing:
    """The meshes as one piece of background."""
    mesh = tiled_in_metres(join(meshes), log_uniform(rng, 0.4, 1.6))
    return Thing([(mesh, texture)], gloss=sometimes(rng, 0.5, 0, 0.2), dropout=sometimes(rng, 0.12, 0, 0.4))


def _legs(half: Array, height: float, girth: float) -> list[Mesh]:
    return [box((girth, girth, height), (x, y, -height - 0.005)) for x, y in _CORNERS * (half - girth)]


def desk(rng: Rng, half: Array, height: float, texture: Array, *, is_round: bool = False) -> Thing:
    """A table with its top at z = 0. A round one is the ellipse with these half axes."""
    thickness = rng.uniform(0.015, 0.06)
    if is_round:
        top = cylinder(1, thickness, 64).moved((0, 0, -thickness), np.diag([*half, 1]))
        return fixture(rng, [top, *_legs(0.6 * half, height, 0.04)], texture)
    if rng.random() < 0.2:
        thickness = rng.choice([0.2, height])  # a hanging cloth, or a counter
    top = box((*2 * half, thickness), (0, 0, -thickness))
    return fixture(rng, [top, *_legs(half, height, rng.uniform(0.03, 0.07))], texture)


def container_paint(rng: Rng) -> Array:
    """Card or plastic."""
    card = materials.hsv(30, 0.45, rng.uniform(0.45, 0.75))
    return materials.mottled(rng, card if rng.random() < 0.4 else materials.any_color(rng), 0.015)


def tote(rng: Rng, half: Array) -> Thing:
    """An open bin whose inside floor is at z = 0."""
    height, flare, lip = rng.uniform(0.07, 0.22), sometimes(rng, 0.6, 0.01, 0.04), rng.uniform(0.005, 0.025)
    rings = [(0, 0), (flare, height), (flare + lip, height), (0.005, -0.004)]
    corners = _CORNERS[[0, 1, 3, 2]]
    meshes = [box((*2 * half, 0.004), (0, 0, -0.004))]
    for side, level in product(range(4), range(3)):
        ends = corners[[side - 1, side]]
        meshes.append(
            sheet([[(*end * (half + out), z) for end in ends] for out, z in rings[level : level + 2]])
        )
    return fixture(rng, meshes, container_paint(rng))


def shelving(rng: Rng, half: Array, height: float) -> Thing:
    """Shelves open towards -y, with the main board at z = 0 and the floor `height` below."""
    gap, board = rng.uniform(0.36, 0.55), rng.uniform(0.008, 0.03)
    width, depth = 2 * half
    tall = height + gap
    meshes = [box((width, depth, board), (0, 0, level * gap - board)) for level in (-1, 0, 1)]
    meshes += [box((board, depth, tall), (side * (width + board) / 2, 0, -height)) for side in (-1, 1)]
    meshes.append(box((width, board, tall), (0, (depth + board) / 2, -height)))
    return fixture(rng, meshes, materials.wood(rng) if rng.random() < 0.5 else container_paint(rng))


def _chair(rng: Rng) -> Thing:
    seat, back = box((0.44, 0.44, 0.05), (0, 0, -0.01)), box((0.42, 0.04, 0.3), (0, 0.2, 0.16))
    posts = [box((0.03, 0.03, 0.2), (x, 0.2, 0)) for x in (-0.18, 0.18)]
    meshes = [seat, back, *posts, *_legs(np.array([0.22, 0.22]), 0.44, 0.03)]
    paint = materials.mottled(rng, materials.any_color(rng) * rng.uniform(0.2, 0.9), 0.03)
    return fixture(rng, meshes, paint).moved((0, 0, 0.445), rotation("z", rng.uniform(0, 7)))


def _clutter(rng: Rng, count: int, half: Array, height: float) -> list[Thing]:
    """Unlabelled objects in a row on a level surface."""
    things = []
    for i, thing in enumerate(shapes.random_objects(rng, count, shapes.EVERYDAY_MIX, 0)):
        at = half * ((2 * i + 1) / count - 1, rng.uniform(-0.4, 0.4))
        lift = height - thing.mesh.vertices[:, 2].min()
        things.append(Thing(thing.parts).moved((*at, lift), rotation("z", rng.uniform(0, 7))))
    return things


def furniture(rng: Rng, *, small: bool) -> list[Thing]:
    """One piece standing on the origin, with whatever is on it. `small` allows object-like things."""
    kind = pick(rng, {"chair": 3, "cabinet": 3, "desk": 2, "carton": 2 * small, "litter": 2 * small})
    half = rng.uniform((0.25, 0.2), (0.6, 0.35))
    if kind == "chair":
        return [_chair(rng)]
    if kind == "litter":
        return _clutter(rng, int(rng.integers(1, 4)), half, 0)
    if kind == "carton":
        paint = packaging.carton(rng, packaging.palette(rng, materials.hsv(30, 0.45, 0.6)))
        return [Thing([(box(rng.uniform(0.2, 0.5, 3)), paint)]).moved(turn=rotation("z", rng.uniform(0, 7)))]
    height = rng.uniform(0.45, 0.95) if kind == "desk" else rng.uniform(0.5, 1.9)
    if kind == "desk":
        piece = desk(rng, half, height, materials.furnishing(rng)).moved((0, 0, height))
    else:
        fronts = [
            box((1.9 * half[0], 0.02, 0.3 * height), (0, -half[1], z * height)) for z in (0.03, 0.35, 0.67)
        ]
        piece = fixture(rng, [box((*2 * half, height)), *fronts], materials.furnishing(rng))
    return [piece, *_clutter(rng, int(rng.integers(0, 3)), half, height)]


def sideboard(rng: Rng, half: Array, height: float) -> list[Thing]:
    """A second, cluttered table with its top at z = 0, to stand close behind the first."""
    return [
        desk(rng, half, height, materials.furnishing(rng)),
        *_clutter(rng, int(rng.integers(1, 6)), half, 0),
    ]


def wall_fitting(rng: Rng, wall: float) -> Thing:
    """A poster, a board or a cable duct on the wall y = `wall`."""
    is_duct = rng.random() < 0.35
    sides = (6, 0.1, 0.12) if is_duct else rng.uniform((0.2, 0.006, 0.2), (0.9, 0.05, 0.7))
    colors = packaging.palette(rng, materials.pale_color(rng))
    paint = materials.plain(colors[0]) if is_duct else packaging.carton(rng, colors)
    return Thing([(box(sides, (rng.uniform(-1, 1), wall, rng.uniform(0.1, 0.5))), paint)], casts_shadow=False)
