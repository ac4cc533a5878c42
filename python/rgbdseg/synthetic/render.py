"""From things and a view to a labelled scene."""

from dataclasses import replace

import numpy as np

from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng
from rgbdseg.synthetic.look import Look, photograph
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensing import sense
from rgbdseg.synthetic.sensor import Sensor


def render(
    capture: Capture,
    look: Look,
    sensor: Sensor | None,
    rng: Rng,
    *,
    keep_depth: Array | None = None,
    specimen: int | None = None,
    number_hidden: bool = False,
) -> Scene:
    """Photograph, sense and label a capture.

    Scenes with the same `specimen` seed share the flaws that a device keeps from frame to frame.
    With `number_hidden`, things out of sight take ids too, so that ids do not depend on the view.
    """
    things, view = capture.things, capture.view
    pixels = np.bincount(capture.owner.ravel(), minlength=len(things))
    numbered = [i for i in range(len(things)) if number_hidden or pixels[i]]
    numbered.sort(key=lambda i: things[i].facts is None)
    ids = np.zeros(len(things), np.int32)
    ids[numbered] = np.arange(1, len(numbered) + 1)
    surfaces = ids.take(capture.owner)

    objects = {}
    for i in numbered:
        if facts := things[i].facts:
            whole = max(view.silhouette_pixels(things[i].mesh), pixels[i], 1)
            objects[int(ids[i])] = replace(facts, visible=float(pixels[i] / whole))

    # Colour comes first, so that it is the same for every sensor.
    device = rng if specimen is None else np.random.default_rng(specimen)
    color = photograph(capture, look, rng, device)
    depth = None if sensor is None else sense(capture, sensor, rng, device, keep_depth)
    a, b, c, d = view.pose[2].tolist()
    return Scene(
        frame=Frame(color, depth, Camera(*view.intrinsics)),
        truth=surfaces * (surfaces <= len(objects)),
        surfaces=surfaces,
        clean_depth=capture.depth,
        support=(a, b, c, d),
        pose=view.pose,
        objects=objects,
    )
