"""Calibration of a colour and a depth camera (Wallenberg et al. 2011, section 2.1)."""

from rgbdseg.calibration.rig import Calibration

__all__ = ["Calibration"]
