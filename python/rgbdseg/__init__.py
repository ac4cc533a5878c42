"""Objects and leaves from a colour image and a depth map, at camera rate, on a CPU."""

from importlib import import_module
from threading import RLock
from typing import TYPE_CHECKING, Any

from rgbdseg._base.submodules import load_submodule
from rgbdseg._base.versions import __version__

if TYPE_CHECKING:
    from rgbdseg import channels, game, metrics
    from rgbdseg.evaluation.scoring import evaluate
    from rgbdseg.evaluation.tuning import tune
    from rgbdseg.geometry.camera import Camera
    from rgbdseg.geometry.frame import Frame
    from rgbdseg.geometry.pots import PotGrid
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
    "PotGrid",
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

_HOMES = {
    "Camera": "geometry.camera",
    "Frame": "geometry.frame",
    "Game": "methods.clustering_game",
    "Leaves": "methods.learned",
    "Objects": "methods.learned",
    "PotGrid": "geometry.pots",
    "Potts": "methods.potts",
    "Segmentation": "results.segmentation",
    "Tracker": "tracking",
    "Workspace": "geometry.workspace",
    "evaluate": "evaluation.scoring",
    "read_frame": "io.frames",
    "read_settings": "methods.settings_files",
    "segment": "pipeline",
    "tune": "evaluation.tuning",
    "write_settings": "methods.settings_files",
}
_USED_BY_THE_PIPELINE = ("_core", "channels")
_loading = RLock()


def __getattr__(name: str) -> Any:
    """Loads each part on first use, so that a program or a command pays only for those that it needs."""
    if not name.startswith("__") and name not in _USED_BY_THE_PIPELINE:
        # Threads that enter the modules which all parts share in different orders would lock each other out.
        with _loading:
            import_module(f"{__name__}.pipeline")
            if name in _HOMES:
                globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
                return globals()[name]
    return load_submodule(__name__, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
