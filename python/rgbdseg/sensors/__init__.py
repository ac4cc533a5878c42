"""Sources of frames: cameras, their recordings and folders."""

from rgbdseg.sensors.base import Source
from rgbdseg.sensors.kinect import Kinect

__all__ = ["Kinect", "Source"]
