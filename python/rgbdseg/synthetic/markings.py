"""What is printed on a support or lies flat on it, and so is part of it."""

from dataclasses import replace

import cv2
import numpy as np

from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick, sometimes
from rgbdseg.synthetic.mesh import rotation, sheet
from rgbdseg.synthetic.thing import Thing

_LAYER = 1e-4  # metres between one sheet and the next


def _two_tone(pattern: Array, light: Array, dark: Array, side: int = 320) -> Array:
    image = materials.as_texture(np.where(pattern[..., None], dark, light))
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_NEAREST)


def _chequer(rng: Rng) -> Array:
    squares = np.indices((2 * int(rng.integers(2, 9)),) * 2).sum(axis=0) % 2
    return _two_tone(squares, materials.pale_color(rng), materials.any_color(rng) * rng.uniform(0.1, 0.8))


def _perforated(rng: Rng) -> Array:
    """The grid of holes in an optical table or a peg board."""
    holes = np.arange(256) % rng.choice([8, 16]) < 2
    return _two_tone(np.outer(holes, holes), materials.pale_color(rng), np.full(3, 40), 256)


def _markers(rng: Rng, count: int) -> Array:
    """A square of fiducial markers, which may be empty in the middle."""
    bits = np.zeros((count, 8, count, 8), bool)
    bits[:, 1:7, :, 1:7] = True
    bits[:, 2:6, :, 2:6] = rng.random((count, 4, count, 4)) < 0.55
    if rng.random() < 0.6:
        bits[1:-1, :, 1:-1] = rng.random() < 0.3
    light, dark = np.full(3, rng.uniform(200, 250)), np.full(3, rng.uniform(15, 55))
    return _two_tone(bits.reshape(8 * count, -1), light, dark, 40 * count)


def _sheets(rng: Rng, bounds: Array) -> list[tuple[Array, Array]]:
    """The half extents and the texture of each of a few flat things of one kind."""
    kind = pick(rng, {"board": 2, "markers": 2, "paper": 2, "tape": 2, "logo": 2, "mat": 1.5})
    colors, few = packaging.palette(rng, materials.any_color(rng)), range(rng.integers(1, 6))
    if kind == "board":
        paint = _markers(rng, int(rng.integers(4, 10))) if rng.random() < 0.7 else _chequer(rng)
        return [(np.full(2, bounds.min() * rng.uniform(0.6, 1)), paint)]
    if kind == "markers":
        return [(np.full(2, rng.uniform(0.03, 0.08)), _markers(rng, 1)) for _ in range(2 * len(few))]
    if kind == "paper":
        colors[:2] = colors[4]
        return [
            (np.array([0.105, 0.148]), packaging.printed(rng, colors, sometimes(rng, 0.5, 0, 0.6)))
            for _ in few
        ]
    if kind == "tape":
        tape = materials.plain(colors[rng.choice([0, 4, 5])])
        return [(np.array([log_uniform(rng, 0.03, 0.4), rng.uniform(0.008, 0.025)]), tape) for _ in few]
    if kind == "logo":
        return [(rng.uniform(0.05, 0.2, 2), packaging.printed(rng, colors, 1.2))]
    return [(bounds * rng.uniform(0.6, 1, 2), materials.furnishing(rng))]


def marked(rng: Rng, support: Thing, bounds: Array) -> Thing:
    """The support, perhaps with a bold pattern, and with flat things on it within `bounds`."""
    ((mesh, paint),) = support.parts
    surface = pick(rng, {"as it is": 7, "chequer": 1.2, "cloth": 1, "holes": 0.5, "print": 0.8})
    if surface == "print":
        paint = cv2.resize(paint, (384, 384))
        packaging.overprint(rng, paint, packaging.palette(rng, materials.any_color(rng)))
    elif surface != "as it is":
        paint = {"chequer": _chequer, "cloth": materials.patterned, "holes": _perforated}[surface](rng)
    parts = [(mesh, paint)]
    sheets = [one for _ in range(rng.choice([0, 0, 1, 1, 1, 2])) for one in _sheets(rng, bounds)]
    for layer, (half, texture) in enumerate(sheets, 1):
        flat = sheet([[(x * half[0], y * half[1], 0) for x in (-1, 1)] for y in (1, -1)])
        flat = flat.moved(turn=rotation("z", sometimes(rng, 0.6, 0, np.pi)))
        reach = flat.vertices[:, :2].max(axis=0)
        fit = min(1.0, *(bounds / reach))
        at = rng.uniform(-1, 1, 2) * (bounds - fit * reach)
        parts.append((flat.moved((*at, layer * _LAYER), fit * np.eye(3)), texture))
    return replace(support, parts=parts)
