"""Plants whose leaves are too small to tell apart: round heads of foliage, of about one size."""

import cv2
import numpy as np

from rgbdseg._base.arrays import Floats, Indices, Labels, Mask
from rgbdseg._base.pixels import nearest_ids, sample_step

_WORKING_PIXELS = 320 * 240
_WORKING_RADIUS = 6  # in pixels; the picture is reduced no further than leaves a head this large
# Shares of the typical head's radius.
_SMOOTHING, _SPACING = 0.15, 1.4
_LEAST_BULGE = 0.5  # a thinner one is a leaf that sticks out of a head
_SPIKY, _SEVERAL = 0.85, 6  # a share of the typical mass's radius, if there are this many
# Shares of the typical head's area: a smaller mass is one head, and a larger head in a canopy is two.
_LEAST_PAIR, _MOST_AREA = 1.7, 1.5


def find_heads(foliage: Mask) -> Labels:
    """(H, W): the head, from 1, that each pixel is in or nearest to. There must be some foliage."""
    radius = typical_radius(foliage)
    step = min(sample_step(foliage.size, _WORKING_PIXELS), max(int(radius / _WORKING_RADIUS), 1))
    small = np.ascontiguousarray(foliage[::step, ::step])
    count, *found, _ = cv2.connectedComponentsWithStats(small.view(np.uint8))
    masses, boxes = (np.asarray(part, np.int32) for part in found)
    # A spiky head is wider than the disc that fits into it.
    breadth = _SPIKY * (np.median(boxes[1:, cv2.CC_STAT_AREA]) / np.pi) ** 0.5 if count > _SEVERAL else 0
    hearts = _find_hearts(small, masses, np.clip(breadth, radius / step, 2 * radius / step))
    owners = masses[hearts[:, 1], hearts[:, 0]]
    hearts_in = np.bincount(owners, minlength=count)
    typical_area = float(np.median(boxes[owners, cv2.CC_STAT_AREA] / hearts_in[owners]))

    heads = (np.arange(count, dtype=np.int32) * (hearts_in > 0))[masses]
    for mass in np.flatnonzero(
        (hearts_in > 1) & (boxes[:, cv2.CC_STAT_AREA] > _LEAST_PAIR * typical_area)
    ).tolist():
        left, top, width, height, _ = boxes[mass]
        window = slice(top, top + height), slice(left, left + width)
        inside = masses[window] == mass
        parts = _part_canopy(inside, hearts[owners == mass] - (left, top), typical_area)
        heads[window][inside] = count + parts
        count += parts.max() + 1
    nearest = nearest_ids(heads)[0]
    return np.asarray(
        cv2.resize(nearest, foliage.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT), np.int32
    )


def typical_radius(foliage: Mask) -> float:
    """That of the largest discs that fit into the foliage: their median, weighted by area."""
    depths = _depths(foliage)
    radii = depths[tuple(_peaks(depths).T[::-1])]
    areas = np.cumsum(radii**2)
    return float(radii[np.searchsorted(areas, areas[-1] / 2)])


def _find_hearts(foliage: Mask, masses: Labels, radius: float) -> Indices:
    """(n, 2): x and y of the points deepest in the foliage, none of them near a deeper one."""
    depths = np.asarray(cv2.GaussianBlur(_depths(foliage), (0, 0), _SMOOTHING * radius), np.float32) * foliage
    free, hearts, taken = np.ones(foliage.shape, np.uint8), [], set()
    for x, y in _peaks(depths).tolist():
        if free[y, x] and (masses[y, x] not in taken or depths[y, x] > _LEAST_BULGE * radius):
            cv2.circle(free, (x, y), round(max(_SPACING * radius, depths[y, x])), (0,), cv2.FILLED)
            hearts.append((x, y))
            taken.add(masses[y, x])
    return np.array(hearts)


def _part_canopy(inside: Mask, hearts: Indices, typical_area: float) -> Labels:
    """The head of each pixel inside, from 0. Where no gap is left between heads, their size parts them."""
    y, x = np.nonzero(inside)
    places = np.column_stack([x, y]).astype(np.float32)
    for _ in range(3):
        seeds = np.zeros(inside.shape, np.int32)
        seeds[hearts[:, 1], hearts[:, 0]] = np.arange(len(hearts)) + 1
        parts = nearest_ids(seeds)[0][inside] - 1
        areas = np.bincount(parts, minlength=len(hearts))
        middles = []
        for own in np.split(places[np.argsort(parts, kind="stable")], np.cumsum(areas)[:-1]):
            if len(own) > _MOST_AREA * typical_area:
                spreads, axes = np.linalg.eigh(np.cov(own.T))
                middles += [own.mean(axis=0) + sign * axes[:, 1] * spreads[1] ** 0.5 for sign in (1, -1)]
            elif len(own):
                middles.append(own.mean(axis=0))
        hearts = np.rint(middles).astype(int).clip(0, np.subtract(inside.shape[::-1], 1))
    return parts


def _depths(foliage: Mask) -> Floats:
    """How far each pixel lies from the background, or from the picture's edge."""
    padded = np.pad(foliage, 1).view(np.uint8)
    return np.asarray(cv2.distanceTransform(padded, cv2.DIST_L2, 5), np.float32)[1:-1, 1:-1]


def _peaks(depths: Floats) -> Indices:
    """(n, 2): x and y, highest first."""
    y, x = np.nonzero((depths == cv2.dilate(depths, np.ones((3, 3), np.uint8))) & (depths > 0))
    return np.column_stack([x, y])[np.argsort(-depths[y, x], kind="stable")]
