"""Calibration of a colour and a depth camera (Wallenberg et al. 2011, section 2.1)."""

from rgbdseg.calibration.board import Board
from rgbdseg.calibration.fitting import calibrate, calibrate_color, calibrate_from_pairs
from rgbdseg.calibration.pairs import read_pairs
from rgbdseg.calibration.report import Report
from rgbdseg.calibration.views import View, list_views
from rgbdseg.registration.rig import Calibration

__all__ = [
    "Board",
    "Calibration",
    "Report",
    "View",
    "calibrate",
    "calibrate_color",
    "calibrate_from_pairs",
    "list_views",
    "read_pairs",
]
