"""Patterns to print on the support of a training sample."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Mask
from rgbdseg.synthetic import materials, packaging
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, pick


def printed_on(color: Bytes, where: Mask, rng: Rng) -> Bytes:
    """A busy support must not pass for packed goods. The print keeps the scene's own shadows."""
    texture = pick(rng, {materials.patterned: 1.3, _pegboard: 1, _markers: 1, _poster: 1})(rng)
    zoom = log_uniform(rng, 0.25, 2.5) * 300 / max(texture.shape)
    lean = np.array([[1, 0, 0], [0, 1, 0], [0, rng.uniform(0, 0.001), 1]])
    warp = np.vstack([cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1 / zoom), (0, 0, 1)]) @ lean
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    paint = cv2.warpPerspective(texture, warp, color.shape[1::-1], flags=flags, borderMode=cv2.BORDER_WRAP)
    light = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
    scale = rng.uniform(0.5, 1.2) / (cv2.mean(light, where.view(np.uint8))[0] + 5)
    lit = cv2.multiply(cv2.GaussianBlur(paint, (3, 3), 0.7), cv2.merge([light] * 3), scale=scale)
    return np.asarray(cv2.copyTo(lit, where.view(np.uint8), color), np.uint8)


def _pegboard(rng: Rng) -> Array:
    board = np.full((64, 64, 3), materials.pale_color(rng).clip(0, 255), np.uint8)
    cv2.circle(board, (32, 32), int(rng.integers(4, 16)), (rng.uniform(0, 90),) * 3, -1, cv2.LINE_AA)
    return cv2.resize(np.tile(board, (12, 12, 1)), (256, 256), interpolation=cv2.INTER_AREA)


def _markers(rng: Rng) -> Array:
    codes = np.pad(rng.choice([20, 235], (5, 5, 4, 4)), ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=20)
    spaced = np.pad(codes, ((0, 0), (0, 0), *[(0, int(rng.integers(1, 4)))] * 2), constant_values=235)
    board = np.hstack(np.hstack(spaced)).astype(np.uint8)  # type: ignore[call-overload]
    return cv2.resize(np.dstack([board] * 3), (256, 256), interpolation=cv2.INTER_NEAREST)


def _poster(rng: Rng) -> Array:
    return packaging.printed(rng, packaging.palette(rng, materials.any_color(rng)), 1.0)
