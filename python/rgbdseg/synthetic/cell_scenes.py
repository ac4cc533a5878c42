"""A robot's cell, seen by one fixed camera while it is empty and after it has been filled."""

import numpy as np

from rgbdseg._base.checks import check_integer
from rgbdseg.synthetic import arguments, materials
from rgbdseg.synthetic.arrange import arrange
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Rng
from rgbdseg.synthetic.containers import BIN_BASE, open_bin
from rgbdseg.synthetic.look import Look
from rgbdseg.synthetic.mesh import box
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import Sensor, resolve_sensor
from rgbdseg.synthetic.shapes import random_objects
from rgbdseg.synthetic.solids import rod, scaled
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, look_at, vga_scale


def cell_furniture(rng: Rng) -> list[Thing]:
    """A bin of 0.44 by 0.3 m with its floor at z = 0, a clamp in it, a robot's base, and then the room."""
    clamp = Thing([(box((0.06, 0.05, 0.05), (0.13, 0.08, 0)), materials.plain((230, 120, 20)))])
    base = Thing([(rod((0.33, 0, -BIN_BASE), (0.33, 0, 0.12), 0.05), materials.plain((225, 225, 230)))])
    room = shell(rng, (-5, -5, -BIN_BASE), (5, 5, 5), materials.wood(rng), 1)
    return [open_bin(rng, np.array([0.22, 0.15]), 0.12, 0.05), clamp, base, *room]


def picking_cell(
    seed: int, *, size: tuple[int, int] = (640, 480), sensor: str | Sensor = "kinect", empty_views: int = 3
) -> tuple[list[Scene], Scene]:
    """Views of an empty bin that holds a fixture and stands by a robot's base, and one with objects in it.

    Args:
        seed: The same seed gives the same scenes.
        size: The image's (width, height).
        sensor: As for `table`.
        empty_views: How many, 1 to 100. They differ only in their noise.
    """
    rng, size = arguments.seeded(seed, "picking cell"), arguments.image_size(size)
    count, device = check_integer("empty_views", empty_views, 1, 100), resolve_sensor(sensor)
    furniture, free = cell_furniture(rng), np.array([0.155, 0.14])
    loose = [
        scaled(thing, 0.6) for thing in random_objects(rng, 6, {"box": 3, "book": 1, "can": 2, "bag": 1}, 0)
    ]
    goods = [thing.moved((-0.06, 0, 0)) for thing in arrange(rng, loose, "heaped", free, free)]
    pitch, yaw = np.radians(rng.uniform(60, 88)), rng.normal(0, 0.1)
    view = look_at((0.03, 0, 0), 0.75, pitch, yaw, size=size, focal=KINECT_FOCAL * vga_scale(size))
    captures = [Capture(furniture, view)] * count + [Capture(goods + furniture, view)]
    *empty, filled = (render(capture, Look(), device, rng, specimen=seed) for capture in captures)
    return empty, filled
