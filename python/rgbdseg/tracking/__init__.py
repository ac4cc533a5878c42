"""Ids that persist from frame to frame, and objects fused over their views."""

from rgbdseg.tracking.tracker import Tracker

__all__ = ["Tracker"]
