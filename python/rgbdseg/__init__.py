"""Objects and leaves from a colour image and a depth map, at camera rate, on a CPU."""

from importlib import import_module
from types import ModuleType

from rgbdseg import channels, game, metrics
from rgbdseg.camera import Camera
from rgbdseg.evaluation import evaluate
from rgbdseg.frame import Frame
from rgbdseg.io.frames import read_frame
from rgbdseg.io.settings import read_settings, write_settings
from rgbdseg.methods.game import Game
from rgbdseg.methods.merge import Leaves, Objects
from rgbdseg.methods.potts import Potts
from rgbdseg.pipeline import segment
from rgbdseg.segmentation import Segmentation
from rgbdseg.tracking import Tracker
from rgbdseg.tuning import tune

__version__ = "0.1.0"
__all__ = [
    "Camera",
    "Frame",
    "Game",
    "Leaves",
    "Objects",
    "Potts",
    "Segmentation",
    "Tracker",
    "channels",
    "evaluate",
    "game",
    "metrics",
    "read_frame",
    "read_settings",
    "segment",
    "tune",
    "write_settings",
]


def __getattr__(name: str) -> ModuleType:
    """Loads the heavier parts on first use, so that the command line starts quickly."""
    if name not in ("batch", "calibration", "learning", "sensors", "stereo", "synthetic"):
        raise AttributeError(f"module 'rgbdseg' has no attribute {name!r}")
    return import_module(f"rgbdseg.{name}")
