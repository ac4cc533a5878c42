"""Scores that compare two partitions of an image, with no matching of objects."""

from numpy.typing import ArrayLike

from rgbdseg.metrics.overlaps import Overlaps, checked_pair


def consensus(labels: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> float:
    """The consensus score of Wallenberg et al. 2011 (eqs. 11 and 12), in (-1, 1]; 1 is a perfect match.

    Pixels where `truth` is 0 are not scored, nor those of `void`, a truth value or a boolean mask.
    With nothing to score the result is NaN.

    >>> consensus([[1, 1, 1, 2]], [[7, 7, 7, 7]])
    0.75
    """
    found, true, scored = checked_pair(labels, truth, void)
    scored &= true != 0
    return 2 * _share_in_best_overlaps(Overlaps.of(true[scored], found[scored])) - 1


def _share_in_best_overlaps(table: Overlaps) -> float:
    """The share of pixels in their segment's largest overlap, averaged over both directions."""
    if not table.pixels.size:
        return float("nan")
    in_best = table.pixels[table.best()].sum() + table.pixels[table.transposed().best()].sum()
    return float(in_best / (2 * table.pixels.sum()))
