"""Objects of several parts and colours with hollow joints, and thin or flat ones."""

from collections.abc import Callable, Sequence

import numpy as np

from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, sometimes
from rgbdseg.synthetic.mesh import Mesh, box, cylinder, lathe, rotation, tube
from rgbdseg.synthetic.solids import ON_EDGE, ON_SIDE, as_object, bevelled_box, finish, rod, rounded, vessel
from rgbdseg.synthetic.thing import Part, Thing

_STEEL = (165, 168, 172)


def _painted(rng: Rng, colors: Array, *groups: Sequence[Mesh]) -> list[Part]:
    """The first group in the main colour, and each of the others in any colour of the palette."""
    inks = [0, *rng.choice([0, 1, 2, 3, 4, 5, 5], len(groups) - 1)]
    return [
        (mesh, materials.plain(colors[i])) for group, i in zip(groups, inks, strict=True) for mesh in group
    ]


def _keys(rng: Rng, color: Array) -> Array:
    """A box texture with a keyboard on top."""
    texture = np.tile(materials.plain(color), (64, 288, 1))
    rows, columns = np.ogrid[:40, :84]
    texture[18:58, 198:282][(rows % 8 > 1) & (columns % 6 > 0)] = rng.choice([25, 60, 220])
    return texture


def _drill(rng: Rng, colors: Array) -> Thing:
    top, nose, girth = rng.uniform(0.13, 0.19), rng.uniform(0.05, 0.09), rng.uniform(0.022, 0.031)
    grip = [rod((-0.025, 0, 0.04), (0, 0, top), 0.019)]
    chuck = [rod((nose, 0, top), (nose + 0.055, 0, top), 0.7 * girth, 0.7)]
    battery = [bevelled_box(rng.uniform((0.07, 0.05, 0.03), (0.12, 0.08, 0.06)), 0.008)]
    trigger = [box((0.02, 0.012, 0.025), (0.022, 0, top - 0.05))]
    parts = _painted(rng, colors, grip, chuck, battery, trigger)
    parts.append((rod((-0.055, 0, top), (nose, 0, top), girth, 0.9), finish(rng, colors, 0.5)))
    return as_object(rng, "drill", parts).moved(turn=ON_EDGE if rng.random() < 0.55 else None)


def _laptop(rng: Rng, colors: Array) -> Thing:
    width = rng.uniform(0.22, 0.34)
    depth, shell = 0.7 * width, colors[rng.choice([0, 4, 5, 5])]
    hinge, lean = (0, depth / 2, 0.012), rotation("x", -rng.uniform(0, 0.6))
    screen = packaging.carton(rng, colors) if rng.random() < 0.4 else materials.plain(colors[5])
    parts = [
        (box((width, depth, 0.016)), _keys(rng, shell)),
        (box((width, 0.008, depth)).moved(hinge, lean), materials.plain(shell)),
        (box((width - 0.02, 0.002, depth - 0.03), (0, -0.004, 0.018)).moved(hinge, lean), screen),
    ]
    return as_object(rng, "laptop", parts)


def _keyboard(rng: Rng, colors: Array) -> Thing:
    """A keyboard, a calculator or a remote control."""
    length = rng.uniform(0.12, 0.4)
    mesh = bevelled_box((length, length * rng.uniform(0.28, 0.5), rng.uniform(0.012, 0.028)), 0.005)
    return as_object(rng, "keyboard", [(mesh, _keys(rng, colors[rng.choice([0, 4, 5, 5])]))])


def _phone(rng: Rng, colors: Array) -> Thing:
    sides = np.array([0.14, 0.07, 0.009]) * rng.uniform(0.8, 1.4)
    screen = box(sides * (0.88, 0.9, 0.1), (0, 0, 0.93 * sides[2]))
    return as_object(rng, "phone", _painted(rng, colors, [bevelled_box(sides, 0.004)], [screen]), 0.8)


def _pen(rng: Rng, colors: Array) -> Thing:
    """A pen, a marker or a glue stick."""
    length, radius = rng.uniform(0.08, 0.16), rng.uniform(0.005, 0.012)
    cap = rod((length * rng.uniform(0.6, 0.8), 0, 0), (length, 0, 0), 1.15 * radius)
    body = rod((0, 0, 0), (0.9 * length, 0, 0), radius), finish(rng, colors, 0.4)
    return as_object(rng, "pen", [body, *_painted(rng, colors, [], [cap])])


