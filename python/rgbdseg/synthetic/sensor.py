"""Settings of the depth sensor model."""

from dataclasses import dataclass, fields, replace
from math import isfinite
from numbers import Real

from rgbdseg._base.checks import check_choice
from rgbdseg.synthetic.chance import Rng, log_uniform, pick, sometimes


@dataclass(frozen=True)
class Sensor:
    """The flaws of a depth camera. Zero turns a flaw off, and the defaults are a Kinect's.

    Pixels are those of a 640x480 image, and scale with the image.

    Attributes:
        focal_baseline: Disparity in pixels times depth in metres.
        disparity_step: The step that disparity is rounded to, in pixels.
        disparity_noise: The deviation of disparity, in pixels.
        noise_grain: The size of that noise's blobs, in pixels.
        waviness: The deviation of a slow error in disparity, in pixels.
        depth_noise: The deviation of white noise, as a share of depth.
        smoothing: The deviation of the blur that rounds creases, in pixels.
        ramps: The share of depth edges that this blur smears into ramps.
        projector_offset: Metres from the camera to the projector along x. A positive offset puts
            shadows to the left of objects.
        fattening: How far the foreground grows over depth edges, in pixels.
        edge_wander: The deviation of depth edges from their place, in pixels.
        edge_holes: The share of depth edges that have no depth.
        misregistration: The deviation of the shift between depth and colour, in pixels.
        thinnest: Parts narrower than this many pixels are lost.
        grazing: Surfaces are lost where the cosine of the viewing angle is below about this.
        dropout: How readily dark and shiny patches are lost, 0 to 1.
        border: The width of the widest blank border, in pixels.
        coarseness: Pixels for each depth sample along a side, if above 1.
        grid: Only one pixel in this many, along each side, has depth, if above 1.
        max_depth: The range in metres.
        depth_step: The step that depth is rounded to, in metres.
        bridging: Gaps narrower than this many pixels are filled in from their sides.
    """

    focal_baseline: float = 580 * 0.075
    disparity_step: float = 0.125
    disparity_noise: float = 0.045
    noise_grain: float = 3.0
    waviness: float = 0.025
    depth_noise: float = 0.0
    smoothing: float = 1.5
    ramps: float = 0.0
    projector_offset: float = 0.06
    fattening: float = 1.0
    edge_wander: float = 0.9
    edge_holes: float = 0.12
    misregistration: float = 0.6
    thinnest: float = 3.0
    grazing: float = 0.16
    dropout: float = 0.5
    border: float = 36.0
    coarseness: float = 0.0
    grid: float = 0.0
    max_depth: float = 8.0
    depth_step: float = 0.001
    bridging: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, Real):
                raise TypeError(f"{field.name} must be a number, not {value!r}")
            if not isfinite(value) or (value < 0 and field.name != "projector_offset"):
                raise ValueError(f"{field.name} is {value}: give a finite value, 0 or more")
        if self.focal_baseline == 0:
            raise ValueError("focal_baseline is 0: give focal length times baseline, such as 43.5")


PERFECT = Sensor(**{f.name: 0.0 for f in fields(Sensor) if f.name != "focal_baseline"})
_NAMED: dict[str, Sensor | None] = {
    "kinect": Sensor(),
    "stereo": Sensor(
        focal_baseline=32.0,
        disparity_step=1 / 32,
        disparity_noise=0.045,
        noise_grain=8.0,
        waviness=0.07,
        smoothing=3.0,
        ramps=0.45,
        projector_offset=0.05,
        fattening=2.0,
        edge_wander=1.5,
        edge_holes=0.2,
        thinnest=5.0,
        grazing=0.1,
        border=24.0,
    ),
    "tof": replace(
        PERFECT,
        waviness=0.04,
        depth_noise=0.002,
        projector_offset=-0.035,
        edge_wander=0.4,
        edge_holes=0.25,
        misregistration=0.8,
        grazing=0.14,
        dropout=0.7,
        coarseness=2.0,
        max_depth=8.0,
        depth_step=0.001,
    ),
    "sparse": Sensor(
        disparity_step=1 / 32, smoothing=1.0, fattening=0.0, grazing=0.25, dropout=0.8, grid=2.0
    ),
    "perfect": PERFECT,
    "none": None,
}


def resolve_sensor(sensor: str | Sensor) -> Sensor | None:
    """The settings that a name stands for; None means no depth."""
    if isinstance(sensor, Sensor):
        return sensor
    if not isinstance(sensor, str):
        raise TypeError(f"sensor must be a name or a Sensor, not {type(sensor).__name__}")
    check_choice("sensor", sensor, _NAMED)
    return _NAMED[sensor]


def random_sensor(rng: Rng) -> tuple[str, Sensor]:
    """A kind of sensor, and its settings for a better or worse specimen."""
    name = pick(rng, {"kinect": 0.54, "stereo": 0.23, "tof": 0.12, "sparse": 0.07, "perfect": 0.04})
    base = _NAMED[name]
    assert base is not None
    level = log_uniform(rng, 0.55, 2.2)
    # A registered Kinect frame often has its shadows on the other side.
    side = -1 if name != "stereo" and rng.random() < 0.35 else 1
    return name, replace(
        base,
        disparity_noise=base.disparity_noise * level,
        # Simulated Kinects often have white noise, and real ones never do.
        noise_grain=base.noise_grain * rng.uniform(0.7, 1.6) * (rng.random() > 0.12),
        waviness=base.waviness * level * rng.uniform(0.4, 1.5),
        depth_noise=base.depth_noise * level,
        smoothing=base.smoothing * rng.uniform(0.3, 1.6),
        ramps=base.ramps * rng.uniform(0.2, 2),
        projector_offset=base.projector_offset * side * rng.uniform(0.4, 1.3),
        fattening=base.fattening * sometimes(rng, 0.75, 0.6, 2.4),
        edge_wander=base.edge_wander * rng.uniform(0.5, 1.6),
        edge_holes=base.edge_holes * sometimes(rng, 0.8, 0.2, 4),
        misregistration=base.misregistration * log_uniform(rng, 0.3, 3.5),
        thinnest=base.thinnest * rng.uniform(0, 2),
        grazing=base.grazing * rng.uniform(0.5, 1.7),
        dropout=base.dropout * sometimes(rng, 0.85, 0.3, 1.6),
        border=base.border * sometimes(rng, 0.6, 0.2, 1.4),
        coarseness=base.coarseness * rng.uniform(0.6, 1.8),
    )
