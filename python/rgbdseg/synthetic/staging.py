"""Random layouts like those of robot vision: benches, bins, packed cartons, cabinets and close-ups."""

from dataclasses import replace

import numpy as np

from rgbdseg.synthetic import cartons, containers, equipment, materials
from rgbdseg.synthetic.arrange import arrange
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.household import ARRANGEMENT_ODDS
from rgbdseg.synthetic.markings import marked
from rgbdseg.synthetic.mesh import rotation
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.shapes import WIDE_MIX, random_objects
from rgbdseg.synthetic.solids import scaled
from rgbdseg.synthetic.supports import setting
from rgbdseg.synthetic.table_scenes import spread_of
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import Viewpoint, look_at, random_lens, vga_scale

Layout = tuple[list[Thing], Viewpoint]

_COMPACT_MIX = {"box": 3.0, "can": 2.0, "ball": 1.0, "fruit": 1.0, "part": 3.0, "toy": 1.0}
_BIN_MIX = {kind: weight for kind, weight in WIDE_MIX.items() if kind not in ("laptop", "pan", "plate")}


def _framing(
    rng: Rng, reach: float, pitch: float, height: float = 0.04, yaw: float | None = None
) -> Viewpoint:
    """A view about `reach` metres to either side of a point at `height`, from `pitch` degrees above."""
    size, focal = random_lens(rng)
    distance = max(0.38, reach * focal / (320 * vga_scale(size)))
    target = (*rng.normal(0, 0.12 * reach, 2), height)
    yaw = rng.normal(0, 0.45) if yaw is None else yaw
    roll = rng.normal(0, 0.03) + sometimes(rng, 0.15, -0.4, 0.4)
    return look_at(target, distance, np.radians(pitch), yaw, roll, size=size, focal=focal)


def _from_above(rng: Rng, lowest: float) -> float:
    return 90 - sometimes(rng, 0.7, 0, 10) if rng.random() < 0.45 else rng.uniform(lowest, 85)


def _hard_to_sense(rng: Rng, thing: Thing) -> Thing:
    """The thing in black or in something like glass or chrome, which returns little depth."""
    tone = rng.uniform(12, 40) if rng.random() < 0.55 else rng.uniform(130, 220)
    paint = materials.mottled(rng, np.full(3, tone), rng.uniform(0.03, 0.2), 16)
    parts = [(mesh, paint) for mesh, _ in thing.parts]
    return replace(thing, parts=parts, gloss=rng.uniform(0.2, 1), dropout=rng.uniform(0.8, 3))


def _goods(rng: Rng, count: int, mix: dict[str, float], small: float = 0.0) -> list[Thing]:
    """Assorted objects, of which the share `small` are 2 to 5 cm long."""
    tiny = int(rng.binomial(count, small))
    things = random_objects(rng, count - tiny, mix, likeness=sometimes(rng, 0.4, 0.1, 0.6))
    things += [
        _fitted(thing, rng.uniform(0.02, 0.05)) for thing in random_objects(rng, tiny, _COMPACT_MIX, 0.3)
    ]
    return [_hard_to_sense(rng, thing) if rng.random() < 0.07 else thing for thing in things]


def _fitted(thing: Thing, longest: float) -> Thing:
    return scaled(thing, min(1.0, longest / np.ptp(thing.mesh.vertices, axis=0).max()))


def _copies(rng: Rng, count: int, longest: float) -> list[Thing]:
    """Many of one or two products, lying on any of their sides."""
    models = [_fitted(thing, longest) for thing in _goods(rng, int(rng.choice([1, 1, 2])), _BIN_MIX)]
    things = [
        models[i].moved(turn=rotation("x", np.pi / 2 * rng.integers(4)))
        for i in rng.integers(len(models), size=count)
    ]
    return [_laid_down(thing) for thing in things]


def _laid_down(thing: Thing) -> Thing:
    """The thing on a broader side, if it would topple."""
    extent = np.ptp(thing.mesh.vertices, axis=0)
    if extent[2] < 1.5 * extent[:2].min():
        return thing
    return thing.moved(turn=rotation("y" if extent[0] < extent[1] else "x", np.pi / 2))


