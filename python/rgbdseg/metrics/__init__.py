"""Scores of a label image against the truth. All are fractions, not percentages."""

from rgbdseg.metrics.objects import PrecisionRecall, boundary, grouping_f, overlap, share_found
from rgbdseg.metrics.regions import consensus, hamming, symmetric_best_dice
from rgbdseg.metrics.summary import mean_scores, score_frame

__all__ = [
    "PrecisionRecall",
    "boundary",
    "consensus",
    "grouping_f",
    "hamming",
    "mean_scores",
    "overlap",
    "score_frame",
    "share_found",
    "symmetric_best_dice",
]
