"""Cartons packed side by side in grids and layers, and the large printed boxes that resemble them."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, sometimes
from rgbdseg.synthetic.mesh import rotation
from rgbdseg.synthetic.solids import bevelled_box, cuboid
from rgbdseg.synthetic.thing import Thing


@dataclass(frozen=True)
class Packing:
    """How a block of cartons is packed. Lengths are in metres."""

    columns: int
    rows: int
    gap: float
    layers: int = 1
    prints: int = 1  # how many different ones there are
    finish: str = "printed"  # or "card" or "plain"
    missing: float = 0.0  # the share of the top layer that has been picked
    unevenness: float = 0.0  # the deviation of heights, as a share
    bevel: float = 0.002
    seam: float = 0.3  # how much darker the edges are


def _paint(rng: Rng, finish: str, seam: float) -> Array:
    if finish == "plain":
        return materials.plain(materials.any_color(rng))
    is_card = finish == "card"
    main = (
        materials.hsv(30, rng.uniform(0.3, 0.5), rng.uniform(0.55, 0.8))
        if is_card
        else materials.any_color(rng)
    )
    colors = packaging.palette(rng, main)
    if is_card:
        colors[1:4] = main * 0.95, colors[5], main
    top, side = (packaging.printed(rng, colors, 0.35 if is_card else rng.uniform(0.5, 1.3)) for _ in range(2))
    if rng.random() < (0.8 if is_card else 0.15):
        middle, reach = len(top) // 2, int(rng.integers(6, 18))
        tape = top[middle - reach : middle + reach]
        tape[:] = materials.as_texture(0.4 * tape + 0.6 * main * rng.uniform(0.6, 1.35))
    for face in (top, side):
        for edge in (face[:2], face[-2:], face[:, :4], face[:, -4:]):
            edge[:] = edge * (1 - seam)
    return np.hstack([side, side, top])


def packed(rng: Rng, packing: Packing, sides: Array) -> list[Thing]:
    """A block of cartons of these sides, standing on z = 0 about the origin."""
    paints = [_paint(rng, packing.finish, packing.seam) for _ in range(packing.prints)]
    order = rng.permutation(packing.columns * packing.rows * packing.layers) % packing.prints
    model, mesh = cuboid(rng, "box", sides, paints[0]), bevelled_box(sides, packing.bevel)
    pitch, middle = sides[:2] + packing.gap, (np.array([packing.columns, packing.rows]) - 1) / 2
    flipped = sometimes(rng, 0.5, 0.1, 0.5)
    things: list[Thing] = []
    cells = product(range(packing.layers), range(packing.columns), range(packing.rows))
    for (layer, *cell), paint in zip(cells, order, strict=True):
        on_top = layer == packing.layers - 1
        if on_top and things and rng.random() < packing.missing:
            continue
        stretch = float(np.exp(rng.normal(0, packing.unevenness * on_top)))
        longest, mid, shortest = sorted((sides * (1, 1, stretch)).tolist(), reverse=True)
        assert model.facts
        facts = replace(model.facts, sides=(longest, mid, shortest))
        turn = rotation("z", np.pi * (rng.random() < flipped)) * (1, 1, stretch)
        at = (cell - middle) * pitch + rng.uniform(-0.25, 0.25, 2) * packing.gap
        parts = [(mesh.moved((*at, layer * sides[2]), turn), paints[paint])]
        things.append(replace(model, parts=parts, facts=facts, dropout=0.3 * model.dropout))
    return things


def random_block(rng: Rng, half: Array) -> list[Thing]:
    """Cartons of one size that fill these half extents."""
    width = log_uniform(rng, 0.04, 0.13)
    wanted = rng.permutation([width, width * log_uniform(rng, 1, 3.2)])
    columns, rows = np.clip(np.rint(2 * half / wanted), (2, 1), (9, 7)).astype(int).tolist()
    gap, finish = (
        sometimes(rng, 0.75, 0.0005, 0.005),
        str(rng.choice(["printed"] * 6 + ["card", "card", "plain"])),
    )
    is_plain, count = finish == "plain", columns * rows
    packing = Packing(
        columns,
        rows,
        gap,
        layers=2 if count < 25 and rng.random() < 0.35 else 1,
        prints=count if is_plain else min(count, int(rng.choice([1, 1, 1, 2, 4, 8, 24, 24]))),
        finish=finish,
        missing=sometimes(rng, 0.45, 0.05, 0.5),
        unevenness=float(rng.choice([0, 0, 0.01, 0.03, 0.25])),
        bevel=sometimes(rng, 0.4 if is_plain else 1, 0.001, 0.004),
        seam=sometimes(rng, 0.6 if gap > 0.002 else 1, 0.15, 0.6),
    )
    return packed(rng, packing, np.append(2 * half / (columns, rows) - gap, log_uniform(rng, 0.025, 0.14)))


def large_box(rng: Rng) -> Thing:
    """One big box whose print is laid out in panels, as if it were several."""
    sides = rng.uniform((0.2, 0.14, 0.04), (0.45, 0.32, 0.22))
    colors = packaging.palette(rng, materials.any_color(rng))
    panels = [packaging.printed(rng, np.roll(colors, rng.integers(6), axis=0), 0.7) for _ in range(3)]
    columns, rows = rng.integers(1, 4), rng.integers(1, 3)
    face = np.vstack([np.hstack([panels[i] for i in rng.integers(3, size=columns)]) for _ in range(rows)])
    packaging.overprint(rng, face, colors)
    return cuboid(rng, "box", sides, np.hstack([face[::-1], face, face]))
