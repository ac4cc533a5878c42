"""Objects and leaves from a colour image and a depth map, at camera rate, on a CPU."""

from importlib import import_module
from types import ModuleType

from rgbdseg import channels, game, metrics
from rgbdseg._base.versions import __version__
from rgbdseg.evaluation.scoring import evaluate
from rgbdseg.evaluation.tuning import tune
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.workspace import Workspace
from rgbdseg.io.frames import read_frame
from rgbdseg.methods.clustering_game import Game
from rgbdseg.methods.learned import Leaves, Objects
from rgbdseg.methods.potts import Potts
from rgbdseg.methods.settings_files import read_settings, write_settings
from rgbdseg.pipeline import segment
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking import Tracker

__all__ = [
    "Camera",
    "Frame",
    "Game",
    "Leaves",
    "Objects",
    "Potts",
    "Segmentation",
    "Tracker",
    "Workspace",
    "__version__",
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
