"""Random changes to a sample, so that a few frames from one camera stand for many."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.learning.engine.prints import printed_on
from rgbdseg.learning.engine.samples import UNSCORED, Sample
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise


def vary(sample: Sample, rng: Rng, *, plants: bool = False) -> Sample:
    """Another view, light and sensor. Objects may lose either cue, since the other must then do alone.

    Plants keep their hue, or turn grey.
    """
    frame = sample.frame
    height, width = frame.shape
    camera = frame.camera_or_typical()
    zoom = log_uniform(rng, 0.6, 2.2) if rng.random() < 0.6 else 1.0
    degrees = rng.uniform(0, 360) if plants else rng.normal(0, 7) * (rng.random() < 0.5)
    size = (round(width * min(zoom, 1.2)), round(height * min(zoom, 1.2)))
    warp = np.asarray(cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom), float)
    warp[:, 2] += np.subtract(size, (width, height)) / 2 + rng.integers(-4, 5, 2)
    if rng.random() < 0.5:
        warp[0] = (0, 0, size[0] - 1) - warp[0]

    def warped(image: Array, how: int = cv2.INTER_NEAREST, outside: int = cv2.BORDER_CONSTANT) -> Array:
        return cv2.warpAffine(image, warp, size, flags=how, borderMode=outside)

    color = warped(frame.color, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
    on_support, mask = (
        None if where is None else warped(where.view(np.uint8)).view(bool)
        for where in (sample.on_support, sample.mask)
    )
    if on_support is not None and rng.random() < 0.3:
        color = printed_on(color, on_support, rng)
    depth = None
    if frame.depth is not None and rng.random() > 0.05:
        depth = _degraded(warped(frame.depth), rng)
    cx, cy = warp @ (camera.cx, camera.cy, 1)
    camera = Camera(camera.fx * zoom, camera.fy * zoom, cx, cy, *size)
    blind = not plants and depth is not None and rng.random() < 0.13 and (depth > 0).any()
    varied = Frame(
        _without_light(color, rng) if blind else _relit(color, rng, plants), depth, camera, depth_scale=1
    )
    return Sample(varied, warped(sample.ids), warped(sample.edge_ids), sample.objects, on_support, mask)


def sometimes_masked(sample: Sample, rng: Rng) -> Sample:
    """As users cut a frame down: to a box, to a range of depth, or to the pile."""
    luck, depth = rng.random(), sample.frame.depth
    if luck < 0.03:
        start, end = ((rng.uniform(0, 0.3, (2, 2)) + np.array([[0], [0.7]])) * sample.frame.shape).astype(int)
        mask = np.zeros(sample.frame.shape, bool)
        mask[start[0] : end[0] + 1, start[1] : end[1] + 1] = True
        return replace(sample, mask=mask)
    if luck < 0.06 and depth is not None and (depth > 0).any():
        return replace(sample, mask=~(depth > np.nanquantile(depth[depth > 0][::16], rng.uniform(0.6, 0.95))))
    if luck < 0.11 and (pile := (sample.ids != UNSCORED) & (sample.ids <= sample.objects)).any():
        margin = np.ones((int(rng.choice([1, 1, 5, 15])),) * 2)
        return replace(sample, mask=cv2.dilate(pile.view(np.uint8), margin) > 0)
    return sample


def _relit(color: Bytes, rng: Rng, plants: bool) -> Bytes:
    grey = np.full((3, 3), 1 / 3)
    mixing = grey + log_uniform(rng, 0.65, 1.5) * (np.eye(3) - grey)
    mixing *= log_uniform(rng, 0.5, 1.4) * rng.normal(1, 0.05, (3, 1))
    if rng.random() < (0.12 if plants else 0.7):
        mixing = np.full((3, 3), mixing.mean()) if plants else rng.permutation(mixing)
    relit: Array = cv2.transform(color.astype(np.float32), mixing)
    if rng.random() < 0.25:
        relit = cv2.GaussianBlur(relit, (0, 0), rng.uniform(0.4, 1.2))
    if rng.random() < 0.25:
        relit += log_uniform(rng, 1, 16) * noise(rng, relit.shape, 1)
    return relit.clip(0, 255).astype(np.uint8)


def _without_light(color: Bytes, rng: Rng) -> Bytes | None:
    """Blank, nearly dark, or none at all, for which a frame draws its own picture of the depth."""
    luck = rng.random()
    if luck < 0.15:
        return None
    if luck < 0.6:
        return np.full_like(color, 0 if luck < 0.45 else rng.integers(256))
    dark = color * np.float32(log_uniform(rng, 0.02, 0.3)) + rng.uniform(0, 3) * noise(rng, color.shape, 1)
    return np.asarray(dark.clip(0, 255), np.uint8)


def _degraded(depth: Array, rng: Rng) -> Array:
    if rng.random() < 0.15 and (depth > 0).any():  # a sensor of short range
        depth = depth * (depth < np.quantile(depth[depth > 0][::16], rng.uniform(0.55, 0.95)))
    if rng.random() < 0.3:
        depth = depth * (1 + rng.uniform(0.0003, 0.002) * noise(rng, depth.shape, log_uniform(rng, 2, 30)))
    if rng.random() < 0.15:
        depth = depth * (noise(rng, depth.shape, rng.uniform(4, 25)) < rng.uniform(1.2, 2.2))
    return depth
