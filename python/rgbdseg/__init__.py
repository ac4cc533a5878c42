"""Objects and leaves from a colour image and a depth map, at camera rate, on a CPU."""

from rgbdseg import channels, metrics
from rgbdseg.camera import Camera
from rgbdseg.frame import Frame
from rgbdseg.io.frames import read_frame
from rgbdseg.methods.merge import Leaves, Objects
from rgbdseg.methods.potts import Potts
from rgbdseg.pipeline import segment
from rgbdseg.segmentation import Segmentation

__version__ = "0.1.0"
__all__ = [
    "Camera",
    "Frame",
    "Leaves",
    "Objects",
    "Potts",
    "Segmentation",
    "channels",
    "metrics",
    "read_frame",
    "segment",
]
