"""Scenes of household objects on a table, on the floor, in a bin or on a shelf."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg.synthetic import arguments, materials
from rgbdseg.synthetic.arrange import ARRANGEMENTS, arrange
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.look import Look, random_look
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import PERFECT, Sensor, random_sensor, resolve_sensor
from rgbdseg.synthetic.shapes import EVERYDAY_MIX, block, random_objects
from rgbdseg.synthetic.supports import SUPPORTS, setting
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, Viewpoint, look_at, random_lens, vga_scale

_PITCHES = {"table": (15, 45, 90), "floor": (22, 50, 90), "bin": (50, 80, 90), "shelf": (3, 15, 32)}
_SWING = 0.6  # radians either way that the camera of a sequence turns through
_ARRANGEMENT_ODDS = {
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
    {kind: 1.0 for kind in EVERYDAY_MIX if kind not in ("box", "book")},
)


def table(
    seed: int,
    *,
    size: tuple[int, int] = (640, 480),
    sensor: str | Sensor = "kinect",
    objects: int | None = None,
    arrangement: str = "mixed",
    support: str = "table",
) -> Scene:
    """Household objects on a table in a room, about a metre from the camera.

    Args:
        seed: The same seed gives the same scene.
        size: The image's (width, height).
        sensor: "kinect", "stereo", "tof", "sparse", "perfect", "none" or a `Sensor`.
        objects: How many are set down, 6 to 10 unless given. Wholly hidden ones get no id.
        arrangement: "apart", "touching", "rows", "stacked", "crossed", "mixed" or "pile".
        support: "table", "floor", "bin" or "shelf".

    Example:
        >>> len(table(0, size=(160, 120), objects=3, arrangement="apart").objects)
        3
    """
    rng, settings = arguments.seeded(seed, "table"), resolve_sensor(sensor)
    things, (view,) = _typical(rng, size, objects, arrangement, support, np.zeros(1))
    return render(Capture(things, view), Look(), settings, rng)


def table_sequence(
    seed: int,
    frames: int,
    *,
    size: tuple[int, int] = (640, 480),
    sensor: str | Sensor = "kinect",
    objects: int | None = None,
    arrangement: str = "mixed",
    support: str = "table",
    speed: float = 0.6,
) -> Iterator[Scene]:
    """`frames` views of one still scene, from a camera that swings smoothly to and fro around it.

    Ids are the same in every frame, so `objects` also lists those out of sight. `speed` is the
    camera's fastest turn about the objects, in degrees a frame. The rest is as for `table`.
    """
    rng, settings = arguments.seeded(seed, "table"), resolve_sensor(sensor)
    frames = check_integer("frames", frames, 1)
    step = np.radians(check_number("speed in degrees a frame", speed, 0, 30)) / _SWING
    things, views = _typical(rng, size, objects, arrangement, support, step * np.arange(frames))
    return (
        render(Capture(things, view), Look(), settings, rng, specimen=seed, number_hidden=True)
        for view in views
    )


def _typical(
    rng: Rng, size: tuple[int, int], count: int | None, arrangement: str, support: str, phases: Array
) -> tuple[list[Thing], list[Viewpoint]]:
    """The things of a typical scene, and the views at these phases of the camera's swing."""
    size = arguments.image_size(size)
    usual_count = int(rng.integers(6, 11))
    count = check_integer("objects", usual_count if count is None else count, 0, 100)
    check_choice("arrangement", arrangement, ARRANGEMENTS)
    check_choice("support", support, SUPPORTS)
    spread = _spread(count, 1.3 if arrangement == "apart" else 1.0, support)
    distance = max(0.95, 3.0 * spread[0]) * rng.uniform(0.95, 1.1)
    pitch, yaw = np.radians(_PITCHES[support][1] - rng.uniform(0, 8)), rng.normal(0, 0.15)
    focal = KINECT_FOCAL * vga_scale(size)

    def view_at(phase: float) -> Viewpoint:
        nod, turn = 0.08 * np.sin(1.7 * phase), _SWING * np.sin(phase)
        return look_at((0, 0, 0.05), distance, pitch + nod, yaw + turn, size=size, focal=focal)

    # The room fits the whole swing, so it does not depend on the number of frames.
    cameras = np.array([view_at(phase).pose[:3, 3] for phase in np.linspace(-np.pi / 2, np.pi / 2, 7)])
    place = setting(rng, support, spread, cameras, tidy=True)
    loose = random_objects(rng, count, EVERYDAY_MIX, likeness=0)
    things = [*arrange(rng, loose, arrangement, spread, place.bounds), *place.things]
    return things, [view_at(phase) for phase in phases]


def _spread(count: int, looseness: float, support: str) -> Array:
    """Half the extent, along x and y, of the area that `count` objects take up."""
    spread: Array = looseness * (0.06 + 0.075 * np.sqrt(count)) * np.array([1.15, 0.85])
    return spread.clip(max=(1.1, 0.14 if support == "shelf" else 1.1))


def varied_table(seed: int) -> Scene:
    """Objects, support, room, camera, lighting and sensor all chosen at random, for training."""
    rng = arguments.seeded(seed, "varied table")
    if rng.random() < 0.09:
        return _blocks(rng)
    size, focal = random_lens(rng)
    name, sensor = random_sensor(rng)
    support = pick(rng, {"table": 0.7, "floor": 0.13, "bin": 0.1, "shelf": 0.07})
    count = int(rng.triangular(1, 4, 26 if support in ("table", "floor") else 15))
    arrangement = pick(rng, _ARRANGEMENT_ODDS)
    spread = _spread(count, rng.uniform(0.7, 1.25), support)

    # Long lenses and wide spreads are seen from farther away, as a person would frame them.
    framing = (spread[0] + 0.12) * focal / (320 * vga_scale(size))
    distance = np.clip(framing * log_uniform(rng, 0.75, 1.9), 0.45, 1.8)

    pitch = np.radians(rng.triangular(*_PITCHES[support]))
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
    return render(capture, look, sensor if rng.random() > 0.06 else None, rng, keep_depth=keep)


def _blocks(rng: Rng) -> Scene:
    """Plain blocks on a plain table, often from straight above and with clean depth, as simulators give."""
    size, focal = random_lens(rng)
    count, from_above = int(rng.integers(1, 8)), rng.random() < 0.55
    spread = _spread(count, rng.uniform(0.8, 1.4), "table")
    pitch = np.pi / 2 if from_above else rng.uniform(0.5, 1.4)
    distance = log_uniform(rng, 0.6, 1.4) * focal / (KINECT_FOCAL * vga_scale(size))
    view = look_at((0, 0, 0.03), distance, pitch, size=size, focal=focal)
    loose = [block(rng) for _ in range(count)]
    things = arrange(rng, loose, pick(rng, {**_ARRANGEMENT_ODDS, "crossed": 6}), spread, np.ones(2))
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
