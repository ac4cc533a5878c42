"""What plants are photographed against: soil, moss, pots, trays, labels and codes."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes
from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick

_SIDE = 384
_SHAPE = (_SIDE, _SIDE)


def ground(rng: Rng) -> Bytes:
    """A square picture with no plant in it, though it may hold much that is green."""
    kind = pick(rng, {"soil": 0.68, "tray": 0.14, "made": 0.18})
    picture = _soil(rng) if kind == "soil" else _tray(rng) if kind == "tray" else _made(rng)
    if rng.random() < (0.6 if kind == "soil" else 0.15):
        _add_moss(picture, rng)
    if kind == "soil" and rng.random() < 0.55:
        _add_pots(picture, rng)
    for _ in range(rng.poisson(0.5)):
        _add_label(picture, rng)
    return picture.clip(0, 255).astype(np.uint8)


def _rough(rng: Rng, finest: float) -> Array:
    """Noise at several scales, as natural surfaces have."""
    slope = rng.uniform(0.5, 1.1)
    weights = slope ** np.arange(4)
    total = sum(float(w) * noise(rng, _SHAPE, finest * 2.2**octave) for octave, w in enumerate(weights))
    return np.asarray(total / np.linalg.norm(weights), np.float32)


def _blend(picture: Array, paint: Array, cover: Array) -> None:
    picture += (paint - picture) * cover.clip(0, 1)[..., None]


def _soil(rng: Rng) -> Array:
    color = materials.hsv(rng.normal(28, 12) % 360, rng.uniform(0.05, 0.6), log_uniform(rng, 0.08, 0.55))
    crumbs = _rough(rng, rng.uniform(1.5, 5))
    light = np.exp(rng.uniform(0.1, 0.5) * (crumbs + np.roll(crumbs, 2, 0) - np.roll(crumbs, -1, 1)))
    picture: Array = (color * light[..., None] * (1 + 0.05 * noise(rng, (*_SHAPE, 3), 6))).astype(np.float32)
    for _ in range(rng.integers(3)):  # perlite, vermiculite and pellets
        grit = materials.hsv(rng.normal(42, 12), rng.uniform(0, 0.55), rng.uniform(0.35, 0.95))
        cover = 4 * (noise(rng, _SHAPE, log_uniform(rng, 2.5, 14)) + 0.2 * crumbs - rng.uniform(1.5, 2.7))
        _blend(picture, grit * (1 + 0.12 * crumbs[..., None]), cover)
    for _ in range(rng.poisson(8)):  # fibres
        start = rng.uniform(0, _SIDE, 2)
        ends = np.array([start, start + rng.normal(0, 14, 2)], int).tolist()
        cv2.line(picture, ends[0], ends[1], (color * rng.uniform(1.3, 2.6)).tolist(), int(rng.integers(1, 3)))
    return picture


def _add_moss(picture: Array, rng: Rng) -> None:
    color = materials.hsv(rng.normal(85, 17), rng.uniform(0.35, 0.9), rng.uniform(0.18, 0.6))
    tufts = _rough(rng, rng.uniform(1.3, 3))
    patches = noise(rng, _SHAPE, log_uniform(rng, 12, 90)) + rng.uniform(0.35, 0.9) * tufts
    cover = (rng.uniform(0.7, 3) * (patches - rng.uniform(-0.8, 1.4))).clip(0, rng.uniform(0.5, 1))
    _blend(picture, color * np.exp(rng.uniform(0.14, 0.42) * tufts)[..., None], cover)


def _add_pots(picture: Array, rng: Rng) -> None:
    pitch, wall = rng.uniform(130, 420), rng.uniform(3, 16)
    y, x = np.abs((np.indices(_SHAPE, np.float32) + rng.uniform(0, pitch, (2, 1, 1))) % pitch - pitch / 2)
    power = rng.choice([2, 8])
    beyond = (x**power + y**power) ** (1 / power) - pitch * rng.uniform(0.36, 0.47)
    paint = materials.any_color(rng) if rng.random() < 0.5 else np.full(3, rng.uniform(10, 90))
    shine = 1 + rng.uniform(0, 0.6) * np.sin(beyond * rng.uniform(0.3, 1)) + 0.15 * noise(rng, _SHAPE, 60)
    _blend(picture, paint * shine[..., None], beyond)
    _blend(picture, _made(rng) if rng.random() < 0.5 else paint * rng.uniform(0.2, 1), beyond - wall)


def _tray(rng: Rng) -> Array:
    """A board with planting holes, or a fine mesh."""
    pitch = log_uniform(rng, 7, 130)
    y, x = np.abs(np.indices(_SHAPE, np.float32) % pitch - pitch / 2)
    power = rng.choice([2, 2, 6])
    hole = pitch * rng.uniform(0.08, 0.4) - (x**power + y**power) ** (1 / power)
    color = materials.pale_color(rng) * (1.1 if rng.random() < 0.6 else rng.uniform(0.1, 0.6))
    picture: Array = (color * (1 + 0.04 * _rough(rng, 8))[..., None]).astype(np.float32)
    _blend(picture, _soil(rng) if rng.random() < 0.4 else color * rng.uniform(0.05, 0.9), hole)
    return picture


def _made(rng: Rng) -> Array:
    texture = materials.wood(rng) if rng.random() < 0.4 else materials.furnishing(rng)
    repeats = int(rng.integers(1, 4))
    return cv2.resize(np.tile(texture, (repeats, repeats, 1)), _SHAPE).astype(np.float32)


def _add_label(picture: Array, rng: Rng) -> None:
    """A printed code, a colour chart, or a tag with writing."""
    width, height = rng.integers(25, 130, 2).tolist()
    kind = rng.random()
    if kind < 0.6:
        modules = int(rng.integers(5, 25))
        cells = (
            rng.uniform(20, 240, (4, 6, 3)) if kind < 0.15 else rng.choice([25, 235], (modules, modules, 1))
        )
        cells = np.pad(
            cells * np.ones(3), ((1, 1), (1, 1), (0, 0)), constant_values=235 - 215 * (kind < 0.15)
        )
        label = cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)
    else:
        label = np.full((height, width, 3), materials.any_color(rng).clip(0, 255), np.uint8)
        cv2.putText(label, str(rng.integers(10**6)), (2, height // 2), 0, width / 130, (20, 20, 20), 1)
    left, top = int(rng.integers(_SIDE - width)), int(rng.integers(_SIDE - height))
    picture[top : top + height, left : left + width] = label