def _utensil(rng: Rng, colors: Array) -> Thing:
    """A handle and a shaft, with the head of a hammer, a brush or a spoon, or with none."""
    grip, end, girth = rng.uniform(0.07, 0.12), rng.uniform(0.16, 0.3), rng.uniform(0.008, 0.016)
    radii = rng.uniform((0.012, 0.015, 0.005), (0.045, 0.06, 0.022))
    head = [rounded(rng, radii, rng.uniform(2, 6)).moved((end, 0, 0))] if rng.random() < 0.7 else []
    shaft = rod((grip, 0, 0), (end, 0, 0), girth * rng.uniform(0.4, 0.8))
    return as_object(
        rng, "utensil", _painted(rng, colors, [rod((0, 0, 0), (grip, 0, 0), girth)], [shaft], head)
    )


def _spray_bottle(rng: Rng, colors: Array) -> Thing:
    radius, height = rng.uniform(0.04, 0.055), rng.uniform(0.17, 0.24)
    profile = np.array([(0, 0), (0.95, 0), (1, 0.3), (0.9, 0.55), (0.45, 0.75), (0.35, 1)]) * (radius, height)
    body = lathe(profile, 20, 3).moved(turn=np.diag([1, 0.65, 1]))
    head = [
        cylinder(0.017, 0.025, 12).moved((0, 0, height)),
        box((0.08, 0.026, 0.028), (0.012, 0, height + 0.02)),
    ]
    trigger = [rod((0.03, 0, height + 0.02), (0.05, 0, height - 0.025), 0.006)]
    nozzle = [rod((0.05, 0, height + 0.035), (0.065, 0, height + 0.035), 0.01)]
    parts = [(body, finish(rng, colors, 0.8)), *_painted(rng, colors, [], head, trigger, nozzle)]
    return as_object(rng, "spray bottle", parts, 0.6).moved(turn=ON_EDGE if rng.random() < 0.35 else None)


def _animal(rng: Rng, colors: Array) -> Thing:
    length, girth, leg = rng.uniform((0.03, 0.018, 0.015), (0.08, 0.042, 0.06))
    skull = girth * rng.uniform(0.6, 1)
    head = np.array([1.1 * length, 0, girth * rng.uniform(0.6, 2)])
    hips = [(0.6 * x * length, 0.55 * y * girth) for x in (-1, 1) for y in (-1, 1)]
    legs = [rod((x, y, 0), (1.2 * x, 1.3 * y, -girth - leg), 0.33 * girth) for x, y in hips]
    ears = [rod(head, head + skull * np.array([-0.2, y, 1.2]), 0.35 * skull, 0.6) for y in (-0.8, 0.8)]
    snout = [rod(head, head + skull * np.array([1.2, 0, -0.2]), 0.5 * skull, 0.7)]
    tail = [rod((-length, 0, 0), (-1.6 * length, 0, girth), 0.2 * girth)]
    neck = rod((0.6 * length, 0, 0), head, 0.5 * skull)
    parts = _painted(
        rng, colors, [neck, rounded(rng, np.full(3, skull)).moved(head)], legs, ears, snout, tail
    )
    fur = materials.mottled(rng, colors[0], rng.uniform(0, 0.12), 16)
    parts.append((rounded(rng, np.array([length, girth, girth]), 2.4, 0.03), fur))
    return as_object(rng, "animal", parts, 0.2).moved(turn=ON_EDGE if rng.random() < 0.35 else None)


def _pliers(rng: Rng, colors: Array) -> Thing:
    """Two crossed levers: a clamp or pliers or, with loops for handles, scissors."""
    length, opening, has_loops = rng.uniform(0.06, 0.11), rng.uniform(0.15, 0.45), rng.random() < 0.5
    girth, around = 0.005 if has_loops else rng.uniform(0.007, 0.014), np.linspace(0, 2 * np.pi, 13)
    handles, jaws = [], []
    for side in (-1, 1):
        way = length * np.array([np.cos(opening), side * np.sin(opening), 0])
        handles.append(rod(0 * way, -way * (0.5 if has_loops else 1), girth))
        jaws.append(rod(0 * way, way * (1, 0.5, 0) * (1 if has_loops else 0.6), 1.3 * girth, 0.5))
        if has_loops:
            loop = tube(0.3 * length * np.cos(around), 0.19 * length * np.sin(around), girth, 6)
            handles.append(loop.moved(-0.8 * way, ON_EDGE))
    metal = materials.plain(_STEEL if has_loops else colors[rng.choice([0, 2, 5])])
    parts = [*_painted(rng, colors, handles), *((jaw, metal) for jaw in jaws)]
    return as_object(rng, "scissors" if has_loops else "clamp", parts, 0.5)


