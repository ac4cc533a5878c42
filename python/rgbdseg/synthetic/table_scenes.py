"""Scenes of household objects on a table, on the floor, in a bin or on a shelf."""

from collections.abc import Iterator

import numpy as np

from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg.synthetic import arguments
from rgbdseg.synthetic.arrange import ARRANGEMENTS, arrange
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng
from rgbdseg.synthetic.look import Look
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import Sensor, resolve_sensor
from rgbdseg.synthetic.shapes import EVERYDAY_MIX, random_objects
from rgbdseg.synthetic.supports import SUPPORTS, setting
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, Viewpoint, look_at, vga_scale

PITCHES = {"table": (15, 45, 90), "floor": (22, 50, 90), "bin": (50, 80, 90), "shelf": (3, 15, 32)}
_SWING = 0.6  # radians either way that the camera of a sequence turns through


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
    spread = spread_of(count, 1.3 if arrangement == "apart" else 1.0, support)
    distance = max(0.95, 3.0 * spread[0]) * rng.uniform(0.95, 1.1)
    pitch, yaw = np.radians(PITCHES[support][1] - rng.uniform(0, 8)), rng.normal(0, 0.15)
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


def spread_of(count: int, looseness: float, support: str) -> Array:
    """Half the extent, along x and y, of the area that `count` objects take up."""
    spread: Array = looseness * (0.06 + 0.075 * np.sqrt(count)) * np.array([1.15, 0.85])
    return spread.clip(max=(1.1, 0.14 if support == "shelf" else 1.1))
