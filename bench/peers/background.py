"""Rules that pick the objects among a peer's segments, since the peers have none. They see no truth."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from peers.cloud import points_of
from rgbdseg import Frame
from rgbdseg._base.arrays import Floats, Labels, Mask

WALL_SHARE = 0.3  # of the frame
_TRIALS, _SAMPLE, _INLIER_METRES = 300, 3000, 0.008


@dataclass(frozen=True)
class PlaneRule:
    """An object has most of its pixels over `height` metres above the dominant plane.

    It has at least `min_size` pixels, and is smaller than a wall. With `trim` it also loses those of
    its pixels that are not above the plane, or have no depth.
    """

    height: float = 0.008
    min_size: int = 500
    trim: bool = False

    def __call__(self, frame: Frame, labels: Labels) -> Labels:
        above = heights(frame) > self.height
        return _mostly_inside(labels, above, self.min_size, self.trim)


@dataclass(frozen=True)
class GreenRule:
    """As `PlaneRule`, for plants: most pixels have an excess green, 2G − R − B, over `excess`."""

    excess: int = 40
    min_size: int = 100
    trim: bool = False

    def __call__(self, frame: Frame, labels: Labels) -> Labels:
        green = frame.color @ np.array([-1, 2, -1], np.int16) > self.excess
        return _mostly_inside(labels, green, self.min_size, self.trim)


def _mostly_inside(labels: Labels, inside: Mask, min_size: int, trim: bool) -> Labels:
    areas = np.bincount(labels.ravel())
    within = np.bincount(labels[inside], minlength=areas.size)
    kept = (2 * within > areas) & (areas >= min_size) & (areas < WALL_SHARE * labels.size)
    return labels * (kept[labels] & inside if trim else kept[labels])


@lru_cache(maxsize=32)  # tuning asks for each frame many times
def heights(frame: Frame) -> Floats:
    """Metres from the dominant plane, positive on the camera's side; NaN without depth."""
    points, valid = points_of(frame)
    result = np.full(frame.shape, np.nan, np.float32)
    if len(points) >= 3:
        normal, origin = _dominant_plane(points)
        result[valid] = (points - origin) @ normal
    return result


def _dominant_plane(points: Floats) -> tuple[Floats, Floats]:
    """RANSAC, then least squares on the inliers: the normal, facing the camera, and a point."""
    rng = np.random.default_rng(0)
    sample = rng.choice(points, _SAMPLE)
    a, b, c = rng.choice(sample, (3, _TRIALS))
    normals = np.cross(b - a, c - a)
    offsets = np.abs(sample @ normals.T - (a * normals).sum(1))
    inliers = offsets < _INLIER_METRES * np.linalg.norm(normals, axis=1)
    best = sample[inliers[:, inliers.sum(0).argmax()]] if inliers.any() else sample
    origin = best.mean(0)
    normal = np.linalg.svd(best - origin, full_matrices=False)[2][-1]
    return -normal if normal @ origin > 0 else normal, origin
