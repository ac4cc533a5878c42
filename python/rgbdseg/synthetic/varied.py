"""The mixture of random scenes that the object model learns from."""

from dataclasses import replace

import numpy as np

from rgbdseg.synthetic import arguments, household, staging
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.look import Look, random_look
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import Sensor, random_sensor, resolve_sensor

_SIMPLE_SCENES = {household.household: 0.72, household.blocks: 0.28}
_SIMPLE_SHARE = 0.38
_LAYOUTS = {
    staging.bench: 27,
    staging.filled_bin: 16,
    staging.packed_goods: 13,
    staging.close_up: 6,
    staging.stocked_cabinet: 5,
}


def varied_table(seed: int) -> Scene:
    """Objects, support, room, camera, lighting and sensor all chosen at random, for training."""
    rng = arguments.seeded(seed, "varied table")
    # Once glibc has freed a block this large, it keeps image-sized ones instead of faulting them in anew.
    np.empty(31 << 20, np.uint8)
    if rng.random() < _SIMPLE_SHARE:
        return pick(rng, _SIMPLE_SCENES)(rng)
    capture = Capture(*pick(rng, _LAYOUTS)(rng))
    return render(capture, _exposed_look(rng, capture), _worn_sensor(rng, capture), rng)


def _exposed_look(rng: Rng, capture: Capture) -> Look:
    """Any look, with the exposure that a camera would choose, and sometimes with hard, deep shadows."""
    look = replace(random_look(rng, plain=rng.random() < 0.07), shadow_stride=2)
    if rng.random() < 0.2:
        key = replace(look.lamps[0], power=1.0, softness=log_uniform(rng, 0.001, 0.008))
        look = replace(look, lamps=(key,), ambient=rng.uniform(0.1, 0.25), shadow_stride=1)
    wanted = rng.uniform(110, 185) / (float(capture.albedo[::16, ::16].mean()) + 10)
    gain = np.clip(wanted**0.7, 0.85, 2.0)
    return replace(look, gains=tuple(gain * value for value in look.gains), haze=0.5 * look.haze)


def _worn_sensor(rng: Rng, capture: Capture) -> Sensor | None:
    """Any sensor, with more than its share of wavy stereo, poor registration and short range."""
    if rng.random() < 0.04:
        return None
    sensor = random_sensor(rng)[1]
    if rng.random() < 0.22:
        stereo = resolve_sensor("stereo")
        assert stereo
        sensor = replace(
            stereo,
            waviness=log_uniform(rng, 0.06, 0.25),
            disparity_noise=log_uniform(rng, 0.03, 0.12),
            smoothing=rng.uniform(1.5, 4.5),
            ramps=rng.uniform(0.3, 1),
            projector_offset=rng.uniform(0.03, 0.09),
            fattening=rng.uniform(0, 3),
            edge_holes=rng.uniform(0, 0.7),
            misregistration=log_uniform(rng, 0.5, 3),
            dropout=rng.uniform(0.3, 0.9),
        )
    if rng.random() < 0.12:
        sensor = replace(
            sensor, max_depth=float(np.median(capture.depth[::16, ::16])) * rng.uniform(1.4, 2.2)
        )
    return replace(sensor, bridging=sometimes(rng, 0.65 if sensor.smoothing else 0, 3, 9))
