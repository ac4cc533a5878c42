"""Household objects, each made upright about the origin from a palette of colours."""

from collections.abc import Callable

import numpy as np

from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick, sometimes
from rgbdseg.synthetic.gadgets import GADGETS
from rgbdseg.synthetic.mesh import Mesh, cylinder, lathe, sheet, tube
from rgbdseg.synthetic.solids import ON_EDGE, ON_SIDE, as_object, cuboid, finish, rounded, vessel
from rgbdseg.synthetic.thing import Thing


def _box(rng: Rng, colors: Array) -> Thing:
    length = rng.uniform(0.08, 0.28)
    width = length * rng.uniform(0.4, 0.9)
    sides = np.array([length, width, max(0.02, width * rng.uniform(0.22, 0.9))])
    thing = cuboid(rng, "box", sides, packaging.carton(rng, colors))
    return thing.moved(turn=(None, None, ON_SIDE, ON_EDGE)[rng.integers(4)])


def block(rng: Rng) -> Thing:
    """A cube, slab or bar of one colour, lying or standing."""
    length = rng.uniform(0.06, 0.36)
    sides = np.array([length, length * log_uniform(rng, 0.15, 1), log_uniform(rng, 0.015, 0.12)])
    thing = cuboid(rng, "box", sides.clip(min=0.015), materials.plain(materials.any_color(rng)))
    return thing.moved(turn=ON_SIDE if rng.random() < 0.2 else None)


def _book(rng: Rng, colors: Array) -> Thing:
    width = rng.uniform(0.11, 0.21)
    sides = np.array([width, width * rng.uniform(1.2, 1.55), log_uniform(rng, 0.007, 0.05)])
    thing = cuboid(rng, "book", sides, packaging.book(rng, colors))
    return thing.moved(turn=ON_EDGE if sides[2] > 0.025 and rng.random() < 0.3 else None)


def _can(rng: Rng, colors: Array) -> Thing:
    squat = rng.random() < 0.25
    radius = rng.uniform(0.04, 0.1) if squat else rng.uniform(0.025, 0.055)
    height = rng.uniform(0.03, 0.09) if squat else rng.uniform(0.07, 0.24)
    lip, recess = sometimes(rng, 0.4, 0.001, 0.003), rng.uniform(0.0005, 0.006)
    outer, inner, top = radius + lip, radius - 0.003, height + 0.001
    skirt = height - (rng.uniform(0.008, 0.02) if lip else 0.002)
    lid = lathe(
        [
            (radius - 1e-4, skirt),
            (outer, skirt),
            (outer, top),
            (inner, top),
            (inner, top - recess),
            (0, top - recess),
        ]
    )
    lid = Mesh(lid.vertices, lid.vertices[:, :2] / (2.1 * outer) + 0.5, lid.triangles)
    lid_colors = colors if rng.random() < 0.5 else np.roll(colors, rng.integers(1, 5), axis=0)
    parts = [
        (lathe([(radius, 0), (radius, skirt)]), finish(rng, colors, 0.8)),
        (lathe([(0, 0), (radius, 0)]), materials.plain(lid_colors[0])),
        (lid, finish(rng, lid_colors, 0.35)),
    ]
    lying = not squat and rng.random() < 0.3
    return as_object(rng, "can", parts, 0.5).moved(turn=ON_SIDE if lying else None)


def _bottle(rng: Rng, colors: Array) -> Thing:
    radius, height = rng.uniform(0.028, 0.055), rng.uniform(0.13, 0.28)
    neck, shoulder = rng.uniform(0.011, 0.022), height * rng.uniform(0.5, 0.75)
    t = np.linspace(0, 1, 7)
    radii = neck + (radius - neck) * (1 + np.cos(np.pi * t)) / 2
    taper = np.column_stack([radii, shoulder + t * (0.9 * height - shoulder)])
    squareness = rng.choice([2, 2, 3, 5])
    body = lathe([(0, 0), (radius, 0), *taper], squareness=squareness)
    label = lathe(
        [(radius + 5e-4, shoulder * at) for at in (rng.uniform(0, 0.4), 0.95)], squareness=squareness
    )
    flatten = np.diag([1 - sometimes(rng, 0.4, 0.2, 0.45), 1, 1])
    label_colors = np.roll(colors, rng.choice([0, 2, 4]), axis=0)
    cap = cylinder(neck * 1.1, 0.11 * height, 14).moved((0, 0, 0.89 * height))
    parts = [
        (body.moved(turn=flatten), materials.plain(colors[0])),
        (label.moved(turn=flatten), finish(rng, label_colors, 0.9)),
        (cap, materials.plain(colors[rng.integers(6)])),
    ]
    return as_object(rng, "bottle", parts, 0.6).moved(turn=ON_SIDE if rng.random() < 0.25 else None)


