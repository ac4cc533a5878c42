"""Scores of a label image against the truth. All are fractions, not percentages."""

from rgbdseg.metrics.regions import consensus

__all__ = ["consensus"]
