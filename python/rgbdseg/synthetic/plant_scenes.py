"""Scenes of plants, in which each leaf is an object."""

from dataclasses import replace

import cv2
import numpy as np

from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.synthetic import arguments, materials, plants
from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.leaves import Species, random_species
from rgbdseg.synthetic.look import Look, random_look
from rgbdseg.synthetic.mesh import box, cylinder, lathe, rotation
from rgbdseg.synthetic.render import render
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.scene import Scene
from rgbdseg.synthetic.sensor import Sensor, random_sensor, resolve_sensor
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import KINECT_FOCAL, Viewpoint, look_at, random_lens, vga_scale


def plant(
    seed: int,
    *,
    size: tuple[int, int] = (640, 480),
    sensor: str | Sensor = "kinect",
    leaves: int | None = None,
    distance: float | None = None,
    pitch: float | None = None,
) -> Scene:
    """One potted plant with curved, touching and overlapping leaves of similar greens.

    Args:
        seed: The same seed gives the same scene.
        size: The image's (width, height).
        sensor: "kinect", "stereo", "tof", "sparse", "perfect", "none" or a `Sensor`.
        leaves: How many leaves grow, 22 unless given. Wholly hidden ones get no id.
        distance: Metres from the camera to the middle of the foliage, 0.9 unless given.
        pitch: Degrees that the camera looks down; from 45 to 90 at random unless given.

    Example:
        >>> plant(0, size=(160, 120), leaves=5).objects[1].kind
        'leaf'
    """
    rng = arguments.seeded(seed, "plant")
    size, settings = arguments.image_size(size), resolve_sensor(sensor)
    leaves = check_integer("leaves", 22 if leaves is None else leaves, 1, 200)
    distance = check_number("distance in metres", 0.9 if distance is None else distance, 0.3, 5)
    usual_pitch = rng.uniform(45, 90)
    pitch = check_number("pitch in degrees", usual_pitch if pitch is None else pitch, 0, 90)

    species = Species(width=rng.uniform(0.5, 0.68), hue=rng.normal(105, 7), droop=rng.uniform(0.5, 0.9))
    foliage = plants.stemmed(rng, species, leaves, radius=0.28, height=0.26, plant=1)
    things = [*(thing.moved((0, 0, 0.13)) for thing in foliage), *plants.pot(rng, 0.09, 0.13)]
    focal = KINECT_FOCAL * vga_scale(size)
    view = look_at((0, 0, 0.33), distance, np.radians(pitch), size=size, focal=focal)
    things += _surroundings(rng, view, materials.wood(rng), wall=0.9)
    return render(Capture(things, view), Look(), settings, rng)


def varied_plant(seed: int) -> Scene:
    """Plants with everything chosen at random, for training. About a third have no depth."""
    rng = arguments.seeded(seed, "varied plant")
    luck = rng.random()
    if luck < 0.33:
        return _seedling(rng) if luck < 0.22 else _crop(rng)
    size, focal = random_lens(rng)
    sensor = random_sensor(rng)[1] if rng.random() > 0.17 else None
    distance = rng.uniform(0.65, 1.15) if rng.random() < 0.5 else log_uniform(rng, 0.35, 2)
    half_view = distance * size[1] / (2 * focal)
    count = pick(rng, {1: 0.7, 2: 0.1, 3: 0.08, 4: 0.06, 6: 0.06})
    radius = min(half_view * rng.uniform(0.6, 1.3) / count**0.35, 0.48 * distance, 0.5)

    things, middle, potted = _bed(rng, count, radius)
    pitch = rng.uniform(65, 90) if rng.random() < 0.5 else rng.uniform(15, 65)
    target = (*rng.normal(0, 0.12 * half_view, 2), middle)
    yaw, roll = rng.uniform(-0.6, 0.6), rng.normal(0, 0.05)
    view = look_at(target, distance, np.radians(pitch), yaw, roll, size=size, focal=focal)
    ground = pick(rng, {"soil": 0.2 if potted else 1.2, "plain": 0.3, "indoor": 0.5})
    if ground == "plain":
        floor = materials.plain(0.5 * materials.any_color(rng) + rng.uniform(0, 110))
    else:
        floor = materials.soil(rng) if ground == "soil" else materials.furnishing(rng)
    things += _surroundings(rng, view, floor, radius * count**0.5 * log_uniform(rng, 1.2, 6))
    return render(Capture(things, view), random_look(rng, plain=rng.random() < 0.35), sensor, rng)


