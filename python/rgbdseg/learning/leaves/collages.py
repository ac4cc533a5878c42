"""New plants made of real leaves: rosettes, heads, and closed canopies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg.learning.leaves.specimens import Specimen
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick, sometimes

_SIDE = 352
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_LEAST_AREA = 250


@dataclass(frozen=True)
class Blade:
    """A leaf without its stalk, pointing to the right and filling its picture."""

    shade: Floats  # its colour over its mean colour
    cover: Bytes


def whole_blades(specimen: Specimen) -> list[Blade]:
    """The leaves that nothing seems to hide, since their blades are nearly convex."""
    blades = []
    for leaf in np.flatnonzero(np.bincount(specimen.ids[specimen.ids > 0]) >= _LEAST_AREA):
        own = (specimen.ids == leaf).view(np.uint8)
        if own[[0, -1]].any() or own[:, [0, -1]].any():
            continue
        side = int(0.25 * np.sqrt(own.sum())) | 1
        blade = cv2.morphologyEx(
            own, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        )
        points = np.argwhere(blade)[:, ::-1].astype(np.float32)
        if len(points) < _LEAST_AREA or len(points) < 0.99 * cv2.contourArea(cv2.convexHull(points)):
            continue
        along = points.mean(axis=0) - specimen.foliage.mean(axis=0) + 1e-3
        spreads, axes = np.linalg.eigh(np.cov(points.T))
        along = axes[:, 1] * np.sign(axes[:, 1] @ along) if spreads[1] > 1.4 * spreads[0] else along
        along /= np.linalg.norm(along) + 1e-9
        turn = np.array([along, (-along[1], along[0])])
        turned = points @ turn.T
        warp = np.column_stack([turn, 1 - turned.min(axis=0)])
        width, height = (np.ptp(turned, axis=0) + 3).astype(int)
        # The rim is mixed with the old background, so it takes the colours from just inside.
        inner, color = cv2.erode(blade, np.ones((5, 5))).astype(np.float32), specimen.color + np.float32(12)
        if not inner.any():
            continue
        spread = cv2.blur(color * inner[..., None], (9, 9)) / (cv2.blur(inner, (9, 9))[..., None] + 1e-6)
        shade = np.where(inner[..., None] > 0, color, spread) / color[inner > 0].mean(axis=0)
        shade = shade.clip(0.5, 1.7)
        pictures: list[Array] = [
            cv2.warpAffine(image, warp, (width, height)) for image in (shade, blade * 255)
        ]
        blades.append(Blade(*pictures))
    return blades


def foliage_color(rng: Rng, red_share: float = 0.06) -> Array:
    """Mostly greens, from blue to yellow and from dull to vivid; sometimes a red cultivar."""
    hue, value = (rng.normal(93, 18), rng.uniform(0.25, 0.85))
    if rng.random() < red_share:
        hue, value = rng.normal(10, 13) % 360, rng.uniform(0.2, 0.65)
    hsv = np.array([[[hue, rng.uniform(0.28, 0.9), value]]], np.float32)
    return np.asarray(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0])


def collage(blades: Sequence[Sequence[Blade]], rng: Rng) -> Specimen:
    """One plant, or a patch of canopy, from the blades of one of the groups."""
    grow = pick(rng, {_grow_rosette: 0.6, _grow_canopy: 0.27, _grow_head: 0.13})
    green = foliage_color(rng, red_share=0.6 if grow is _grow_head else 0.05)
    canvas = _Canvas(blades[int(rng.integers(len(blades)))], green, rng)
    grow(canvas, rng)
    return Specimen.of(canvas.color.clip(0, 255).astype(np.uint8), canvas.ids)


def _grow_rosette(canvas: _Canvas, rng: Rng) -> None:
    count = int(rng.integers(2, 9) if rng.random() < 0.35 else rng.integers(9, 24))
    radius, stalk_share = rng.uniform(120, 165) * min(1, 0.5 + count / 16), rng.uniform(0.1, 0.5)
    start, in_pairs = rng.uniform(0, 7), count < 7 and rng.random() < 0.6
    smallest, fall, paling = rng.uniform(0.1, 0.3), rng.uniform(1.2, 3), rng.uniform(-0.1, 0.3)
    for index in range(count):
        youth = index / max(count - 1, 3)
        reach = radius * (1 - (1 - smallest) * youth**fall) * rng.uniform(0.85, 1.1)
        if count > 4 and index < min(count // 4 + 1, 4) and rng.random() < 0.7:
            reach *= rng.uniform(0.4, 0.7)  # the first leaves stay small, and lie under the rest
        angle = np.pi * (index % 2 + index // 2 / 2) if in_pairs else index * _GOLDEN_ANGLE
        stalk = reach * stalk_share * rng.uniform(0.75, 1.25) * (1 - 0.75 * youth**2)
        base = _SIDE / 2 + rng.normal(0, 1.5, 2)
        canvas.lay(base, start + angle + rng.normal(0, 0.17), stalk, reach - stalk, 1 + paling * youth)


def _grow_canopy(canvas: _Canvas, rng: Rng) -> None:
    """Whorls of one to three leaves, as beans have, with the lower ones in shade."""
    count, length, gloom = int(rng.integers(3, 26)), rng.uniform(55, 100), rng.uniform(0, 0.55)
    scatter = min(22 + 3.5 * count, 95) * rng.uniform(0.8, 1.2)
    for index in range(count):
        base, angle = _SIDE / 2 + rng.uniform(-scatter, scatter, 2), rng.uniform(0, 7)
        size, light = length * log_uniform(rng, 0.4, 1.25), 1 - gloom * (1 - index / count)
        for turn in ((0,), (0, np.pi), (0, 1.6, -1.6))[int(rng.integers(3))]:
            canvas.lay(base, angle + turn + rng.normal(0, 0.2), size * rng.uniform(0, 0.12), size, light)


def _grow_head(canvas: _Canvas, rng: Rng) -> None:
    """A dense ball of crinkled leaves, as lettuce has. Seen from afar, it is much like a lump of soil."""
    count, length = int(rng.integers(14, 70)), rng.uniform(24, 40)
    radius = 0.33 * length * count**0.5
    for index in range(count):
        outward, angle = radius * (1 - index / count) ** 0.5, index * _GOLDEN_ANGLE + rng.normal(0, 0.3)
        base = _SIDE / 2 + (outward - 0.4 * length) * np.array([np.cos(angle), np.sin(angle)])
        canvas.lay(
            base, angle + rng.normal(0, 0.6), 0, length * rng.uniform(0.7, 1.2), rng.uniform(0.6, 1.25)
        )
    canvas.color *= np.exp(rng.uniform(0.08, 0.35) * noise(rng, canvas.ids.shape, rng.uniform(4, 12)))[
        ..., None
    ]


class _Canvas:
    def __init__(self, blades: Sequence[Blade], green: Array, rng: Rng) -> None:
        self._blades, self._rng, self._green = blades, rng, green
        self.color = np.full((_SIDE, _SIDE, 3), 0.6 * self._green, np.float32)
        self.ids = np.zeros((_SIDE, _SIDE), np.int32)
        self._count = 0
        self._slimness, self._variety = log_uniform(rng, 0.55, 1.2), log_uniform(rng, 0.02, 0.16)
        self._shadow, self._sun = rng.uniform(0.05, 0.55), rng.normal(0, 2, 2)
        self._contrast, self._point = log_uniform(rng, 0.5, 1.6), sometimes(rng, 0.35, 0.2, 0.75)
        self._midrib, self._grain = sometimes(rng, 0.6, 0.05, 0.4), sometimes(rng, 0.7, 0.01, 0.12)
        self._ribs, self._veining = rng.uniform(12, 26), (rng.random() < 0.35) * rng.normal(0, 0.25)
        self._rim = rng.normal(0, 0.07)

    def lay(self, base: Array, angle: float, stalk: float, length: float, light: float) -> None:
        """Put a leaf on top of the others, with its stalk's foot at `base`."""
        rng = self._rng
        color, cover = self._leaf(round(stalk), max(round(length), 6))
        color *= (
            self._green * light * rng.normal(1, self._variety) * rng.normal(1, self._variety / 3, 3)
        ).astype(np.float32)
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]])
        height, width = cover.shape
        corners = (
            base + (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (width, height) - (0, height / 2)) @ turn.T
        )
        (left, top), (right, bottom) = np.clip([corners.min(0) - 8, corners.max(0) + 8], 0, _SIDE).astype(int)
        if right <= left or bottom <= top:
            return
        warp = np.column_stack([turn, base - turn @ (0, height / 2) - (left, top)])
        size = right - left, bottom - top
        color = cv2.warpAffine(color, warp, size, borderMode=cv2.BORDER_REPLICATE)
        alpha = cv2.warpAffine(cover, warp, size)
        warp[:, 2] += self._sun
        shadow = cv2.GaussianBlur(cv2.warpAffine(cover, warp, size), (0, 0), rng.uniform(1, 3.5))
        under = self.color[top:bottom, left:right]
        under *= ((1 - self._shadow * shadow) * (1 - alpha))[..., None]
        under += color * alpha[..., None]
        self._count += 1
        self.ids[top:bottom, left:right][alpha > 0.5] = self._count

    def _leaf(self, stalk: int, length: int) -> tuple[Array, Array]:
        """The shade and the cover of a leaf that points to the right."""
        rng = self._rng
        blade = self._blades[int(rng.integers(len(self._blades)))]
        aspect = (
            min(blade.cover.shape[0] / blade.cover.shape[1], 1.05) * self._slimness * rng.uniform(0.8, 1.15)
        )
        height = int(length * (aspect + 0.25)) + 4
        y, x = np.indices((height, stalk + length + 1), np.float32)
        along = (x - stalk) / length
        across = y - height / 2 - length * np.float32(rng.normal(0, 0.06)) * along.clip(0) ** 2
        taper = 1 - self._point * (2 * along - 0.8).clip(0, 1.2) / 1.2
        rows, columns = blade.cover.shape
        place = along * columns, (0.5 + rng.choice([-1, 1]) * across / (length * aspect * taper)) * rows
        maps = [np.asarray(values, np.float32) for values in place]
        shade = cv2.remap(blade.shade, maps[0], maps[1], cv2.INTER_LINEAR, borderValue=(1, 1, 1))
        cover = cv2.remap(blade.cover, maps[0], maps[1], cv2.INTER_LINEAR) / np.float32(255)
        shade = 1 + (shade - 1) * (self._contrast * (cover > 0.3)[..., None]).astype(np.float32)
        girth = 0.8 + length * rng.uniform(0.018, 0.04)
        flare = girth * (1 + 2.5 * (1 + along * length / (0.3 * stalk + 3)).clip(0, 1) ** 2)
        cover = np.maximum(cover, (flare + 0.5 - np.abs(across)).clip(0, 1) * (along < 0.25))
        vein = self._midrib * np.exp(-((across / (girth * (0.9 - 0.6 * along.clip(0, 1)))) ** 2))
        ribs = np.cos(self._ribs * (along - 0.7 * np.abs(across) / length)) ** 8 * (along > 0)
        tilt = (
            self._veining * ribs
            + rng.normal(0, 0.08) * np.tanh(across / 2) * (along > 0)
            + rng.normal(0, 0.15) * (along - 0.5)
        )
        rim = self._rim * 2 * (1 - cv2.blur(cover, (5, 5)))
        light = 1 + tilt + rim + self._grain * noise(rng, cover.shape, rng.uniform(1.5, 7))
        shade = shade * light[..., None] + vein[..., None] * np.array([1.2, 0.9, 1.5], np.float32)
        return shade.astype(np.float32), cover.astype(np.float32)
