"""Training a model for either method."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg.io.folders import FrameFiles
from rgbdseg.learning.pytorch import require_libraries
from rgbdseg.methods.learned import Leaves, Objects
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.merge.model import Model
from rgbdseg.methods.model_files import KINDS
from rgbdseg.methods.models import AnyModel

DEFAULT_SCENES = 2000
# The leaf network has room to learn the user's own plants. The engine has not, and needs breadth.
DEFAULT_REAL_SHARES = {"objects": 0.3, "leaves": 0.75}


def train(
    frames: Sequence[FrameFiles] = (),
    *,
    method: str = "objects",
    start: PathLike | AnyModel | None = None,
    scenes: int = DEFAULT_SCENES,
    real_share: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> AnyModel:
    """Train a model on rendered scenes and, if there are any, labelled `frames`.

    Args:
        frames: from `rgbdseg.io.folders.labelled_frames`. Those of one folder count as one set.
        method: "objects" or "leaves".
        start: the model to go on from: "shipped", "scratch" or a file. By default it is the shipped one
            if there are `frames`, and otherwise none.
        scenes: the size of the run, to which its time and memory are proportional.
        real_share: the share of what is shown that comes from `frames`; 0.3 for objects and 0.75 for leaves.
        progress: show a progress bar.
    """
    check_choice("method", method, KINDS)
    check_integer("scenes", scenes, 20, 100_000)
    share = check_number(
        "real_share", DEFAULT_REAL_SHARES[method] if real_share is None else real_share, 0, 0.9
    )
    check_integer("seed", seed, 0, 2**31)
    first = starting_model(method, start or ("shipped" if frames else "scratch"))
    require_libraries(method, from_scratch=first is None)
    by_folder: dict[Path, list[FrameFiles]] = {}
    for files in frames:
        by_folder.setdefault(files.color.parent, []).append(files)
    sets = list(by_folder.values())

    if method == "objects":
        from rgbdseg.learning.objects import train_objects

        assert first is None or isinstance(first, Model)
        return train_objects(sets, first, scenes, share, seed, progress)
    from rgbdseg.learning.leaves.training import train_leaves

    assert first is None or isinstance(first, LeafModel)
    return train_leaves(sets, first, scenes, share, seed, progress)


def starting_model(method: str, start: PathLike | AnyModel) -> AnyModel | None:
    """None for "scratch"."""
    if start == "scratch":
        return None
    model = (Objects if method == "objects" else Leaves)(
        model=None if start == "shipped" else start
    ).load_model()
    if method == "leaves" and isinstance(model, Model):
        raise ValueError(
            f"{start} is a leaf model of rgbdseg 0.1, which still runs but is no longer trained: "
            "start from the shipped model"
        )
    return model