def _bed(rng: Rng, count: int, radius: float) -> tuple[list[Thing], float, bool]:
    """Plants in rows, the height of their foliage, and whether they stand in pots."""
    species = random_species(rng)
    is_stemmed, potted = rng.random() < 0.62, rng.random() < 0.7
    height = radius * (rng.uniform(0.5, 1.6) if is_stemmed else 0.25)
    base = radius * rng.uniform(0.3, 0.6) if potted else 0.0
    columns = int(np.ceil(np.sqrt(count)))
    cells = np.array([(i % columns, i // columns) for i in range(count)], float)
    places = (cells - cells.mean(axis=0)) * radius * rng.uniform(1.2, 2.2)
    things = []
    for number, place in enumerate(places + rng.normal(0, 0.1 * radius, places.shape), start=1):
        if rng.random() < 0.2:
            species = random_species(rng)
        leaves = max(3, int(rng.triangular(5, 22, 42) / count**0.5))
        if is_stemmed:
            grown = plants.stemmed(rng, species, leaves, radius, height, number)
        else:
            stalk_share = sometimes(rng, 0.7, 0.15, 0.5)
            grown = plants.rosette(rng, species, 2 + 2 * leaves // 3, radius, stalk_share, number)
        turn = rotation("z", rng.uniform(0, 2 * np.pi))
        things += [thing.moved((*place, base), turn) for thing in grown]
        if potted:
            pot = plants.pot(rng, radius * rng.uniform(0.28, 0.55), base)
            things += [thing.moved((*place, 0)) for thing in pot]
    if rng.random() < 0.15:
        side = np.abs(places).max() + 0.8 * radius
        profile = [(side, 0), (side, 0.025), (side - 0.01, 0.025), (side - 0.01, 0.002), (0, 0.002)]
        paint = materials.plain(materials.any_color(rng))
        things.append(Thing([(lathe(profile, 48, squareness=12), paint)], gloss=0.15))
    return things, base + 0.75 * height, potted


def _crop(rng: Rng) -> Scene:
    """Rows of small, crowded heads, green or dark red, on boards or soil, from far above."""
    size, focal = random_lens(rng)
    distance, rows = rng.uniform(1, 2.3), int(rng.integers(3, 6))
    spacing = distance * size[1] / focal / (rows + 0.5)
    radius, leaves = spacing * rng.uniform(0.14, 0.75), int(rng.integers(5, 14))
    green = replace(random_species(rng), width=rng.uniform(0.6, 1), hue=rng.normal(88, 14))
    green = replace(green, mottle=rng.uniform(0.02, 0.2), wave=rng.uniform(0.05, 0.3))
    red = replace(
        green,
        hue=rng.normal(6, 14),
        saturation=rng.uniform(0.3, 0.8),
        value=rng.uniform(0.14, 0.4),
        mottle=rng.uniform(0.05, 0.4),
    )
    places = [
        (column - rows / 2, row - rows / 2 + column % 2 / 2 + 0.25)
        for column in range(rows + 1)
        for row in range(rows)
    ]
    first_green = rng.uniform(-1, 1) * len(places)
    things = []
    for number, place in enumerate(places, start=1):
        head = plants.rosette(
            rng, green if number > first_green else red, leaves, radius * rng.uniform(0.8, 1.2), 0, number
        )
        things += [thing.moved((*spacing * rng.normal(place, 0.06), 0)) for thing in head]
    view = look_at(
        (0, 0, 0), distance, rng.uniform(1.35, np.pi / 2), rng.normal(0, 0.1), size=size, focal=focal
    )
    things += shell(rng, (-5, -5, 0), (5, 5, 4), _tray(rng), spacing * rng.uniform(0.5, 2))
    sensor = resolve_sensor("stereo") if rng.random() < 0.6 else random_sensor(rng)[1]
    return render(Capture(things, view), random_look(rng), sensor, rng)


def _surroundings(rng: Rng, view: Viewpoint, floor: Array, wall: float) -> list[Thing]:
    """A room with its back wall `wall` metres behind the plants."""
    reach = float(np.abs(view.pose[:3, 3]).max()) + 2
    back = max(wall, view.pose[1, 3] + 0.1)
    return shell(rng, (-reach, -reach, 0), (reach, back, reach), floor, rng.uniform(0.4, 1.2))


def _seedling(rng: Rng) -> Scene:
    """A small, soft colour image of one rosette on a tray, from above."""
    width, height = rng.integers(150, 261, 2).tolist()
    leaves = int(rng.integers(2, 10))
    half_view, distance = 0.07, 0.4
    radius = half_view * np.clip(0.05 + 0.125 * leaves * rng.uniform(0.6, 1.4), 0.2, 1.3)
    species = replace(
        random_species(rng),
        width=rng.uniform(0.5, 0.95),
        base_taper=rng.uniform(0.45, 0.9),
        tip_taper=rng.uniform(0.42, 0.7),
        lobe_depth=rng.uniform(0, 0.15),
        droop=rng.uniform(0.2, 0.9),
        hue=rng.normal(98, 11),
        value=rng.uniform(0.27, 0.6),
        variegation=0.0,
    )
    things = plants.rosette(rng, species, leaves, radius, rng.uniform(0.22, 0.5), plant=1)
    plug = materials.mottled(rng, materials.hsv(45, 0.3, rng.uniform(0.2, 0.7)), 0.1)
    things.append(Thing([(cylinder(rng.uniform(0.004, 0.011), 0.0008), plug)]))
    if rng.random() < 0.35:
        edge = box((0.5, 0.1, 0.002), (0, 0.05 + half_view * rng.uniform(0.6, 1), 0))
        edge = edge.moved(turn=rotation("z", rng.integers(4) * np.pi / 2))
        things.append(Thing([(edge, materials.plain(0.4 * materials.any_color(rng)))]))
    view = look_at(
        (*rng.normal(0, 0.12 * half_view, 2), 0),
        distance,
        rng.uniform(1.4, np.pi / 2),
        rng.normal(0, 0.04),
        size=(width, height),
        focal=min(width, height) * distance / (2 * half_view),
    )
    things += shell(rng, (-1, -1, 0), (1, 1, 1), _tray(rng), rng.uniform(0.045, 0.09))
    look = random_look(rng)
    key = replace(look.lamps[0], pitch=rng.uniform(1, 1.5), softness=rng.uniform(0.002, 0.012))
    look = replace(
        look,
        lamps=(replace(key, power=0.45), replace(look.lamps[1], power=0.15)),
        ambient=rng.uniform(0.45, 0.7),
        contact_darkening=0.7 * look.contact_darkening,
        haze=0.3 * look.haze,
        noise=min(look.noise, 3),
    )
    return render(Capture(things, view), look, None, rng)


def _tray(rng: Rng) -> Array:
    """Soil, or one cell of a pale or dark tray with a planting hole."""
    if rng.random() < 0.15:
        return materials.soil(rng)
    color = materials.pale_color(rng) * (1.0 if rng.random() < 0.75 else rng.uniform(0.1, 0.4))
    cell = np.tile(materials.plain(color), (96, 96, 1))
    hole = color * rng.uniform(0.65, 0.97) * (1, 1, 0.95)
    centre = rng.integers(20, 76, 2).tolist()
    cv2.circle(cell, centre, int(rng.integers(8, 19)), hole.tolist(), -1, cv2.LINE_AA)
    return cell
