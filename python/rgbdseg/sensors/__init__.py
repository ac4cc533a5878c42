"""Sources of frames: cameras, their recordings and folders."""

from rgbdseg.sensors.base import Source
from rgbdseg.sensors.folder import Folder
from rgbdseg.sensors.kinect import Kinect
from rgbdseg.sensors.names import open_source
from rgbdseg.sensors.realsense import RealSense, RealSenseRecording

__all__ = ["Folder", "Kinect", "RealSense", "RealSenseRecording", "Source", "open_source"]
