"""Training patches: plants at any scale and angle, on their own background or another, in any light."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats, Labels
from rgbdseg.learning.leaves.collages import foliage_color
from rgbdseg.learning.leaves.specimens import IGNORED, STEM, Specimen
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick

SIDE = 160
_SHAPE = (SIDE, SIDE)
# The ranges of leaf size in pixels, with their shares. Segmenting aims for the first; the others are
# for choosing the scale, and for pictures that hold too many leaves to enlarge.
_LEAF_SIZES = {(23, 50): 0.64, (11, 23): 0.2, (4, 11): 0.09, (50, 90): 0.07}


@dataclass
class Patch:
    color: Bytes
    ids: Labels
    relief: Floats | None


def leaf_size(rng: Rng) -> float:
    return log_uniform(rng, *pick(rng, _LEAF_SIZES))


def as_taken(specimen: Specimen, size: float, rng: Rng, foliage_share: float = 0.9) -> Patch:
    """A view of the picture in which its leaves have about this size, if it has any."""
    zoom = min(size / specimen.leaf_size, 4) if specimen.leaf_size else log_uniform(rng, 0.22, 1.4)
    on_foliage = specimen.leaf_size > 0 and rng.random() < foliage_share
    height, width = specimen.ids.shape
    middle = rng.choice(specimen.foliage) if on_foliage else rng.uniform(0, (width, height))
    return _viewed(specimen, middle + rng.normal(0, 0.15 * SIDE / zoom, 2), zoom, rng, cv2.BORDER_REPLICATE)


def backdrop(picture: Bytes, rng: Rng) -> Patch:
    side = min(int(SIDE * log_uniform(rng, 0.6, 2.4)), *picture.shape[:2])
    top, left = (int(rng.integers(extent - side + 1)) for extent in picture.shape[:2])
    part = picture[top : top + side, left : left + side]
    color = cv2.resize(part, _SHAPE, interpolation=cv2.INTER_LINEAR)
    return Patch(
        np.ascontiguousarray(np.rot90(color, int(rng.integers(4)))), np.zeros(_SHAPE, np.int32), None
    )


def pasted(specimens: Sequence[Specimen], under: Patch, size: float, rng: Rng) -> Patch:
    """The plants, cut out, tinted and laid over each other. Only a lone one keeps its depth."""
    color, ids, relief = under.color.astype(np.float32), under.ids, None
    green, sun, darkness = foliage_color(rng), rng.normal(0, 0.06 * size, 2), rng.uniform(0, 0.65)
    for specimen in specimens:
        zoom = min(size * rng.uniform(0.8, 1.2) / specimen.leaf_size, 2.5)
        middle = (rng.choice(specimen.foliage) + specimen.foliage.mean(axis=0)) / 2
        middle = middle + rng.normal(0, (0.15 if len(specimens) == 1 else 0.33) * SIDE / zoom, 2)
        plant = _viewed(specimen, middle, zoom, rng, cv2.BORDER_CONSTANT)
        cover = plant.ids != 0
        if not cover.any():
            continue
        mean = np.array(cv2.mean(plant.color, cover.view(np.uint8))[:3]) + 4
        tint = green / mean if np.ptp(mean) < 6 or rng.random() < 0.5 else np.ones(3)
        # A real leaf's rim is mixed with its old background, which would give the paste away.
        inner = cv2.erode(cover.view(np.uint8), np.ones((3, 3))).astype(np.float32) + 0.05 * cover
        inner, paint = inner.astype(np.float32), cv2.transform(plant.color.astype(np.float32), np.diag(tint))
        weights = cv2.merge([inner] * 3)
        spread = cv2.blur(paint * weights, (3, 3)) / (cv2.blur(weights, (3, 3)) + 1e-6)
        cv2.copyTo(spread, (inner < 1).view(np.uint8), paint)
        alpha = cv2.GaussianBlur(cover.astype(np.float32), (3, 3), rng.uniform(0.35, 0.8))
        reach = int(size * rng.uniform(0.05, 0.4)) | 1
        shadow = cv2.blur(cv2.warpAffine(alpha, np.column_stack([np.eye(2), sun]), _SHAPE), (reach, reach))
        color = color * cv2.merge([(1 - darkness * shadow) * (1 - alpha)] * 3) + paint * cv2.merge(
            [alpha] * 3
        )
        ids = np.where(cover, plant.ids + (plant.ids > 0) * max(ids.max(), 0), ids)
        relief = plant.relief if len(specimens) == 1 else None
    return Patch(color.clip(0, 255).astype(np.uint8), ids, relief)


def finished(patch: Patch, rng: Rng, strength: float = 1.0) -> Patch:
    """As another camera would have taken it. A lower `strength` stays closer to the original."""

    def happens(chance: float) -> bool:
        return rng.random() < chance * strength

    grey = np.tile(rng.dirichlet((6, 12, 3)), (3, 1))
    saturation = 0.0 if happens(0.13) else log_uniform(rng, 0.55, 1.45) ** strength
    mixing = grey + saturation * (np.eye(3) - grey + rng.normal(0, 0.04 * strength, (3, 3)))
    mixing *= log_uniform(rng, 0.55, 1.7) ** strength * rng.normal(
        1, 0.07 * strength * (saturation > 0), (3, 1)
    )
    color: Array = cv2.transform(patch.color.astype(np.float32), mixing)
    if happens(0.4):
        color *= cv2.merge([1 + rng.uniform(0.05, 0.25) * noise(rng, _SHAPE, rng.uniform(25, 120))] * 3)
    if happens(0.4):
        color = cv2.GaussianBlur(color, (0, 0), log_uniform(rng, 0.5, 1.7))
    if happens(0.4):
        grain = noise(rng, _SHAPE, rng.choice([1, 1, 2, 3]))
        grain = (
            cv2.merge([grain] * 3) if saturation == 0 or rng.random() < 0.5 else noise(rng, color.shape, 1)
        )
        color += log_uniform(rng, 1, 9) * grain
    curve = 255 * np.linspace(0, 1, 256) ** (log_uniform(rng, 0.7, 1.4) ** strength)
    color = cv2.LUT(color.clip(0, 255).astype(np.uint8), curve.astype(np.uint8))
    if happens(0.2):
        packed = cv2.imencode(".jpg", color, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))))[1]
        color = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    ids = np.where(patch.ids == STEM, 0, patch.ids)
    relief = None if happens(0.15) else patch.relief
    if happens(0.06):  # as a mask leaves it
        cut = (slice(None),) * int(rng.integers(2)) + (slice(int(rng.uniform(0.5, 0.9) * SIDE), None),)
        color[cut], ids[cut] = 0, 0
        if relief is not None:
            relief[cut] = np.nan
    return Patch(np.asarray(color, np.uint8), ids, relief)


def surrounded(patch: Patch, rng: Rng) -> Patch:
    """Twice as wide and high, with a blank or mirrored margin.

    In a small patch the network always senses the rim, and would be lost in the middle of a large picture.
    """
    top, left = rng.integers(SIDE + 1, size=2)
    margins = ((top, SIDE - top), (left, SIDE - left))
    if rng.random() < 0.3:
        ids = np.pad(patch.ids, margins, "symmetric")
        ids = np.where(ids > 0, IGNORED, ids)  # mirrored leaves would share their originals' ids
        ids[top : top + SIDE, left : left + SIDE] = patch.ids
        relief = None if patch.relief is None else np.pad(patch.relief, margins, "symmetric")
        return Patch(np.pad(patch.color, (*margins, (0, 0)), "symmetric"), ids, relief)
    ground = patch.color[patch.ids == 0]
    blank = np.median(ground, axis=0) if len(ground) and rng.random() < 0.6 else rng.choice([0, 0, 0, 255])
    color = np.full((2 * SIDE, 2 * SIDE, 3), blank, np.uint8)
    color[top : top + SIDE, left : left + SIDE] = patch.color
    relief = None if patch.relief is None else np.pad(patch.relief, margins, constant_values=np.nan)
    return Patch(color, np.pad(patch.ids, margins), relief)


def _viewed(specimen: Specimen, middle: Array, zoom: float, rng: Rng, outside: int) -> Patch:
    angle, stretch = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.88, 1.14)
    cos, sin = np.cos(angle), np.sin(angle)
    turn = zoom * np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) @ np.array([[cos, -sin], [sin, cos]])
    # Only the part that can show is taken, since blurring a whole photograph would cost more than a step.
    nearby, reach = np.clip(middle, 0, specimen.ids.shape[::-1]), SIDE / zoom + 2
    (left, top), (right, bottom) = np.maximum([nearby - reach, nearby + reach], 0).astype(int)
    part = slice(top, bottom), slice(left, right)
    warp = np.column_stack([turn, SIDE / 2 - turn @ (middle - (left, top))])

    def nearest(image: Array, fill: float) -> Array:
        return cv2.warpAffine(image[part], warp, _SHAPE, flags=cv2.INTER_NEAREST, borderValue=(fill,))

    source = (
        specimen.color[part] if zoom > 0.55 else cv2.blur(specimen.color[part], (int(0.9 / zoom) | 1,) * 2)
    )
    color = cv2.warpAffine(source, warp, _SHAPE, borderMode=outside)
    ids = nearest(specimen.ids, IGNORED if outside == cv2.BORDER_REPLICATE else 0).astype(np.int32)
    relief = None if specimen.relief is None else nearest(specimen.relief, np.nan) * np.float32(zoom)
    return Patch(np.asarray(color, np.uint8), ids, relief)
