"""Segmenting whole folders: in parallel, and so that a stopped run can go on."""

from rgbdseg.batch.run import Report, segment_folder

__all__ = ["Report", "segment_folder"]
