"""The solids and finishes that objects are put together from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, sometimes
from rgbdseg.synthetic.mesh import Mesh, box, join, lathe, rotation, sheet
from rgbdseg.synthetic.scene import ObjectFacts
from rgbdseg.synthetic.thing import Part, Thing

ON_SIDE = rotation("y", np.pi / 2)
ON_EDGE = rotation("x", np.pi / 2)


def as_object(rng: Rng, kind: str, parts: Sequence[Part], shine: float = 0.3) -> Thing:
    """The parts as one labelled object, with a gloss of up to `shine`."""
    dropout = sometimes(rng, 0.15 + 0.4 * shine, 0.1, 1)
    return Thing(parts, ObjectFacts(kind), gloss=rng.uniform(0, shine), dropout=dropout)


def finish(rng: Rng, colors: Array, printed_share: float) -> Array:
    """A printed texture with the given probability, and otherwise the main colour."""
    if rng.random() < printed_share:
        return packaging.printed(rng, colors, rng.uniform(0.4, 1.3))
    return materials.plain(colors[0])


def cuboid(rng: Rng, kind: str, sides: Array, texture: Array) -> Thing:
    """A box-shaped object that knows its sides."""
    longest, middle, shortest = sorted(sides.tolist(), reverse=True)
    thing = as_object(rng, kind, [(box(sides), texture)], 0.2)
    return replace(thing, facts=ObjectFacts(kind, sides=(longest, middle, shortest)))


def rounded(rng: Rng, radii: Array, squareness: float = 2, lumpiness: float = 0.0) -> Mesh:
    """An ellipsoid about the origin or, with a higher squareness, a rounded block."""
    angle = np.linspace(-np.pi / 2, np.pi / 2, 15)
    profile = np.column_stack([np.cos(angle), np.sin(angle)])
    profile /= np.linalg.norm(profile, squareness, axis=1, keepdims=True)
    mesh = lathe(profile, 24, squareness)
    lumps = np.sin(mesh.vertices @ rng.normal(0, 2.2, (3, 4)) + rng.uniform(0, 6, 4)).sum(axis=1)
    return Mesh(mesh.vertices * (1 + lumpiness * lumps[:, None]) * radii, mesh.uv, mesh.triangles)


def vessel(rng: Rng, colors: Array, radius: float, height: float, foot: float, belly: float) -> list[Part]:
    """A thin open wall. `foot` is the base's share of the radius; `belly` above 1 rounds the side."""
    t = np.linspace(0, 1, 7)
    outside = np.column_stack([radius * (foot + (1 - foot) * t), height * t**belly])
    wall = rng.uniform(0.002, 0.006)
    inside = outside[::-1] + np.column_stack([np.full(7, -wall), wall * t])
    squareness = 2 if rng.random() < 0.88 else 6
    lining = colors[rng.choice([0, 0, 4, 2])]
    return [
        (lathe([(0, 0), *outside], squareness=squareness), finish(rng, colors, 0.35)),
        (lathe([outside[-1], *inside, (0, wall)], squareness=squareness), materials.plain(lining)),
    ]


def rod(start: ArrayLike, end: ArrayLike, radius: float, taper: float = 1.0) -> Mesh:
    """A bar with blunt ends between two points, `taper` times as thick at the second."""
    x, y, z = step = np.subtract(end, start)
    length, tip = float(np.linalg.norm(step)), radius * taper
    profile = [(0, -0.7 * radius), (0.7 * radius, -0.5 * radius), (radius, 0), (tip, length)]
    profile += [(0.7 * tip, length + 0.5 * tip), (0, length + 0.7 * tip)]
    turn = rotation("z", np.arctan2(y, x)) @ rotation("y", np.arctan2(np.hypot(x, y), z))
    return lathe(profile, 10).moved(start, turn)


def bevelled_box(sides: ArrayLike, radius: float) -> Mesh:
    """As `box`, with its edges rounded to this radius."""
    half, sharp = np.asarray(sides) / 2, box(sides)
    if not radius:
        return sharp
    radius = min(radius, 0.8 * half.min())
    faces = []
    for corners, uv in zip(sharp.vertices.reshape(6, 4, 3), sharp.uv.reshape(6, 4, 2), strict=True):
        spans = corners[1:3] - corners[0]
        u, v = (np.array([0, share, 1 - share, 1]) for share in radius / np.abs(spans).sum(axis=1))
        grid = np.stack(np.meshgrid(u, v), axis=-1)
        face = sheet(corners[0] + grid @ spans)
        faces.append(Mesh(face.vertices, uv[0] + grid.reshape(-1, 2) @ (uv[1:3] - uv[0]), face.triangles))
    mesh = join(faces)
    core = np.clip(mesh.vertices, sharp.vertices.min(axis=0) + radius, sharp.vertices.max(axis=0) - radius)
    outward = mesh.vertices - core
    return replace(mesh, vertices=core + radius * outward / np.linalg.norm(outward, axis=1, keepdims=True))


def scaled(thing: Thing, factor: float) -> Thing:
    """The thing at another size."""
    facts = thing.facts
    if facts and facts.sides:
        longest, middle, shortest = (factor * side for side in facts.sides)
        facts = replace(facts, sides=(longest, middle, shortest))
    return replace(thing.moved(turn=factor * np.eye(3)), facts=facts)
