"""Colours, and textures for everything that is not printed. Textures are RGB uint8."""

import colorsys

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick

_SIDE = 192


def hsv(hue: float, saturation: float, value: float) -> Array:
    """RGB from 0 to 255; the hue is in degrees."""
    rgb = colorsys.hsv_to_rgb(hue / 360 % 1, min(max(saturation, 0), 1), min(max(value, 0), 1))
    return np.array([255 * part for part in rgb])


def any_color(rng: Rng) -> Array:
    """The colour of a manufactured thing: often white, grey or black, and more warm than cool."""
    hue = rng.normal(25, 25) if rng.random() < 0.4 else rng.uniform(0, 360)
    if rng.random() < 0.3:
        return hsv(hue, rng.uniform(0, 0.12), rng.beta(0.9, 0.55) * 0.87 + 0.08)
    return hsv(hue, rng.uniform(0.25, 0.92), rng.uniform(0.3, 0.95))


def pale_color(rng: Rng) -> Array:
    """The colour of a wall or an office desk."""
    return hsv(rng.normal(35, 70), rng.uniform(0, 0.2), rng.uniform(0.62, 0.95))


def as_texture(rgb: Array) -> Array:
    """Values clipped to bytes."""
    return np.clip(rgb, 0, 255).astype(np.uint8)


def plain(color: ArrayLike) -> Array:
    """One colour all over."""
    return as_texture(np.reshape(color, (1, 1, 3)))


def _shaded(color: Array, change: Array) -> Array:
    """A colour whose brightness changes by a share, mirrored so that it tiles with no seam."""
    tile = cv2.merge([cv2.convertScaleAbs(1 + change, alpha=float(c)) for c in color])
    return cv2.copyMakeBorder(tile, 0, tile.shape[0], 0, tile.shape[1], cv2.BORDER_REFLECT)


def mottled(rng: Rng, color: Array, strength: float, side: int = 48) -> Array:
    """Blotches and speckles, as on carpet, soil, card or fruit."""
    grains = (log_uniform(rng, 1, 3), log_uniform(rng, 5, 30))
    fine, coarse = (noise(rng, (side, side), grain) for grain in grains)
    return _shaded(color, strength * (fine + rng.uniform(0.2, 0.9) * coarse))


def wood(rng: Rng) -> Array:
    """Grain along one axis, and sometimes planks."""
    shape = (_SIDE, _SIDE)
    grain = noise(rng, shape, 1.5, 25) + noise(rng, shape, 9, 10)
    grain *= log_uniform(rng, 0.01, 0.09)
    if rng.random() < 0.35:
        width = int(rng.integers(10, 40))
        planks = rng.normal(0, 0.08, (_SIDE // width + 1, 2))
        grain += planks.repeat(width, axis=0).repeat(_SIDE // 2, axis=1)[:_SIDE]
        grain[::width] -= rng.uniform(0, 0.4)
    darkness = rng.random()
    return _shaded(hsv(rng.normal(29, 5), 0.15 + 0.5 * darkness, 0.92 - 0.55 * darkness**2), grain)


def patterned(rng: Rng) -> Array:
    """Stripes, checks, tiles, dots or blotches in two colours."""
    phase = (np.arange(_SIDE, dtype=np.float32) * int(rng.integers(2, 12)) / _SIDE) % 1
    x, y = np.meshgrid(phase, phase)
    width = rng.uniform(0.15, 0.5)
    kind = pick(rng, {"stripes": 1, "checks": 1, "tiles": 1.5, "dots": 1, "blotches": 1.5})
    if kind == "stripes":
        mix = 1.0 * (x < width)
    elif kind == "checks":
        mix = 0.5 * (x < width) + 0.5 * (y < width)
    elif kind == "tiles":
        mix = 1.0 * (np.minimum(x, y) < 0.06)
    elif kind == "dots":
        mix = 1.0 * (np.hypot(x - 0.5, y - 0.5) < 0.7 * width)
    else:
        mix = np.clip(4 * noise(rng, x.shape, rng.uniform(4, 18)) - 2, 0, 1)
    ground = pale_color(rng) if rng.random() < 0.5 else any_color(rng)
    ink = (any_color(rng) - ground) * rng.uniform(0.3, 1)
    return as_texture(ground + mix[..., None] * ink)


def furnishing(rng: Rng) -> Array:
    """The surface of a table, a floor or a piece of furniture."""
    kind = pick(rng, {"wood": 0.4, "laminate": 0.22, "carpet": 0.22, "pattern": 0.16})
    if kind == "wood":
        return wood(rng)
    if kind == "laminate":
        return mottled(rng, pale_color(rng) * rng.choice([1, 1, 1, 0.5, 0.2]), 0.01)
    if kind == "carpet":
        color = 0.6 * any_color(rng) + rng.uniform(5, 70)
        return mottled(rng, color, log_uniform(rng, 0.02, 0.2), _SIDE)
    return patterned(rng)


def soil(rng: Rng) -> Array:
    """Dark earth, sometimes with pale grit."""
    color = hsv(rng.normal(26, 6), rng.uniform(0.2, 0.6), rng.uniform(0.15, 0.5))
    texture = mottled(rng, color, rng.uniform(0.04, 0.3), 96)
    if rng.random() < 0.3:
        texture[noise(rng, texture.shape[:2], 2) > 2.2] = 190
    return texture