def _surroundings(
    rng: Rng, spread: Array, view: Viewpoint, robots: float = 0.25
) -> tuple[list[Thing], Array]:
    """A marked table or floor with equipment around `spread`, and the bounds that objects must keep to."""
    support = "table" if rng.random() < 0.82 else "floor"
    looks_down = view.pose[2, 2] < -0.85
    furnished = rng.random() < (0.25 if looks_down else 0.8)
    place = setting(rng, support, spread, view.pose[None, :3, 3], tidy=False, furnished=furnished)
    things = [marked(rng, place.things[0], np.minimum(place.bounds, spread + 0.25)), *place.things[1:]]
    low, high = (extreme(place.things[0].mesh.vertices, axis=0) for extreme in (np.min, np.max))

    def beyond(margin: float) -> Array:
        """A point at the back or to one side, clear of the objects."""
        angle = rng.uniform(-0.2, np.pi + 0.2)
        way = np.array([np.cos(angle), np.sin(angle)])
        return np.append(way / np.abs(way).max() * (spread + margin), 0)

    if rng.random() < robots:
        base = beyond(rng.uniform(0.18, 0.35))
        hand = base * rng.uniform(0.35, 0.8) + (*rng.normal(0, 0.05, 2), rng.uniform(0.27, 0.45))
        if np.linalg.norm(hand + np.array([0, 0, 0.15]) - view.pose[:3, 3]) > 0.35:
            things.append(equipment.robot(rng, base, hand))
    if rng.random() < 0.1:
        things.append(
            equipment.tripod(rng, beyond(rng.uniform(0.3, 0.6)) + np.array([0, 0, rng.uniform(0.1, 0.5)]))
        )
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):
        y = min(spread[1] + rng.uniform(0.05, 0.25), high[1] - 0.07)
        things.append(equipment.cable(rng, low[0] - 0.02, high[0] + 0.02, y))
    if looks_down and rng.random() < 0.08:
        things.append(equipment.wrist_tool(rng, view))
    return things, place.bounds


def bench(rng: Rng) -> Layout:
    """Objects of every kind and size, or a heap of one kind, on a marked table or floor."""
    count, alike = int(rng.triangular(1, 5, 21)), rng.random() < 0.12
    spread = spread_of(count, rng.uniform(0.45, 0.7) if alike else rng.uniform(0.7, 1.2), "table")
    pitch = _from_above(rng, 50) if rng.random() < 0.25 else rng.triangular(15, 42, 75)
    view = _framing(rng, (spread[0] + 0.1) * log_uniform(rng, 0.75, 1.8), pitch)
    around, bounds = _surroundings(rng, spread, view)
    loose = (
        _copies(rng, count, 0.18) if alike else _goods(rng, count, WIDE_MIX, sometimes(rng, 0.4, 0.1, 0.7))
    )
    arrangement = "pile" if alike else pick(rng, {**ARRANGEMENT_ODDS, "apart": 4, "touching": 4})
    return [*arrange(rng, loose, arrangement, spread, bounds), *around], view


def _binned(rng: Rng, half: Array, height: float, slope: float, view: Viewpoint) -> list[Thing]:
    """A bin and all that is around it."""
    around, _ = _surroundings(rng, half + height * np.tan(slope), view, robots=0.15)
    lowered = [thing.moved((0, 0, -containers.BIN_BASE)) for thing in around]
    return [containers.open_bin(rng, half, height, slope), *lowered]


def filled_bin(rng: Rng) -> Layout:
    """A bin, from nearly empty to so full that its floor is hidden."""
    half = rng.uniform(0.13, 0.28) * np.array([1, rng.uniform(0.6, 0.85)])
    height, slope = rng.uniform(0.06, 0.26), sometimes(rng, 0.85, 0.05, 0.4) + sometimes(rng, 0.15, 0, 0.4)
    yaw = rng.normal(0, 0.15) + rng.choice([0, 0, np.pi / 2]) + sometimes(rng, 0.2, 0, 3)
    view = _framing(
        rng, (half[0] + 0.05) * log_uniform(rng, 0.85, 1.9), _from_above(rng, 50), 0.7 * height, yaw
    )
    count = int(rng.integers(1, 8) if rng.random() < 0.4 else rng.integers(8, 34))
    longest = half[1] * rng.uniform(0.9, 1.6)
    if rng.random() < 0.35:
        loose = _copies(rng, count, longest * rng.uniform(0.5, 1))
    else:
        loose = _goods(rng, min(count, 16), _BIN_MIX, sometimes(rng, 0.3, 0.1, 0.5))
        loose = [_laid_down(_fitted(loose[i % len(loose)], longest)) for i in range(count)]
    # Dropped things pack loosely, and must not tower over the rim.
    bulk = np.cumsum([np.ptp(thing.mesh.vertices, axis=0).prod() for thing in loose])
    loose = loose[: 1 + np.searchsorted(bulk, 0.6 * 4 * half.prod() * (height + 0.03))]
    things = arrange(rng, loose, "heaped" if count > 7 else "mixed", half, half)
    return [*things, *_binned(rng, half, height, slope, view)], view


