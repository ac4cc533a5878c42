"""Sharing today's foliage among the plants, by where each of them stood before."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles, Indices, Labels, Mask
from rgbdseg._base.pixels import nearest_ids, strongest
from rgbdseg.methods.plants import are_resolved
from rgbdseg.results.segmentation import Segmentation

_GROUP_FAVOUR = 2.0  # today's grouping counts for this much against the earlier picture
_FADING = 0.15  # a pixel's say halves this far from a plant, as a share of the root of its area
_LEAST_RETURN = 0.25  # a plant that would get less of its earlier area has gone
_LEAST_PIECE = 0.1  # of a segment, to be cut from it
# Where leaves are resolved, a segment is cut only if it holds these shares of two plants.
_OWNER_SHARE, _OTHER_SHARE = 0.5, 0.3


@dataclass(frozen=True)
class Territories:
    """For each pixel of today's foliage, the plant that was nearest to it. Plants are rows from 0."""

    foliage: Mask
    rows: Indices
    gaps: Doubles  # in pixels; 0 where the plant itself was
    areas: Doubles  # by row, as they were

    @classmethod
    def of(cls, footprint: Labels, areas: Doubles, foliage: Mask) -> Territories:
        """`footprint` has each plant's row plus 1, is not blank, and may be smaller than `foliage`."""
        nearest, gaps = nearest_ids(footprint)
        y, x = np.nonzero(foliage)
        at = y * footprint.shape[0] // foliage.shape[0], x * footprint.shape[1] // foliage.shape[1]
        rows = nearest[at].astype(np.intp) - 1
        return cls(foliage, rows, gaps[at].astype(float) * foliage.shape[1] / footprint.shape[1], areas)

    def claims(
        self, owners: NDArray[Any], weights: Doubles | None = None
    ) -> tuple[Indices, Indices, Doubles]:
        """Each pair of an owner and a plant's row that share pixels, and the sum of the pixels' weights."""
        keys, key_of = np.unique(owners.astype(np.intp) * self.areas.size + self.rows, return_inverse=True)
        return *np.divmod(keys, self.areas.size), np.bincount(key_of, weights).astype(float)

    @property
    def say(self) -> Doubles:
        return np.asarray(1 / (1 + (self.gaps / (_FADING * np.sqrt(self.areas))[self.rows]) ** 2))


def share_leaves(labels: Labels, groups: Labels, leaders: Indices, lands: Territories) -> Indices:
    """The plant's row for each id. `groups` is by id, and `leaders` has the plant with most of each group."""
    owners = labels[lands.foliage]
    leaves, rows, votes = lands.claims(owners, lands.say)
    votes *= np.where(rows == leaders[groups[leaves]], _GROUP_FAVOUR, 1)
    row_of = strongest(leaves, rows, votes, groups.size)
    # The place of a plant that was harvested fills with its neighbours' leaves.
    gone = np.bincount(row_of[owners], minlength=lands.areas.size) < _LEAST_RETURN * lands.areas
    gone[leaders[leaders >= 0]] = False
    return np.where((row_of >= 0) & gone[row_of], leaders[groups], row_of)


def cut_between_plants(result: Segmentation, lands: Territories, whole: Mask) -> tuple[Segmentation, Indices]:
    """With the segments that span plants in pieces, but for the ids in `whole`, and each id's former id."""
    owners, count = result.labels[lands.foliage], result.is_object.size
    leaves, rows, areas = lands.claims(owners)
    totals = np.bincount(owners, minlength=count)
    main = strongest(leaves, rows, areas, count)
    covered = lands.claims(owners, (lands.gaps == 0).astype(float))[2] / lands.areas[rows]
    is_cut = (rows != main[leaves]) & (areas > _LEAST_PIECE * totals[leaves]) & ~whole[leaves]
    if are_resolved(totals[result.is_object].astype(np.float32), result.confidence[result.is_object]):
        is_cut &= (covered > _OTHER_SHARE) & (totals[leaves] > _OWNER_SHARE * lands.areas[main[leaves]])
    elif is_cut.any():  # a plant takes nothing from foliage that does not touch it
        masses = cv2.connectedComponents(lands.foliage.view(np.uint8))[1][lands.foliage]
        mass_of = np.zeros(count, np.intp)
        mass_of[owners] = masses
        in_mass, row, say = lands.claims(masses, lands.say)
        is_cut &= strongest(row, in_mass, say, lands.areas.size)[rows] == mass_of[leaves]
    former = np.append(np.arange(count), leaves[is_cut])
    if not is_cut.any():
        return result, former
    ids = np.where(is_cut, count + np.cumsum(is_cut) - 1, leaves)
    labels, width = result.labels.copy(), lands.areas.size
    labels[lands.foliage] = ids[
        np.searchsorted(leaves * width + rows, owners.astype(np.intp) * width + lands.rows)
    ]
    pieces = replace(
        result, labels=labels, is_object=result.is_object[former], confidence=result.confidence[former],
        given_plants=result.plant_of[former],
    )  # fmt: skip
    return pieces, former
