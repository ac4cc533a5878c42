"""An object's fused points, and the box around them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Floats, Mask
from rgbdseg.results.records import CENTROID, Record, box_fields

_UPRIGHT_ALLOWANCE = 1.15  # a tilted box must be this much tighter to be preferred
_GAP = 2  # spacings between the clumps of a surface
_RESTING_GAP = 0.015  # metres; the underside of a thing this near the support cannot be seen


@dataclass(frozen=True)
class Surface:
    """`points` are in the world, about `spacing` metres apart. `support` is the plane beneath them."""

    id: int
    points: Floats
    views: int
    spacing: float
    support: Doubles | None
    grounded: bool = False  # it stands on the support, even if its foot is hidden

    @classmethod
    def of(cls, id: int, points: Doubles, views: int, spacing: float, supports: list[Doubles]) -> Surface:
        """Average several views' points within cubes, so that no side counts more for being seen more."""
        spacing = max(spacing, 1e-6)
        if not len(points):
            return cls(id, points.astype(np.float32), views, spacing, None)
        points = points[_in_main_body(points, _GAP * spacing)]
        cubes = ((points - points.min(axis=0)) / spacing).clip(max=2**20).astype(np.int64)
        owner = np.unique(cubes @ (1, 2**21, 2**42), return_inverse=True)[1]
        sums = np.column_stack([np.bincount(owner, values) for values in points.T])
        means = sums / np.bincount(owner)[:, None]
        return cls(id, means.astype(np.float32), views, spacing, _commonest(supports, means.mean(axis=0)))

    def record(self) -> Record:
        centroid = self.points.mean(axis=0, dtype=float)
        box = self._box(centroid)
        axes, low, high = box[:3], box[3], box[4]
        return {
            "id": self.id,
            "views": self.views,
            **dict(zip(CENTROID, centroid.tolist(), strict=True)),
            **box_fields(axes, low, high, np.column_stack([np.eye(3), centroid])),
        }

    def _box(self, centroid: Doubles) -> Doubles:
        """Rows of three axes, and of the low and high ends along them, from the centroid."""
        points = (self.points - centroid).astype(np.float32)

        def fitted(up: Doubles) -> Doubles:
            return _core.fit_box(points, up.tolist(), self.spacing).astype(float)

        def bulk(box: Doubles) -> float:
            return float(np.prod(box[4] - box[3] + 4 * self.spacing))

        upright = fitted(np.array([0.0, 0, 1]) if self.support is None else self.support[:3])
        tightest = min(upright, *map(fitted, np.linalg.eigh(points.T @ points)[1].T), key=bulk)
        for _ in range(2):  # each fit turns the box about one of its own axes
            tightest = min(tightest, *map(fitted, tightest[:3]), key=bulk)
        grounded = self.grounded and self.support is not None
        if bulk(upright) > _UPRIGHT_ALLOWANCE * bulk(tightest) and not grounded:
            return tightest
        if self.support is not None:
            floor = -self.support @ (*centroid, 1)
            if grounded or abs(upright[3, 2] - floor) < _RESTING_GAP:
                upright[3, 2] = min(floor, upright[4, 2])
        return upright


def _in_main_body(points: Doubles, gap: float) -> Mask:
    """Leaves out small clumps that lie apart: pixels at an outline that had the depth of what is behind."""
    from scipy import ndimage

    low, high = np.percentile(points, [2, 98], axis=0)
    reach = (high - low).max() / 2 + gap
    inside = ((points > low - reach) & (points < high + reach)).all(axis=1)
    cubes = ((points[inside] - low + reach) / max(gap, reach / 25)).astype(np.intp)
    cubes -= cubes.min(axis=0)
    filled = np.zeros(cubes.max(axis=0) + 1, bool)
    filled[tuple(cubes.T)] = True
    clumps = ndimage.label(filled, np.ones((3, 3, 3)))[0][tuple(cubes.T)]
    sizes = np.bincount(clumps)
    inside[inside] = sizes[clumps] >= 0.15 * sizes.max()
    return np.asarray(inside)


def _commonest(planes: list[Doubles], near: Doubles) -> Doubles | None:
    """The mean of the planes that agree with most others near a point, if they are the majority."""
    if not planes:
        return None
    stack = np.array(planes)
    heights = stack @ (*near, 1)
    agree = (stack[:, :3] @ stack[:, :3].T > 0.995) & (np.abs(heights[:, None] - heights) < 0.01)
    chosen = agree[agree.sum(axis=1).argmax()]
    if 2 * chosen.sum() <= len(planes):
        return None
    mean = stack[chosen].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean[:3]))
