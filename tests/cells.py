"""A rendered picking cell: a bin on a table, a fixture in it and a robot's base beside it."""

import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.cell_scenes import cell_furniture
from rgbdseg.synthetic.look import Look
from rgbdseg.synthetic.mesh import box, rotation
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.scene import ObjectFacts
from rgbdseg.synthetic.sensor import resolve_sensor
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, look_at, vga_scale

RED, GREEN, YELLOW, GREY = (200, 40, 30), (40, 150, 60), (220, 200, 60), (130, 130, 135)


def block(sides, at, color, turn=0.0):
    """An object with the middle of its base `at`."""
    thing = Thing([(box(sides), materials.plain(color))], ObjectFacts("box"))
    return thing.moved(at, rotation("z", turn))


def furniture():
    return cell_furniture(np.random.default_rng(0))


def view(size=(320, 240), pitch=1.35, yaw=0.0, distance=0.75):
    return look_at((0.03, 0, 0), distance, pitch, yaw, size=size, focal=KINECT_FOCAL * vga_scale(size))


def photographs(things, count=1, *, seen_from=None, sensor="kinect", seed=0, look=None):
    """Scenes of one device that differ only in their noise."""
    capture, rng = Capture(things, seen_from or view()), np.random.default_rng(seed)
    return [render(capture, look or Look(), resolve_sensor(sensor), rng, specimen=1) for _ in range(count)]


def overlaps(result, scene):
    """Each true object's best intersection over union with a found one."""
    found = [result.objects == id for id in np.flatnonzero(result.is_object)]
    return [
        max((float((own & one).sum() / (own | one).sum()) for one in found), default=0.0)
        for own in (scene.truth == id for id in scene.objects)
    ]
