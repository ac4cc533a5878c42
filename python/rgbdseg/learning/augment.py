"""Random changes to a lesson, so that a few frames from one camera stand for many."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg.arrays import Bytes, Floats
from rgbdseg.camera import Camera
from rgbdseg.frame import Frame
from rgbdseg.learning.lessons import Lesson
from rgbdseg.synthetic.chance import Rng, log_uniform, noise


def vary_real(lesson: Lesson, rng: Rng, *, plants: bool) -> Lesson:
    """Another view, light and sensor. Plants keep their hue, and may be seen any way up."""
    frame = lesson.frame
    height, width = frame.shape
    camera = frame.camera or Camera.typical(width, height)
    zoom = log_uniform(rng, 0.7, 1.5) if rng.random() < 0.6 else 1.0
    degrees = rng.uniform(0, 360) if plants else rng.normal(0, 7) * (rng.random() < 0.5)
    size = (round(width * min(zoom, 1.2)), round(height * min(zoom, 1.2)))
    warp = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom)
    warp[:, 2] += np.subtract(size, (width, height)) / 2 + rng.integers(-4, 5, 2)
    if rng.random() < 0.5:
        warp[0] = (0, 0, size[0] - 1) - warp[0]

    def warped(
        image: NDArray[Any], how: int = cv2.INTER_NEAREST, outside: int = cv2.BORDER_CONSTANT
    ) -> NDArray[Any]:
        return cv2.warpAffine(image, warp, size, flags=how, borderMode=outside)

    color = warped(frame.color, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
    depth = None
    if frame.depth is not None and rng.random() > 0.03:
        depth = _degraded(warped(frame.depth), rng)
    cx, cy = warp @ (camera.cx, camera.cy, 1)
    camera = Camera(camera.fx * zoom, camera.fy * zoom, cx, cy, *size)
    ids = warped(lesson.ids)
    varied = Frame(_relit(color, rng, keep_hue=plants), depth, camera, depth_scale=1)
    return Lesson(varied, ids, ids, lesson.objects)


def sometimes_masked(lesson: Lesson, rng: Rng) -> Lesson:
    """As users cut a frame down: to a box, or to a range of depth."""
    luck, depth = rng.random(), lesson.frame.depth
    if luck < 0.03:
        start, end = (
            (rng.uniform(*span, 2) * lesson.frame.shape).astype(int) for span in ((0, 0.3), (0.7, 1))
        )
        mask = np.zeros(lesson.frame.shape, bool)
        mask[start[0] : end[0] + 1, start[1] : end[1] + 1] = True
        return replace(lesson, mask=mask)
    if luck < 0.06 and depth is not None and (depth > 0).any():
        return replace(lesson, mask=~(depth > np.nanquantile(depth[depth > 0][::16], rng.uniform(0.6, 0.95))))
    return lesson


def _relit(color: Bytes, rng: Rng, *, keep_hue: bool) -> Bytes:
    grey = np.full((3, 3), 1 / 3)
    mixing = grey + log_uniform(rng, 0.65, 1.5) * (np.eye(3) - grey)
    mixing *= log_uniform(rng, 0.65, 1.3) * rng.normal(1, 0.05, (3, 1))
    if not keep_hue and rng.random() < 0.7:
        mixing = rng.permutation(mixing)
    relit = cv2.transform(color.astype(np.float32), mixing)
    if rng.random() < 0.25:
        relit = cv2.GaussianBlur(relit, (0, 0), rng.uniform(0.4, 1.2))
    if rng.random() < 0.25:
        relit += rng.uniform(1, 7) * rng.standard_normal(relit.shape, np.float32)
    return relit.clip(0, 255).astype(np.uint8)


def _degraded(depth: Floats, rng: Rng) -> Floats:
    if rng.random() < 0.3:
        depth = depth * (1 + rng.uniform(0.0003, 0.002) * noise(rng, depth.shape, log_uniform(rng, 2, 30)))
    if rng.random() < 0.15:
        depth = depth * (noise(rng, depth.shape, rng.uniform(4, 25)) < rng.uniform(1.2, 2.2))
    return depth
