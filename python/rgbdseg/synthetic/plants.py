"""Whole plants and their pots. Each grows from the origin."""

from collections.abc import Sequence

import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng
from rgbdseg.synthetic.leaves import LeafPainter, Species, blade
from rgbdseg.synthetic.mesh import Mesh, join, lathe, rotation, sheet, tube
from rgbdseg.synthetic.scene import ObjectFacts
from rgbdseg.synthetic.thing import Part, Thing

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_STEPS = np.linspace(0, 1, 5)


def _leaf(parts: Sequence[Part], species: Species, plant: int) -> Thing:
    area = sum(mesh.area() for mesh, _ in parts)
    return Thing(parts, ObjectFacts("leaf", area=area, plant=plant), gloss=species.gloss)


def _stalk_paint(color: Array) -> Array:
    return materials.plain(color * (1.25, 1.15, 1.05))


def _above_ground(mesh: Mesh, clearance: float) -> Mesh:
    """The mesh with whatever would droop into the ground lying on it."""
    vertices = mesh.vertices.copy()
    softness = 0.004
    vertices[:, 2] = clearance + softness * np.logaddexp(0, (vertices[:, 2] - clearance) / softness)
    return Mesh(vertices, mesh.uv, mesh.triangles)


def stemmed(rng: Rng, species: Species, leaves: int, radius: float, height: float, plant: int) -> list[Thing]:
    """Leaves on stalks up a stem, in a spiral or at random. Stem and stalks are background."""
    painter = LeafPainter(rng, species)
    thickness = radius * rng.uniform(0.006, 0.011)
    lean = height * rng.normal(0, 0.1)
    disorder = rng.choice([0.15, 0.35, 1.0])
    narrowing = rng.uniform(0.45, 0.9)
    blade_length = radius * rng.uniform(0.46, 0.7) * min(1.3, (22 / leaves) ** 0.25)
    wood = [tube(lean * _STEPS**2, height * _STEPS, 2 * thickness)]
    things = []
    for i in range(leaves):
        level = (i + rng.random()) / leaves
        up = 0.3 + 0.7 * level
        length = blade_length * rng.uniform(0.8, 1.2) * (1 - 0.2 * level)
        reach = max(radius - 0.8 * length, 0.15 * radius) * (1 - narrowing * level)
        reach *= rng.uniform(0.55, 1.15)
        climb = reach * rng.uniform(0.1, 0.7)
        node = (lean * up**2, 0, height * up)
        turn = rotation("z", i * _GOLDEN_ANGLE + rng.normal(0, disorder))
        rise = 0.45 * species.droop - 0.15 + 0.35 * level + rng.normal(0, 0.22)
        mesh = blade(rng, species, length, rise).moved((reach, 0, climb)).moved(node, turn)
        paint = painter.texture(painter.color())
        things.append(_leaf([(_above_ground(mesh, 0.012 * level), paint)], species, plant))
        stalk = tube(reach * _STEPS, climb * _STEPS * (2 - _STEPS), thickness, 5)
        wood.append(stalk.moved(node, turn))
    bark = painter.color() if rng.random() < 0.7 else materials.hsv(35, 0.55, 0.35)
    return [*things, Thing([(join(wood), _stalk_paint(bark))])]


def rosette(
    rng: Rng, species: Species, leaves: int, radius: float, stalk_share: float, plant: int
) -> list[Thing]:
    """Leaves from one crown, the young ones smaller and steeper. A stalk is part of its leaf."""
    painter = LeafPainter(rng, species)
    smallest, steepest = rng.uniform(0.25, 0.6), rng.uniform(0.5, 1.1)
    start = rng.uniform(0, 2 * np.pi)
    things = []
    for i in range(leaves):
        youth = i / max(leaves - 1, 1)
        size = radius * (1 - (1 - smallest) * youth) * rng.uniform(0.85, 1.1)
        if 4 < leaves < 10 and i < 2 and rng.random() < 0.6:
            size *= 0.5  # a seedling still has its two small seed leaves
        stalk = size * stalk_share * rng.uniform(0.7, 1.2) * (1 - 0.4 * youth)
        rise = 0.15 + steepest * youth + rng.normal(0, 0.07)
        joint = stalk * np.array([np.cos(rise), 0, np.sin(rise)])
        color = painter.color() * (1 + 2 * species.color_spread * (youth - 0.5))
        mesh = blade(rng, species, size - stalk, rise + 0.25 * species.droop, 0.16).moved(joint)
        parts = [(mesh, painter.texture(color))]
        if stalk:
            half_width = np.array([0, 1, 0]) * (0.006 * radius + 0.012 * size)
            ribbon = [[at - half_width, at + half_width] for at in (0 * joint, 1.12 * joint)]
            parts.append((sheet(ribbon), _stalk_paint(color)))
        turn = rotation("z", start + i * _GOLDEN_ANGLE + rng.normal(0, 0.22))
        clearance = radius * (0.02 + 0.08 * youth)
        parts = [(_above_ground(m.moved(turn=turn), clearance), paint) for m, paint in parts]
        things.append(_leaf(parts, species, plant))
    return things


def pot(rng: Rng, radius: float, height: float) -> list[Thing]:
    """A pot on the ground, and its soil at `height`."""
    rim, wall = height + 0.12 * radius, 0.92 * radius
    profile = [(0.72 * radius, 0), (radius, rim), (wall, rim), (0.97 * wall, height - 0.01)]
    terracotta = materials.hsv(rng.normal(18, 4), 0.6, rng.uniform(0.45, 0.75))
    color = terracotta if rng.random() < 0.5 else materials.any_color(rng) * rng.uniform(0.3, 1)
    squareness = 2 if rng.random() < 0.8 else 8
    earth = lathe([(r * wall, height) for r in np.linspace(1, 0, 6)], squareness=squareness)
    bumps = rng.normal(0, 0.015 * radius, (len(earth.vertices), 1)) * (0, 0, 1)
    earth = Mesh(earth.vertices + bumps, earth.vertices[:, :2] * 4, earth.triangles)
    return [
        Thing([(lathe(profile, squareness=squareness), materials.plain(color))], gloss=0.1),
        Thing([(earth, materials.soil(rng))]),
    ]
