"""Segmenting whole folders: in parallel, and so that a stopped run can go on."""

from rgbdseg.batch.run import Outcome, segment_folder

__all__ = ["Outcome", "segment_folder"]
