"""Depth as the colour camera would see it."""

from rgbdseg.geometry.lens import Lens
from rgbdseg.registration.reprojection import Registration

__all__ = ["Lens", "Registration"]
