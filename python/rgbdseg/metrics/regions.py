"""Scores that compare two partitions of an image, with no matching of objects."""

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg.metrics.overlaps import Overlaps, scored_overlaps


def consensus(labels: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> float:
    """The consensus score of Wallenberg et al. 2011 (eqs. 11 and 12), in (-1, 1]; 1 is a perfect match.

    Pixels where `truth` is 0 are not scored, nor those of `void`, a truth value or a boolean mask.
    With nothing to score the result is NaN.

    >>> consensus([[1, 1, 1, 2]], [[7, 7, 7, 7]])
    0.75
    """
    return consensus_of(scored_overlaps(labels, truth, void))


def hamming(labels: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> float:
    """The normalised, two-way Hamming distance of Chen et al. 2009, in [0, 1); 0 is a perfect match.

    It is the share of pixels outside their segment's largest overlap, averaged over both directions.
    Every id is a segment, 0 too. With every pixel `void` the result is NaN.

    >>> hamming([[1, 1, 1, 2]], [[0, 0, 0, 0]])
    0.125
    """
    return hamming_of(scored_overlaps(labels, truth, void))


def symmetric_best_dice(
    objects: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None
) -> float:
    """Each object's best Dice score in the other image, averaged; the worse of the two directions.

    0 is background in both images. It is 1 if neither has objects, and 0 if only one has.

    >>> symmetric_best_dice([[1, 1, 0, 0]], [[7, 7, 8, 8]])
    0.5
    """
    return symmetric_best_dice_of(scored_overlaps(objects, truth, void))


def consensus_of(table: Overlaps) -> float:
    return 2 * _share_in_best_overlaps(table.on_objects()) - 1


def hamming_of(table: Overlaps) -> float:
    return 1 - _share_in_best_overlaps(table)


def symmetric_best_dice_of(table: Overlaps) -> float:
    return min(_mean_best_dice(table), _mean_best_dice(table.transposed()))


def _mean_best_dice(table: Overlaps) -> float:
    is_object, is_partner = table.first_ids != 0, table.second_ids != 0
    if not is_object.any():
        return 1.0
    dice = 2 * table.pixels / (table.areas()[table.first] + table.transposed().areas()[table.second])
    best = np.zeros(is_object.size)
    np.maximum.at(best, table.first, dice * is_partner[table.second])
    return float(best[is_object].mean())


def _share_in_best_overlaps(table: Overlaps) -> float:
    """The share of pixels in their segment's largest overlap, averaged over both directions."""
    if not table.pixels.size:
        return float("nan")
    in_best = table.pixels[table.best()].sum() + table.pixels[table.transposed().best()].sum()
    return float(in_best / (2 * table.pixels.sum()))
