"""Planes, and the one that an empty cell's objects will stand on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbdseg._base.arrays import Doubles, Mask

Vector = tuple[float, float, float]
Plane = tuple[float, float, float, float]

_MOST_SAMPLES, _CANDIDATES, _REFITS = 5000, 300, 8
_LEAST_SAMPLES = 30
_SAME_SLOPE, _LEVEL = np.cos(np.radians(30)), np.cos(np.radians(15))


class Samples(NamedTuple):
    """Points of surfaces, each with a normal on the camera's side, in metres.

    A point is on a plane within its `tolerance`. `weight` is its say in which plane is the support.
    """

    points: Doubles
    normals: Doubles
    tolerance: Doubles
    weight: Doubles

    def take(self, rows: Mask | slice) -> Samples:
        return Samples(*(values[rows] for values in self))


def main_plane(
    views: Sequence[Samples], up: Vector | None, box: tuple[Vector, Vector] | None
) -> Plane | None:
    """The plane of the greatest weight, among those that are level and, within tolerance, in the box."""
    samples = Samples(*map(np.concatenate, zip(*views, strict=True)))
    if up is not None:
        samples = samples.take(samples.normals @ up > _SAME_SLOPE)
    if box is not None:
        beyond = np.maximum(np.subtract(box[0], samples.points), np.subtract(samples.points, box[1]))
        samples = samples.take(beyond.max(axis=1) < 4 * samples.tolerance)
    samples = samples.take(np.s_[:: len(samples.points) // _MOST_SAMPLES + 1])
    if len(samples.points) < _LEAST_SAMPLES:
        return None
    shares = samples.weight / samples.weight.sum()
    seeds = np.unique(np.random.default_rng(0).choice(len(shares), _CANDIDATES, p=shares))
    normals = samples.normals[seeds]
    planes = np.column_stack([normals, -(normals * samples.points[seeds]).sum(axis=1)])
    # A sample's own normal is rough, so the best few are refitted before they are compared.
    best = np.argsort(-(shares @ _lie_on(samples, planes)), kind="stable")[: _CANDIDATES // 8]
    planes = np.array([_refitted(samples, plane) for plane in planes[best]])
    if up is not None:
        planes = planes[planes[:, :3] @ up > _LEVEL]
    if not len(planes):
        return None
    a, b, c, d = planes[(shares @ _lie_on(samples, planes)).argmax()].tolist()
    return a, b, c, d


def _lie_on(samples: Samples, planes: Doubles) -> Doubles:
    """(samples, planes), from 1 to 0. A hard limit would favour a slant through floor and table."""
    heights = (samples.points @ planes[:, :3].T + planes[:, 3]) / samples.tolerance[:, None]
    return np.asarray(np.fmax(1 - heights**2, 0) ** 2 * (samples.normals @ planes[:, :3].T > _SAME_SLOPE))


def _refitted(samples: Samples, plane: Doubles) -> Doubles:
    for _ in range(_REFITS):
        weights = _lie_on(samples, plane[None])[:, 0] * samples.weight / samples.tolerance**2
        if np.count_nonzero(weights) < _LEAST_SAMPLES:
            break
        centre = weights @ samples.points / weights.sum()
        offsets = samples.points - centre
        normal = np.linalg.eigh(offsets.T * weights @ offsets)[1][:, 0]
        normal *= np.copysign(1, normal @ plane[:3])
        plane = np.append(normal, -normal @ centre)
    return plane