def _cup(rng: Rng, colors: Array) -> Thing:
    radius = rng.uniform(0.032, 0.055) if rng.random() < 0.8 else rng.uniform(0.06, 0.09)
    parts = vessel(rng, colors, radius, radius * rng.uniform(1.6, 3), rng.uniform(0.6, 0.9), 1)
    turn = (None, None, None, ON_SIDE, ON_SIDE @ ON_SIDE)[rng.integers(5)]
    return as_object(rng, "cup", parts, 0.5).moved(turn=turn)


def _mug(rng: Rng, colors: Array) -> Thing:
    radius, height = rng.uniform(0.036, 0.055), rng.uniform(0.075, 0.12)
    arc = np.linspace(-1.75, 1.75, 10)
    x, z = radius + rng.uniform(0.025, 0.038) * np.cos(arc), height * (0.52 + 0.3 * np.sin(arc))
    handle = (tube(x, z, rng.uniform(0.005, 0.008)), materials.plain(colors[0]))
    parts = [*vessel(rng, colors, radius, height, rng.uniform(0.85, 1), 2), handle]
    return as_object(rng, "mug", parts, 0.7).moved(turn=ON_EDGE if rng.random() < 0.1 else None)


def _bowl(rng: Rng, colors: Array) -> Thing:
    radius = rng.uniform(0.06, 0.13)
    parts = vessel(rng, colors, radius, radius * rng.uniform(0.5, 0.9), rng.uniform(0.35, 0.6), 2.4)
    return as_object(rng, "bowl", parts, 0.6).moved(turn=ON_SIDE @ ON_SIDE if rng.random() < 0.12 else None)


def _plate(rng: Rng, colors: Array) -> Thing:
    parts = vessel(rng, colors, rng.uniform(0.08, 0.13), rng.uniform(0.014, 0.028), 0.6, 1.2)
    return as_object(rng, "plate", parts, 0.6)


def _ball(rng: Rng, colors: Array) -> Thing:
    radius = log_uniform(rng, 0.025, 0.075)
    return as_object(rng, "ball", [(rounded(rng, np.full(3, radius)), finish(rng, colors, 0.5))], 0.5)


def _fruit(rng: Rng, _colors: Array) -> Thing:
    radii = rng.uniform(0.028, 0.045) * np.array([rng.uniform(1, 1.5), 1, rng.uniform(0.85, 1)])
    color = materials.hsv(rng.uniform(-5, 90), rng.uniform(0.6, 0.95), rng.uniform(0.55, 0.95))
    skin = materials.mottled(rng, color, rng.uniform(0.01, 0.08))
    return as_object(rng, "fruit", [(rounded(rng, radii, lumpiness=0.025), skin)], 0.4)


def _banana(rng: Rng, _colors: Array) -> Thing:
    t = np.linspace(-1, 1, 13)
    half = rng.uniform(0.07, 0.1)
    mesh = tube(half * t, half * rng.uniform(0.25, 0.55) * t**2, 0.018 * np.sqrt(1 - t**4))
    skin = materials.mottled(rng, materials.hsv(rng.normal(52, 6), 0.75, 0.87), 0.04)
    return as_object(rng, "banana", [(mesh, skin)], 0.15).moved(turn=ON_EDGE)


