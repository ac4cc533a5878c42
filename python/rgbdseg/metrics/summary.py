"""Every score of a frame at once, and their means over a set."""

import math
from collections.abc import Mapping, Sequence

from numpy.typing import ArrayLike

from rgbdseg.metrics.objects import grouping_f_of, object_scores
from rgbdseg.metrics.overlaps import scored_overlaps
from rgbdseg.metrics.regions import consensus_of, hamming_of

SCORES = (
    *(f"{kind}_{part}" for kind in ("overlap", "boundary") for part in ("precision", "recall", "f")),
    "found_75", "symmetric_best_dice", "grouping_f", "consensus", "hamming",
)  # fmt: skip
DEFAULT_SCORE = "overlap_f"


def merit(scores: Mapping[str, float], name: str) -> float:
    """The score `name`, signed so that higher is better.

    >>> merit({"hamming": 0.25}, "hamming")
    -0.25
    """
    return -scores[name] if name == "hamming" else scores[name]


def score_frame(
    labels: ArrayLike, objects: ArrayLike, truth: ArrayLike, void: int | ArrayLike | None = None
) -> dict[str, float]:
    """Score a segmentation's (H, W) `labels` and `objects` against `truth`, in which 0 is background.

    `objects` gives overlap_precision, overlap_recall, overlap_f, the same three for boundary, found_75
    and symmetric_best_dice. `labels` gives grouping_f, consensus and hamming. `void`, a truth value or
    a boolean mask, marks unscored pixels.

    >>> scores = score_frame([[1, 1, 2, 2]], [[1, 1, 2, 2]], [[7, 7, 0, 0]])
    >>> scores["overlap_precision"], scores["grouping_f"]
    (0.5, 1.0)
    """
    table = scored_overlaps(labels, truth, void)
    return {
        **object_scores(objects, truth, void=void),
        "grouping_f": grouping_f_of(table),
        "consensus": consensus_of(table),
        "hamming": hamming_of(table),
    }


def mean_scores(frames: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each score over the frames in which it is not NaN.

    >>> mean_scores([{"consensus": 0.5}, {"consensus": float("nan")}])
    {'consensus': 0.5}
    """
    if not frames:
        raise ValueError("there are no scores to average: give those of at least one frame")
    known = {name: [frame[name] for frame in frames if not math.isnan(frame[name])] for name in frames[0]}
    return {name: sum(values) / len(values) if values else math.nan for name, values in known.items()}