def _shoe(rng: Rng, colors: Array) -> Thing:
    size = rng.uniform(0.08, 0.14) * np.eye(3)
    sole = rounded(rng, np.array([1, 0.37, 0.1]), 3).moved(turn=size)
    upper = rounded(rng, np.array([0.95, 0.34, 0.28]), 2.4, 0.02).moved((0, 0, 0.22)).moved(turn=size)
    collar = lathe([(0.31, 0.1), (0.29, 0.75), (0.24, 0.75), (0.22, 0.5), (0, 0.5)], 16)
    collar = collar.moved((-0.5, 0, 0), np.diag([1.45, 1, 1])).moved(turn=size)
    tongue = rod((0.45, 0, 0.36), (-0.1, 0, 0.62), 0.15).moved(turn=size)
    parts = [(upper, finish(rng, colors, 0.5)), *_painted(rng, colors, [collar], [sole], [tongue])]
    return as_object(rng, "shoe", parts, 0.2).moved(turn=ON_EDGE if rng.random() < 0.25 else None)


def _headphones(rng: Rng, colors: Array) -> Thing:
    radius, arc = rng.uniform(0.065, 0.09), np.linspace(-0.4, np.pi + 0.4, 15)
    band = tube(radius * np.cos(arc), radius * np.sin(arc), 0.006).moved(turn=np.diag([1, 2.2, 1]))
    cups, pads = (
        [rounded(rng, np.array([0.015, r, r]), 2.6).moved((x * (radius - inset), 0, -0.05)) for x in (-1, 1)]
        for r, inset in ((0.036, 0.012), (0.041, 0.032))
    )
    return as_object(rng, "headphones", _painted(rng, colors, [band], cups, pads)).moved(turn=ON_EDGE)


def _pan(rng: Rng, colors: Array) -> Thing:
    """A pan with a long handle, or a jug with a loop and a spout."""
    radius, is_jug = rng.uniform(0.055, 0.1), rng.random() < 0.5
    height = radius * (rng.uniform(1.5, 2.6) if is_jug else rng.uniform(0.35, 1))
    reach = rod((radius, 0, 0.8 * height), (radius + (0.05 if is_jug else 0.14), 0, height + 0.02), 0.011)
    arc = np.linspace(-1.7, 1.7, 10)
    loop = [tube(-0.9 * radius - 0.06 * np.cos(arc), height * (0.55 + 0.35 * np.sin(arc)), 0.01)] * is_jug
    parts = [*vessel(rng, colors, radius, height, 0.85, 2), *_painted(rng, colors, [], [reach], loop)]
    return as_object(rng, "jug" if is_jug else "pan", parts, 0.7)


def _roll(rng: Rng, colors: Array) -> Thing:
    """Tape or paper on a hollow core."""
    radius, height = rng.uniform(0.03, 0.06), log_uniform(rng, 0.015, 0.12)
    core = radius * rng.uniform(0.35, 0.8)
    outside = lathe([(core, 0), (radius, 0), (radius, height), (core, height)])
    return as_object(rng, "roll", _painted(rng, colors, [outside], [lathe([(core, 0), (core, height)])]))


def _machine_part(rng: Rng, colors: Array) -> Thing:
    """A plug, a flange or a housing: bosses and sockets on a base, mostly in one dull colour."""
    sides = rng.uniform((0.035, 0.03, 0.008), (0.12, 0.07, 0.04))
    meshes = [bevelled_box(sides, 0.003) if rng.random() < 0.6 else cylinder(sides[0] / 2, sides[2], 20)]
    for _ in range(rng.integers(1, 4)):
        radius, height = sides[1] * rng.uniform(0.15, 0.45), sides[2] + rng.uniform(0.008, 0.04)
        bore, floor = 0.65 * radius, height - sometimes(rng, 0.6, 0.005, 0.008)
        boss = lathe([(radius, 0), (radius, height), (bore, height), (bore, floor - 1e-3), (0, floor)], 12)
        meshes.append(boss.moved((sides[0] * rng.uniform(-0.3, 0.3), 0, 0)))
    color = colors[0] if rng.random() < 0.35 else materials.pale_color(rng) * rng.uniform(0.5, 1)
    part = as_object(rng, "part", [(mesh, materials.plain(color)) for mesh in meshes], 0.6)
    return part.moved(turn=ON_SIDE if rng.random() < 0.2 else None)


GADGETS: dict[str, tuple[Callable[[Rng, Array], Thing], float]] = {
    "drill": (_drill, 6),
    "laptop": (_laptop, 2.5),
    "keyboard": (_keyboard, 2.5),
    "phone": (_phone, 3),
    "pen": (_pen, 5),
    "utensil": (_utensil, 5),
    "spray bottle": (_spray_bottle, 5),
    "animal": (_animal, 6),
    "pliers": (_pliers, 5),
    "shoe": (_shoe, 3),
    "headphones": (_headphones, 2),
    "pan": (_pan, 3),
    "roll": (_roll, 3),
    "part": (_machine_part, 5),
}