def _bag(rng: Rng, colors: Array) -> Thing:
    """A crumpled pillow."""
    x, y = np.meshgrid(np.linspace(-1, 1, 19), np.linspace(-1, 1, 19))
    length, thickness = rng.uniform(0.06, 0.14), rng.uniform(0.012, 0.04)
    width = length * rng.uniform(0.5, 0.85)
    crumple = rng.uniform(0.04, 0.2) * (noise(rng, x.shape, 5) - np.abs(noise(rng, x.shape, 2.5)))
    bulge = thickness * (1 - x**2) ** 0.8 * np.sqrt(1 - y**4)
    outline = length * x, width * y * (0.9 + 0.1 * x**2 + 0.03 * noise(rng, x.shape, 5))
    texture = finish(rng, colors, 0.8)
    parts = [
        (sheet(np.dstack([*outline, side * bulge + thickness * crumple])), texture) for side in (1.2, -0.6)
    ]
    return as_object(rng, "bag", parts, 0.7).moved(turn=ON_SIDE if rng.random() < 0.15 else None)


def _tool(rng: Rng, colors: Array) -> Thing:
    """An L, T or H of bars, such as a drill or a hammer."""
    length, girth = rng.uniform(0.06, 0.11), rng.uniform(0.01, 0.022)
    head = np.array([rng.uniform(0.04, 0.085), *[girth * rng.uniform(1, 1.5)] * 2])
    offset = head[0] * rng.uniform(0, 0.7)
    meshes = [
        rounded(rng, np.array([girth * 1.2, girth, length]), 4),
        rounded(rng, head, rng.uniform(2.5, 6)).moved((offset, 0, 0.85 * length)),
        cylinder(0.45 * girth, 0.04, 10).moved((offset + 0.9 * head[0], 0, 0.85 * length), ON_SIDE),
    ]
    has_foot = rng.random() < 0.5
    if has_foot:
        meshes.append(rounded(rng, np.array([0.045, 0.03, 0.02]), 6).moved((0.01, 0, -0.9 * length)))
    parts = [(mesh, materials.plain(colors[rng.choice([0, 0, 0, 5, 2])])) for mesh in meshes]
    return as_object(rng, "tool", parts).moved(turn=None if has_foot and rng.random() < 0.5 else ON_EDGE)


def _toy(rng: Rng, colors: Array) -> Thing:
    """A body with limbs."""
    radii = rng.uniform(0.025, 0.06, 3)
    squareness, fur = rng.choice([2, 2, 5]), rng.uniform(0, 0.08)
    parts = [(rounded(rng, radii, squareness, 0.04), finish(rng, colors, 0.3))]
    for direction in rng.normal(0, (1, 1, 0.6), (rng.integers(1, 6), 3)):
        limb = rounded(rng, radii.mean() * rng.uniform(0.25, 0.8, 3), squareness)
        paint = materials.mottled(rng, colors[rng.choice([0, 0, 0, 1, 2])], fur, 16)
        parts.append((limb.moved(radii * direction / np.linalg.norm(direction)), paint))
    return as_object(rng, "toy", parts)


_MAKERS: dict[str, tuple[Callable[[Rng, Array], Thing], float]] = {
    "box": (_box, 30),
    "book": (_book, 10),
    "can": (_can, 14),
    "bottle": (_bottle, 8),
    "cup": (_cup, 4),
    "mug": (_mug, 6),
    "bowl": (_bowl, 6),
    "plate": (_plate, 2),
    "ball": (_ball, 2),
    "fruit": (_fruit, 4),
    "banana": (_banana, 2),
    "bag": (_bag, 5),
    "tool": (_tool, 4),
    "toy": (_toy, 4),
}
EVERYDAY_MIX = {kind: float(weight) for kind, (_, weight) in _MAKERS.items()}
WIDE_MIX = {**EVERYDAY_MIX, "box": 16.0, "can": 9.0, **{kind: float(w) for kind, (_, w) in GADGETS.items()}}
_ALL_MAKERS = _MAKERS | GADGETS


def random_objects(rng: Rng, count: int, mix: dict[str, float], likeness: float) -> list[Thing]:
    """Objects of the kinds in `mix`. A share `likeness` repeat the last one, or at least its colours."""
    things: list[Thing] = []
    colors = np.empty(0)
    for _ in range(count):
        if not things or rng.random() >= likeness:
            colors = packaging.palette(rng, materials.any_color(rng))
        elif rng.random() < 0.3:
            things.append(things[-1])
            continue
        things.append(_ALL_MAKERS[pick(rng, mix)][0](rng, colors))
    return things
