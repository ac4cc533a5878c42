"""Opening a model of either design, and the models that come with the package."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from rgbdseg._base.atomic import PathLike
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.merge.model import Model
from rgbdseg.methods.model_files import Arrays, read_model

AnyModel = Model | LeafModel


def load_model(path: PathLike) -> AnyModel:
    """The model in a file from `rgbdseg train`. It is read again only if the file has changed."""
    status = Path(path).stat()
    return _load(Path(path).absolute(), status.st_mtime_ns, status.st_size)


@lru_cache
def shipped_model(kind: str) -> AnyModel:
    return load_model(Path(__file__).parents[1] / "models" / f"{kind}.npz")


@lru_cache(maxsize=8)
def _load(path: Path, *_stamp: int) -> AnyModel:
    return read_model(path, _build)


def _build(arrays: Arrays) -> AnyModel:
    return LeafModel.from_arrays(arrays) if "onnx" in arrays else Model.from_arrays(arrays)
