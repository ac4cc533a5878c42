"""Robots, tripods and cables: background that stands on or beside the support."""

import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng
from rgbdseg.synthetic.mesh import Mesh, box, cylinder, rotation, tube
from rgbdseg.synthetic.solids import ON_EDGE, rod
from rgbdseg.synthetic.thing import Part, Thing
from rgbdseg.synthetic.view import Viewpoint

_TO_FLOOR = 0.9


def _dark(rng: Rng) -> Array:
    return materials.plain(np.full(3, rng.uniform(15, 70)))


def _gripper(rng: Rng) -> list[Mesh]:
    """A hand that hangs from the origin, with two fingers or a suction cup."""
    if rng.random() < 0.3:
        return [rod((0, 0, 0), (0, 0, -0.12), 0.011), rod((0, 0, -0.12), (0, 0, -0.14), 0.01, 2)]
    opening = rng.uniform(0.012, 0.045)
    fingers = [box((0.012, 0.02, 0.07), (x, 0, -0.14)) for x in (-opening, opening)]
    return [box((0.12, 0.05, 0.075), (0, 0, -0.075)), *fingers]


def robot(rng: Rng, base: Array, hand: Array) -> Thing:
    """An arm on a pedestal at the point `base`, with its wrist at the point `hand`."""
    girth, up = rng.uniform(0.035, 0.06), np.array([0, 0, 1.0])
    livery = materials.plain(materials.pale_color(rng) if rng.random() < 0.7 else materials.any_color(rng))
    trim = _dark(rng) if rng.random() < 0.6 else materials.plain(materials.any_color(rng))
    shoulder, wrist = base + up * rng.uniform(0.15, 0.33), hand + 0.1 * up
    elbow = shoulder + (wrist - shoulder) * rng.uniform(0.1, 0.5) + up * rng.uniform(0.15, 0.35)
    axle = np.cross(hand - base, up)
    axle *= girth / np.linalg.norm(axle)
    parts: list[Part] = [
        (box((4 * girth, 4 * girth, _TO_FLOOR), base - up * (_TO_FLOOR - 0.012)), _dark(rng)),
        (cylinder(1.5 * girth, 0.08, 20).moved(base), livery),
    ]
    links = zip(
        (base, shoulder, elbow, wrist), (shoulder, elbow, wrist, hand), (1.15, 1, 0.85, 0.7), strict=True
    )
    for start, end, share in links:
        parts.append((rod(start, end, share * girth, 0.85), livery))
        parts.append((rod(end - share * axle, end + share * axle, share * girth), trim))
    parts += [(mesh.moved(hand), trim) for mesh in _gripper(rng)]
    return Thing(parts, gloss=rng.uniform(0, 0.5), dropout=rng.uniform(0, 0.6))


def wrist_tool(rng: Rng, view: Viewpoint) -> Thing:
    """The gripper of the robot that carries the camera, reaching into the bottom of the picture."""
    reach = rng.uniform(0.16, 0.26)
    at = (rng.normal(0, 0.03), reach * float(view.rays[1].max()) + 0.035, reach - 0.06)
    paint = _dark(rng) if rng.random() < 0.6 else materials.plain(materials.pale_color(rng))
    tool = Thing([(mesh.moved(at, rotation("x", np.pi + 0.2)), paint) for mesh in _gripper(rng)], dropout=1.5)
    return tool.moved(view.pose[:3, 3], view.pose[:3, :3])


def tripod(rng: Rng, head: Array) -> Thing:
    """A camera at the point `head`, on three legs that reach the floor."""
    splay = 0.25 * (head[2] + _TO_FLOOR)
    angles = rng.uniform(0, 7) + np.array([0, 2.1, 4.2])
    feet = [(head[0] + splay * np.cos(a), head[1] + splay * np.sin(a), -_TO_FLOOR) for a in angles]
    paint = _dark(rng)
    meshes = [box((0.14, 0.05, 0.05), head), *(rod(head, foot, 0.012) for foot in feet)]
    return Thing([(mesh, paint) for mesh in meshes], gloss=0.2)


def cable(rng: Rng, left: float, right: float, y: float) -> Thing:
    """A cable that winds along x on the plane z = 0, and hangs down at both ends."""
    t, radius = np.linspace(0, 1, 48), rng.uniform(0.002, 0.006)
    winding = sum(
        rng.uniform(0, 0.035) * np.sin(rng.uniform(4, 22) * t + rng.uniform(0, 7)) for _ in range(2)
    )
    mesh = tube(left + (right - left) * t, -y + winding + 0 * t, radius, 6).moved((0, 0, radius), ON_EDGE)
    mesh.vertices[:6, 2] = mesh.vertices[-6:, 2] = -0.3
    return Thing([(mesh, _dark(rng) if rng.random() < 0.7 else materials.plain(materials.any_color(rng)))])
