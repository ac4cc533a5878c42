"""The place where objects are set down: a support, in a furnished room."""

from dataclasses import dataclass

import numpy as np

from rgbdseg.synthetic import furniture, materials
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, sometimes
from rgbdseg.synthetic.mesh import rotation
from rgbdseg.synthetic.room import shell
from rgbdseg.synthetic.thing import Thing

SUPPORTS = ("table", "floor", "bin", "shelf")


@dataclass(frozen=True, eq=False)
class Setting:
    """Background things, the support first, and the half extents that objects must keep within."""

    things: list[Thing]
    bounds: Array


def setting(
    rng: Rng, support: str, spread: Array, cameras: Array, *, tidy: bool, furnished: bool = True
) -> Setting:
    """A support at z = 0 with room for `spread`, in a room that holds the (N, 3) `cameras`.

    A `tidy` setting has a large wooden table and no wall close by. A room that is out of sight
    need not be `furnished`.
    """
    height = 0.0 if support == "floor" else rng.uniform(0.45, 0.9)
    offset = np.zeros(2)  # of the support's middle from the objects' middle
    half = bounds = spread + 0.1
    things = []
    if support == "table":
        margins = [0.3 if tidy else log_uniform(rng, 0.03, 0.9) for _ in range(2)]
        half = bounds + margins
        is_round = not tidy and rng.random() < 0.18
        if is_round:
            half = np.full(2, np.hypot(*bounds) + min(margins) / 2)
        else:
            offset = rng.uniform(-0.8, 0.8, 2) * margins
            bounds = half - np.abs(offset)
        paint = materials.wood(rng) if tidy else materials.furnishing(rng)
        things = [furniture.desk(rng, half, height, paint, is_round=is_round).moved((*offset, 0))]
    elif support == "bin":
        things = [furniture.tote(rng, half)]
        if rng.random() < 0.5:
            height = 0.005
        else:
            half = half + rng.uniform(0.08, 0.5, 2)
            things.append(furniture.desk(rng, half, height, materials.furnishing(rng)).moved((0, 0, -0.005)))
    elif support == "shelf":
        things = [furniture.shelving(rng, half, height)]

    low, high = offset - half, offset + half
    if support == "table" and not tidy and rng.random() < 0.3:
        extent, drop = half * (1, 0) + (0, rng.uniform(0.15, 0.4)), rng.uniform(-0.1, 0.25)
        high = high + np.array([0, rng.uniform(0.02, 0.25) + 2 * extent[1]])
        at = (offset[0], high[1] - extent[1], -drop)
        things += [thing.moved(at) for thing in furniture.sideboard(rng, extent, height - drop)]
    gaps = rng.uniform(0.8, 2.5, (2, 2))
    if not tidy:
        close = rng.random((2, 2)) < ((0.27, 0), (0.27, 0.45))
        gaps[close] = 0.04 + sometimes(rng, 0.5, 0, 0.3)
    near = np.minimum(low - gaps[0], cameras[:, :2].min(axis=0) - 0.3)
    far = np.maximum(high + gaps[1], cameras[:, :2].max(axis=0) + 0.3)
    ceiling = max(2.0, cameras[:, 2].max() + 0.3)
    things += shell(rng, (*near, -height), (*far, ceiling), materials.furnishing(rng), rng.uniform(0.5, 2))
    if not furnished:
        return Setting(things, bounds)
    things += [furniture.wall_fitting(rng, far[1]) for _ in range(rng.poisson(0.6))]
    for wall, angle in ((-near[0], np.pi / 2), (far[0], -np.pi / 2)):
        things += [
            furniture.wall_fitting(rng, wall).moved(turn=rotation("z", angle))
            for _ in range(rng.poisson(0.5))
        ]

    taken = [(low, high), *((at - 0.35, at + 0.35) for at in (*cameras[:, :2], *cameras[:, :2] / 2))]
    for _ in range(rng.integers(0, 9)):
        # Small things on the floor would be objects if the floor were the support.
        piece = _stand(rng, taken, near, far, small=height > 0.1)
        things += [thing.moved((0, 0, -height)) for thing in piece]
    return Setting(things, bounds)


def _stand(
    rng: Rng, taken: list[tuple[Array, Array]], near: Array, far: Array, *, small: bool
) -> list[Thing]:
    """A piece of furniture in a free place, which is added to `taken`; nothing if there is none."""

    def is_free(low: Array, high: Array) -> bool:
        inside = (low > near).all() and (high < far).all()
        return bool(inside) and not any((low < end).all() and (high > start).all() for start, end in taken)

    start, end = taken[0]
    offers = rng.uniform(start - (1, 0.3), np.add(end, (1, 1.5)), (6, 2))
    places = [at for at in offers if is_free(at - 0.3, at + 0.3)]
    if not places:
        return []
    turn = rotation("z", rng.integers(-1, 2) * np.pi / 2)
    piece = [thing.moved(turn=turn) for thing in furniture.furniture(rng, small=small)]
    half = np.abs(np.vstack([thing.mesh.vertices[:, :2] for thing in piece])).max(axis=0)
    for at in places:
        if is_free(at - half, at + half):
            taken.append((at - half, at + half))
            return [thing.moved((*at, 0)) for thing in piece]
    return []
