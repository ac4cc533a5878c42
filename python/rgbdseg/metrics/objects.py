"""Scores of found objects matched one to one with true objects, as in Xie et al. 2021."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg.metrics.matching import Matching
from rgbdseg.metrics.outlines import Outlines, count_near
from rgbdseg.metrics.overlaps import Overlaps, checked_pair, scored_overlaps
from rgbdseg.metrics.regions import symmetric_best_dice_of

FOUND_DICE = 0.75
_TOLERANCE_PER_DIAGONAL = 0.003


class PrecisionRecall(NamedTuple):
    """Precision is 1 if nothing was found, and recall is 1 if there was nothing to find."""

    precision: float
    recall: float
    f: float


def overlap(objects: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> PrecisionRecall:
    """The pixels that matched objects share, over those found (precision) and the true ones (recall).

    0 is background in both images. `void`, a truth value or a boolean mask, marks unscored pixels.

    >>> overlap([[5, 5, 5, 5]], [[1, 1, 0, 0]])[:2]
    (0.5, 1.0)
    """
    return _overlap(Matching.of(scored_overlaps(objects, truth, void)))


def boundary(objects: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> PrecisionRecall:
    """As `overlap`, for the outer outlines of (H, W) images.

    An outline pixel counts if the matched object's outline is within 0.3% of the image's diagonal,
    rounded up: 3 pixels at 640×480.
    """
    found, true = _blanked(objects, truth, void)
    return _boundary(found, true, Matching.of(Overlaps.of(true, found)))


def share_found(objects: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> float:
    """The share of true objects whose match has a Dice score above 0.75.

    With no true objects it is 1 if none was found, and otherwise 0.

    >>> share_found([[1, 1, 2, 0]], [[1, 1, 2, 2]])
    0.5
    """
    return _share_found(Matching.of(scored_overlaps(objects, truth, void)))


def grouping_f(labels: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None) -> float:
    """Overlap F of the segments that lie mostly on true objects.

    It ignores the choice of background, so it suits sets in which only some objects are labelled.

    >>> grouping_f([[1, 1, 2, 2]], [[7, 7, 0, 0]])
    1.0
    """
    return grouping_f_of(scored_overlaps(labels, truth, void))


def grouping_f_of(table: Overlaps) -> float:
    on_objects = np.bincount(table.second, table.pixels * (table.first_ids != 0)[table.first])
    return _overlap(Matching.of(table, 2 * on_objects > table.transposed().areas())).f


def object_scores(
    objects: ArrayLike, truth: ArrayLike, *, void: int | ArrayLike | None = None
) -> dict[str, float]:
    """`overlap`, `boundary`, `share_found` and `symmetric_best_dice`, from one table and one matching."""
    found, true = _blanked(objects, truth, void)
    table = Overlaps.of(true, found)
    matching = Matching.of(table)
    return {
        **{f"overlap_{name}": value for name, value in _overlap(matching)._asdict().items()},
        **{f"boundary_{name}": value for name, value in _boundary(found, true, matching)._asdict().items()},
        "found_75": _share_found(matching),
        "symmetric_best_dice": symmetric_best_dice_of(table),
    }


def _blanked(
    labels: ArrayLike, truth: ArrayLike, void: int | ArrayLike | None
) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    found, true, scored = checked_pair(labels, truth, void)
    return (found, true) if scored.all() else (found * scored, true * scored)


def _overlap(matching: Matching) -> PrecisionRecall:
    shared = matching.shared_area
    return _precision_recall(shared, matching.found_area, shared, matching.true_area)


def _boundary(found: NDArray[np.integer], true: NDArray[np.integer], matching: Matching) -> PrecisionRecall:
    if true.ndim != 2:
        raise ValueError(f"boundary scores need images of shape (H, W), not {true.shape}")
    radius = math.ceil(_TOLERANCE_PER_DIAGONAL * math.hypot(*true.shape))
    found_lines, true_lines = Outlines.of(found, matching.found_ids), Outlines.of(true, matching.true_ids)
    height, width = (side + radius for side in true.shape)
    found_points = found_lines.laid_out(matching.found, height, width)
    true_points = true_lines.laid_out(matching.true, height, width)
    return _precision_recall(
        count_near(found_points, true_points, width, radius),
        found_lines.owners.size,
        count_near(true_points, found_points, width, radius),
        true_lines.owners.size,
    )


def _share_found(matching: Matching) -> float:
    if not matching.true_ids.size:
        return float(not matching.found_ids.size)
    return float(np.count_nonzero(matching.dice > FOUND_DICE) / matching.true_ids.size)


def _precision_recall(found_hits: int, found: int, true_hits: int, true: int) -> PrecisionRecall:
    precision, recall = found_hits / found if found else 1.0, true_hits / true if true else 1.0
    f = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return PrecisionRecall(precision, recall, f)
