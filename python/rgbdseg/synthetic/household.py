"""Random scenes of simple objects, stacked and touching, on plain supports."""

from dataclasses import replace

import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.arrange import arrange
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.look import random_look
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import PERFECT, random_sensor
from rgbdseg.synthetic.shapes import EVERYDAY_MIX, block, random_objects
from rgbdseg.synthetic.supports import setting
from rgbdseg.synthetic.table_scenes import PITCHES, spread_of
from rgbdseg.synthetic.view import KINECT_FOCAL, look_at, random_lens, vga_scale

ARRANGEMENT_ODDS = {
    "apart": 1,
    "touching": 2,
    "rows": 1,
    "stacked": 1.5,
    "crossed": 1.2,
    "mixed": 3,
    "pile": 2,
}
_MIXES = (
    EVERYDAY_MIX,
    {"box": 3.0, "book": 1.0},
    {"box": 4.0, "book": 1.0, "can": 4.0, "mug": 1.0, "bowl": 1.0},
    {"box": 1.0, "can": 1.0, "mug": 4.0, "bowl": 1.0},  # the inside of a vessel is easily taken for another
)


def household(rng: Rng) -> Scene:
    """Boxes, cans and crockery in a furnished room."""
    size, focal = random_lens(rng)
    name, sensor = random_sensor(rng)
    support = pick(rng, {"table": 0.7, "floor": 0.13, "bin": 0.1, "shelf": 0.07})
    count = int(rng.triangular(1, 4, 26 if support in ("table", "floor") else 15))
    arrangement = pick(rng, ARRANGEMENT_ODDS)
    spread = spread_of(count, rng.uniform(0.7, 1.25), support)

    # Long lenses and wide spreads are seen from farther away, as a person would frame them.
    framing = (spread[0] + 0.12) * focal / (320 * vga_scale(size))
    distance = np.clip(framing * log_uniform(rng, 0.75, 1.9), 0.45, 1.8)

    pitch = np.radians(rng.triangular(*PITCHES[support]))
    if support in ("table", "floor") and rng.random() < 0.08:
        pitch = np.radians(rng.uniform(80, 90))
    if rng.random() < 0.17:  # across a room, where a wall faces the camera as a table does from above
        distance = rng.uniform(1.1, 3)
        pitch = pitch if support == "bin" or rng.random() < 0.2 else np.radians(rng.uniform(3, 25))
    yaw = rng.normal(0, 0.2 if support == "shelf" else 0.45)
    roll = rng.normal(0, 0.03) + sometimes(rng, 0.15, -0.35, 0.35)
    target = (*rng.normal((0, 0.03), 0.06 * distance * 525 * vga_scale(size) / focal), 0.06)
    view = look_at(target, distance, pitch, yaw, roll, size=size, focal=focal)

    place = setting(rng, support, spread, view.pose[None, :3, 3], tidy=False)
    mix = _MIXES[pick(rng, {0: 0.55, 1: 0.17, 2: 0.18, 3: 0.1})]
    loose = random_objects(rng, count, mix, likeness=sometimes(rng, 0.5, 0.1, 0.6))
    capture = Capture([*arrange(rng, loose, arrangement, spread, place.bounds), *place.things], view)
    cropped = name == "kinect" and support == "table" and rng.random() < 0.28
    keep = _table_region(capture, count, spread[1] + rng.uniform(0.25, 0.9)) if cropped else None
    look = random_look(rng, plain=rng.random() < 0.08)
    look = replace(look, shadow_stride=2)
    return render(capture, look, sensor if rng.random() > 0.06 else None, rng, keep_depth=keep)


def blocks(rng: Rng) -> Scene:
    """Plain blocks on a plain table, often from straight above and with clean depth, as simulators give."""
    size, focal = random_lens(rng)
    count, from_above = int(rng.integers(1, 8)), rng.random() < 0.55
    spread = spread_of(count, rng.uniform(0.8, 1.4), "table")
    pitch = np.pi / 2 if from_above else rng.uniform(0.5, 1.4)
    distance = log_uniform(rng, 0.6, 1.4) * focal / (KINECT_FOCAL * vga_scale(size))
    view = look_at((0, 0, 0.03), distance, pitch, size=size, focal=focal)
    loose = [block(rng) for _ in range(count)]
    things = arrange(rng, loose, pick(rng, {**ARRANGEMENT_ODDS, "crossed": 6}), spread, np.ones(2))
    things += shell(
        rng, (-4, -4, 0), (4, rng.uniform(0.9, 4), 4), materials.plain(materials.any_color(rng)), 1
    )
    sensor = random_sensor(rng)[1]
    if rng.random() < 0.65:
        sensor = replace(
            PERFECT, depth_noise=sometimes(rng, 0.7, 2e-4, 3e-3), depth_step=sometimes(rng, 0.5, 0.001, 0.001)
        )
    look = random_look(rng, plain=rng.random() < 0.7)
    if rng.random() < 0.4:
        look = replace(look, ambient=1.0, lamps=tuple(replace(lamp, power=0.0) for lamp in look.lamps))
    return render(Capture(things, view), look, sensor, rng)


def _table_region(capture: Capture, count: int, far_edge: float) -> Array:
    """The pixels of the `count` objects and of the table top in front of y = `far_edge`."""
    view = capture.view
    x, y = view.rays
    along, height = ((a * x + (b * y + c)) * capture.depth + d for a, b, c, d in view.pose[1:3].tolist())
    region: Array = (capture.owner < count) | (
        (capture.owner == count) & (height > -0.01) & (along < far_edge)
    )
    return region
