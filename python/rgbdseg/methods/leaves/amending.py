"""What only the plants as wholes show: false specks, and foliage whose leaves are too small to judge."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.pixels import strongest
from rgbdseg.methods.plants import are_resolved, group_into_plants
from rgbdseg.methods.plants.heads import find_heads, typical_radius

BACKGROUND = 1  # its id; the leaves have the higher ones
_SPECK_AREA, _SPECK_CONFIDENCE = 0.05, 0.7  # the first is a share of the typical plant's
_LEAST_HEAD = 0.4  # a share of the disc that fits into the typical head
# Logits of the network's: of a pixel that may be foliage, and the mean over a mass that is.
_FAINT, _CLEAR, _SURE = -1.5, 1.2, 2.0
_BENEFIT = 2  # how much likelier a colour must be on the ground, to overrule the engine
_LEAST_CUT = 0.15  # the share of a piece that must lie in another head, to be cut off


def amend(labels: Labels, confidence: Floats, color: Bytes, logits: Floats) -> tuple[Labels, Floats]:
    """New labels and confidences, in which ids may have gaps. `logits` may be of any size."""
    is_leaf = np.arange(confidence.size) > BACKGROUND
    areas = _core.leaf_ellipses(labels, is_leaf)[:, 0]
    if are_resolved(areas, confidence[is_leaf]):
        return _without_specks(labels, is_leaf, confidence, areas), confidence
    logits = np.asarray(cv2.resize(logits.mean(axis=0), labels.shape[::-1]), np.float32)
    # The engine knows only leaves, and so it often takes a dark, even canopy for the ground.
    leaves = labels > BACKGROUND
    foliage = _recoloured(leaves, color, logits)
    if not (foliage.any() and (foliage := _heads_only(foliage, leaves, color, logits)).any()):
        return labels, confidence
    found = np.where(leaves, labels, confidence.size)
    confidence = np.append(confidence, np.median(confidence[is_leaf]))
    return _cut_between_heads(found, confidence, foliage)


def _without_specks(labels: Labels, is_leaf: Mask, confidence: Floats, areas: Floats) -> Labels:
    """A tiny, doubtful leaf that is a plant by itself is moss, a stone or a hole."""
    is_speck = (confidence[is_leaf] < _SPECK_CONFIDENCE) & (areas < _SPECK_AREA * areas.sum())
    if not is_speck.any():
        return labels
    plants = group_into_plants(labels, is_leaf, confidence)[is_leaf]
    is_speck &= np.bincount(plants)[plants] == 1
    is_speck &= areas < _SPECK_AREA * np.median(np.bincount(plants, areas)[plants])
    table = np.arange(is_leaf.size, dtype=np.int32)
    table[np.flatnonzero(is_leaf)[is_speck]] = BACKGROUND
    return _core.relabel(labels, table) if is_speck.any() else labels


def _recoloured(leaves: Mask, color: Bytes, logits: Floats) -> Mask:
    """What either model takes for foliage, where its colours are those of leaves and not of the ground."""
    seen = leaves | (logits > _FAINT)
    shades = (color // 32) @ np.array([64, 8, 1], np.int16)
    beside = (cv2.dilate(seen.view(np.uint8), np.ones((15, 15), np.uint8)) > 0) & ~seen
    of_leaves, of_ground = (
        np.bincount(shades[part], minlength=512) / (part.sum() + 1) for part in (leaves, beside)
    )
    square = np.ones((5, 5), np.uint8)
    kept = leaves & (_BENEFIT * of_leaves > of_ground)[shades]
    added = cv2.morphologyEx((seen & (of_leaves > of_ground)[shades]).view(np.uint8), cv2.MORPH_OPEN, square)
    return np.asarray(cv2.morphologyEx(added | kept, cv2.MORPH_CLOSE, square) > 0) & seen


def _heads_only(foliage: Mask, leaves: Mask, color: Bytes, logits: Floats) -> Mask:
    """A mass must be clear to the network and about as large as a head, or else a whole, green seedling."""
    masses = cv2.connectedComponents(foliage.view(np.uint8))[1]
    owners = masses[foliage]
    areas = np.bincount(owners).clip(1)
    red, green, blue, clarity, found = (
        np.bincount(owners, values) / areas
        for values in (*color[foliage].T, logits[foliage], leaves[foliage])
    )
    is_seedling = (green > np.maximum(red, blue)) & (found > 0)
    is_seedling[np.concatenate([masses[0], masses[-1], masses[:, 0], masses[:, -1]])] = False
    is_large = areas > _LEAST_HEAD * np.pi * typical_radius(foliage) ** 2
    return np.asarray((is_seedling | (is_large & (clarity > np.where(found > 0, _CLEAR, _SURE))))[masses])


def _cut_between_heads(labels: Labels, confidence: Floats, foliage: Mask) -> tuple[Labels, Floats]:
    """Each piece then lies in one plant."""
    heads = find_heads(foliage)[foliage].astype(np.int64)
    keys, key_of, areas = np.unique(
        heads * confidence.size + labels[foliage], return_inverse=True, return_counts=True
    )
    pieces = keys % confidence.size
    largest = strongest(pieces, np.arange(keys.size), areas, confidence.size)
    is_cut = (areas > _LEAST_CUT * np.bincount(pieces, areas)[pieces]) | (pieces == confidence.size - 1)
    cut = np.full_like(labels, BACKGROUND)
    cut[foliage] = np.where(is_cut, np.arange(keys.size), largest[pieces])[key_of] + BACKGROUND + 1
    return cut, np.concatenate([confidence[: BACKGROUND + 1], confidence[pieces]])