def packed_goods(rng: Rng) -> Layout:
    """One or two blocks of cartons, in a tote or in the open, sometimes with loose things on top."""
    half = rng.uniform(0.12, 0.29) * np.array([1, rng.uniform(0.5, 0.9)])
    if rng.random() < 0.3:
        share = rng.uniform(0.35, 0.65)
        blocks = [
            (half * (part, 1), (side * half[0] * (1 - part), 0, 0))
            for side, part in ((-1, share), (1, 1 - share))
        ]
        things = [thing.moved(at) for extent, at in blocks for thing in cartons.random_block(rng, extent)]
    else:
        things = cartons.random_block(rng, half)
    top = max(float(thing.mesh.vertices[:, 2].max()) for thing in things)
    if rng.random() < 0.12:
        loose = arrange(rng, _goods(rng, int(rng.integers(1, 3)), _BIN_MIX), "apart", half, half)
        things += [thing.moved((0, 0, top)) for thing in loose]
    in_tote = rng.random() < 0.5
    yaw = rng.normal(0, 0.08) + sometimes(rng, 0.45, -1.6, 1.6)
    pitch = _from_above(rng, 55 if in_tote else 25)
    view = _framing(rng, (half[0] + 0.04) * log_uniform(rng, 0.95, 2.1), pitch, top, yaw)
    if not in_tote:
        return [*things, *_surroundings(rng, half, view)[0]], view
    room = half + 0.01 + sometimes(rng, 0.4, 0, 0.08)
    return [*things, *_binned(rng, room, top + rng.uniform(0, 0.1), rng.uniform(0, 0.2), view)], view


def close_up(rng: Rng) -> Layout:
    """A large printed box or another big object with a few others, so near that it may overflow the view."""
    big = cartons.large_box(rng)
    if rng.random() < 0.4:
        big = scaled(random_objects(rng, 1, WIDE_MIX, 0)[0], rng.uniform(1.2, 1.9))
    extent = np.ptp(big.mesh.vertices, axis=0)
    spread = np.full(2, extent[:2].max() / 2 + 0.04)
    things = arrange(
        rng,
        [big, *_goods(rng, int(rng.choice([0, 0, 1, 2, 4])), WIDE_MIX)],
        "mixed",
        spread / 2,
        spread + 0.1,
    )
    top = max(float(thing.mesh.vertices[:, 2].max()) for thing in things)
    view = _framing(rng, extent.max() * log_uniform(rng, 0.38, 1.4), _from_above(rng, 20), 0.7 * top)
    return [*things, *_surroundings(rng, spread, view, robots=0.1)[0]], view


def stocked_cabinet(rng: Rng) -> Layout:
    """Objects on two boards of a cabinet. The support is the upper one."""
    half, gap = rng.uniform((0.14, 0.13), (0.42, 0.22)), rng.uniform(0.22, 0.38)
    things = []
    for level in (0, -gap):
        loose = [
            _fitted(thing, gap - 0.04)
            for thing in _goods(rng, int(rng.integers(1, 3 + 16 * half[0])), _BIN_MIX)
        ]
        placed = arrange(
            rng, loose, pick(rng, {"apart": 2, "touching": 2, "rows": 1, "mixed": 1}), half, half
        )
        things += [
            thing.moved((0, 0, level)) for thing in placed if thing.mesh.vertices[:, 2].max() < gap - 0.03
        ]
    reach = max(half[0], gap) * rng.uniform(0.9, 1.7)
    view = _framing(rng, reach, rng.uniform(12, 35), rng.uniform(-0.25, 0.3) * gap, rng.normal(0, 0.22))
    height = gap + rng.uniform(0.05, 0.7)
    room = shell(rng, (-3, -4, -height), (3, half[1] + rng.uniform(0.05, 1), 3), materials.furnishing(rng), 1)
    return [*things, containers.cabinet(rng, half, gap, height), *room], view
