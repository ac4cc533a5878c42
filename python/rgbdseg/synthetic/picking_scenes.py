"""Typical scenes of a picking cell: packed cartons, and a bin with sloping walls."""

import numpy as np

from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.synthetic import arguments, materials
from rgbdseg.synthetic.arrange import arrange
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.cartons import Packing, packed
from rgbdseg.synthetic.chance import Rng
from rgbdseg.synthetic.containers import BIN_BASE, open_bin
from rgbdseg.synthetic.look import Look
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import Sensor, resolve_sensor
from rgbdseg.synthetic.shapes import random_objects
from rgbdseg.synthetic.solids import scaled
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, look_at, vga_scale


def packed_cartons(
    seed: int,
    *,
    size: tuple[int, int] = (640, 480),
    sensor: str | Sensor = "kinect",
    columns: int = 6,
    rows: int = 4,
    gap: float = 0.003,
    identical: bool = False,
) -> Scene:
    """A grid of printed cartons of one size, seen from nearly straight above.

    Args:
        seed: The same seed gives the same scene.
        size: The image's (width, height).
        sensor: As for `table`.
        columns: Cartons from left to right, 1 to 12.
        rows: Cartons from front to back, 1 to 12.
        gap: The mean distance between neighbours, in metres.
        identical: Give all the cartons one print, instead of one each.
    """
    rng = arguments.seeded(seed, "packed cartons")
    columns, rows = check_integer("columns", columns, 1, 12), check_integer("rows", rows, 1, 12)
    gap = check_number("gap in metres", gap, 0, 0.05)
    sides = rng.uniform((0.06, 0.07, 0.04), (0.09, 0.1, 0.08))
    packing = Packing(columns, rows, gap, prints=1 if identical else columns * rows, seam=0)
    extent = (sides[:2] + gap) * (columns, rows)
    distance = max(0.6, 1.25 * extent[0], 1.65 * extent[1]) + sides[2]
    return _from_above(rng, packed(rng, packing, sides), 0, distance, size, sensor)


def sloping_bin(
    seed: int,
    *,
    size: tuple[int, int] = (640, 480),
    sensor: str | Sensor = "kinect",
    objects: int = 8,
    slope: float = 20.0,
) -> Scene:
    """Objects in a bin 0.2 m deep that fills most of the view. The scene's `support` is its floor.

    Args:
        seed: The same seed gives the same scene.
        size: The image's (width, height).
        sensor: As for `table`.
        objects: How many are dropped in, 0 to 100. Wholly hidden ones get no id.
        slope: How far the walls lean out from upright, 0 to 60 degrees.
    """
    rng, half = arguments.seeded(seed, "sloping bin"), np.array([0.22, 0.15])
    count = check_integer("objects", objects, 0, 100)
    tote = open_bin(rng, half, 0.2, np.radians(check_number("slope in degrees", slope, 0, 60)))
    loose = random_objects(rng, count, {"box": 4, "can": 2, "bottle": 1, "bag": 1, "fruit": 1}, 0)
    things = arrange(rng, [scaled(thing, 0.7) for thing in loose], "heaped", half, half)
    return _from_above(rng, [*things, tote], -BIN_BASE, 0.85, size, sensor)


def _from_above(
    rng: Rng, things: list[Thing], ground: float, distance: float, size: tuple[int, int], sensor: str | Sensor
) -> Scene:
    size = arguments.image_size(size)
    pitch, yaw = np.radians(rng.uniform(75, 88)), rng.normal(0, 0.08)
    view = look_at((0, 0, 0), distance, pitch, yaw, size=size, focal=KINECT_FOCAL * vga_scale(size))
    room = shell(rng, (-5, -5, ground), (5, 5, 5), materials.wood(rng), 1)
    return render(Capture([*things, *room], view), Look(), resolve_sensor(sensor), rng)
