"""Segmenting whole folders: in parallel, and so that a stopped run can go on."""

from rgbdseg.batch.run import Outcome, segment_folder
from rgbdseg.batch.stored import StoredResult, open_results

__all__ = ["Outcome", "StoredResult", "open_results", "segment_folder"]
