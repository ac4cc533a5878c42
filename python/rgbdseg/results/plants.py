"""Groups leaves into plants: compact masses of foliage, parted where they narrow."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Doubles, Floats, Indices, Labels, Mask

_WORKING_PIXELS = 320 * 240
# The gap to close, as a share of a blade's length less its width; and the share of its radius to
# which a mass must narrow to be two plants. Heads whose leaves point nowhere get the last.
_TRIES = ((2.0, 0.3), (0.9, 0.7), (0.1, 0.85))
_LEAST_POINTING, _CLEAR_POINTING = 0.2, 0.6
_LEAST_RADIUS = 0.5  # of the largest in the same mass; a smaller bulge is a leaf that sticks out
_SEEDLING_REACH = 1.6  # leaves within this many lengths of their middle are one plant
_LEVELS = 32


def plants_of_leaves(labels: Labels, is_object: Mask, given: Labels | None) -> Labels:
    """The plant of each id. A leaf without a given plant takes that of most leaves of its group."""
    plants = np.zeros(is_object.size, np.int32)
    if given is not None:
        plants[: given.size] = given[: plants.size]
        plants *= is_object
    if plants[is_object].all():
        return plants
    groups = np.zeros_like(plants)
    found = group_into_plants(labels, is_object)
    groups[list(found)] = list(found.values())
    if not plants.any():
        return groups
    for group in np.unique(groups[is_object & (plants == 0)]):
        members = is_object & (groups == group)
        known, counts = np.unique(plants[members & (plants > 0)], return_counts=True)
        plants[members & (plants == 0)] = known[counts.argmax()] if known.size else plants.max() + 1
    return plants


def group_into_plants(labels: Labels, is_object: Mask) -> dict[int, int]:
    """The plant of each leaf's id. Plants count from 1, in the order of their first leaves."""
    step = max(1, round((labels.size / _WORKING_PIXELS) ** 0.5))
    small = labels[::step, ::step]
    if not np.array_equal(
        np.bincount(small.ravel(), minlength=is_object.size)[is_object] > 0, is_object[is_object]
    ):
        small = labels  # a tiny leaf fell between the samples
    foliage = is_object[small]
    if not foliage.any():
        return {}
    leaves = _Leaves.of(small, foliage)
    by_slenderness = np.argsort(leaves.lengths - leaves.widths)
    typical = by_slenderness[np.searchsorted(np.cumsum(leaves.areas[by_slenderness]), leaves.areas.sum() / 2)]
    if np.abs(leaves.centres - leaves.centres.mean()).max() < _SEEDLING_REACH * leaves.lengths[typical]:
        return dict.fromkeys(leaves.ids.tolist(), 1)
    shrink = max(1, int(leaves.widths[typical] / 6))
    if not foliage[::shrink, ::shrink].any():
        shrink = 1

    # Stalks are not labelled, so a plant has gaps, which are wider the longer its blades are.
    best, best_pointing = None, _LEAST_POINTING
    for share, neck in _TRIES:
        gap = 1 + share * (leaves.lengths - leaves.widths)[typical] / shrink
        plant = leaves.nearest(shrink * _hearts(_distance(_closed(foliage[::shrink, ::shrink], gap)), neck))
        if (pointing := leaves.pointing(plant)) > best_pointing:
            best, best_pointing = plant, pointing
        if pointing > _CLEAR_POINTING:
            break
    numbers: dict[int, int] = {}
    hearts = (plant if best is None else best).tolist()
    return {
        leaf: numbers.setdefault(heart, len(numbers) + 1)
        for leaf, heart in zip(leaves.ids.tolist(), hearts, strict=True)
    }


@dataclass(frozen=True)
class _Leaves:
    """Each leaf as an ellipse. Places are complex, and `axes` holds twice the angle of the long axis."""

    ids: Indices
    areas: Indices
    centres: NDArray[np.complex128]
    axes: NDArray[np.complex128]
    lengths: Doubles
    widths: Doubles

    @classmethod
    def of(cls, labels: Labels, foliage: Mask) -> _Leaves:
        y, x = np.nonzero(foliage)
        owner = labels[foliage]
        areas = np.bincount(owner)
        ids = np.flatnonzero(areas)
        mx, my, xx, xy, yy = (
            np.bincount(owner, values)[ids] / areas[ids] for values in (x, y, x * x, x * y, y * y)
        )
        xx, xy, yy = xx - mx * mx, xy - mx * my, yy - my * my
        middle, axes = (xx + yy) / 2 + 1 / 12, (xx - yy) / 2 + 1j * xy
        return cls(
            ids,
            areas[ids],
            mx + 1j * my,
            axes,
            4 * np.sqrt(middle + abs(axes)),
            4 * np.sqrt(middle - abs(axes)),
        )

    def nearest(self, hearts: Doubles) -> Indices:
        places = hearts[:, 0] + 1j * hearts[:, 1]
        plant = np.zeros(len(self.ids), np.intp)
        for i, centre in enumerate(self.centres):
            plant[i] = (np.abs(places - centre) - hearts[:, 2]).argmin()
        # A lone blade near a plant belongs to it.
        lone = np.bincount(plant, minlength=len(hearts)) < 2
        for i in np.flatnonzero(lone[plant] & (self.lengths > 1.25 * self.widths)).tolist():
            reach = np.where(lone, np.inf, np.abs(places - self.centres[i]) - hearts[:, 2])
            plant[i] = reach.argmin() if reach.min() < 2 * self.lengths[i] else plant[i]
        return plant

    def pointing(self, plant: Indices) -> float:
        """1 if every leaf points at the middle of its plant, and 0 if they lie at random."""
        x, y, count = (
            np.bincount(plant, values)[plant] for values in (self.centres.real, self.centres.imag, None)
        )
        spokes = np.square(self.centres - (x + 1j * y) / count)
        return float(
            (self.axes * spokes.conj() / (np.abs(spokes) + 1)).real.sum() / (np.abs(self.axes).sum() + 1e-9)
        )


def _distance(mask: Mask | Bytes) -> Floats:
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), np.float32)


def _closed(foliage: Mask, radius: float) -> Mask:
    margin = int(min(radius, *foliage.shape)) + 2
    grown = _distance(~np.pad(foliage, margin)) <= margin - 2
    return np.asarray((_distance(grown) > margin - 2)[margin:-margin, margin:-margin] | foliage)


def _hearts(depths: Floats, neck: float) -> Doubles:
    """(n, 3): x, y and radius of each peak of the distance to the foliage's edge that a neck sets apart."""
    depths = np.minimum(depths, max(depths.shape))
    masses = cv2.connectedComponents((depths > 0).view(np.uint8))[1]
    y, x = np.nonzero((depths == cv2.dilate(depths, np.ones((5, 5), np.uint8))) & (depths > 0))
    order = np.argsort(-depths[y, x], kind="stable")
    y, x = y[order], x[order]
    radii = depths[y, x]
    largest = np.zeros(masses.max() + 1)
    np.maximum.at(largest, masses[y, x], radii)
    levels = np.geomspace(0.5, radii[0], _LEVELS)
    level_of = np.maximum(np.searchsorted(levels, neck * radii) - 1, 0)
    stout = radii >= _LEAST_RADIUS * largest[masses[y, x]]
    kept = np.zeros(radii.size, bool)
    for level in np.unique(level_of[stout]):
        islands = cv2.connectedComponents((depths >= levels[level]).view(np.uint8))[1][y, x]
        highest = np.unique(islands, return_index=True)[1]
        kept[highest[level_of[highest] == level]] = True
    return np.asarray(np.column_stack([x, y, radii])[kept & stout], float)
