"""The learned part of the merge method, and its file: a NumPy archive of plain arrays."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Floats
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.overwriting import save_file
from rgbdseg._base.versions import check_version

FORMAT_VERSION = 1
_MOST_BYTES = 16_000_000

Network = tuple[tuple[Floats, Floats], ...]  # the weights (outputs, inputs) and biases of each layer


class Stage(IntEnum):
    """The questions that a model answers, with one network each; mirrors `merge::Stage`."""

    SEED = 0
    GROW = 1
    SUPPORT = 2
    THING = 3
    JOIN = 4
    VERDICT = 5
    PIXEL = 6


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The networks, and the side of the macropixels that they were trained on, in grid pixels."""

    cell: int
    networks: Mapping[Stage, Network]

    @cached_property
    def compiled(self) -> _core.MergeModel:
        return _core.MergeModel(self.cell, [self.networks.get(stage, ()) for stage in Stage])

    def __reduce__(self) -> tuple[type[Model], tuple[int, Mapping[Stage, Network]]]:
        return Model, (self.cell, self.networks)  # without `compiled`, so that it can go to a worker

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """A file that is not a model is replaced only with `overwrite`."""
        arrays = {"version": np.array(FORMAT_VERSION), "cell": np.array(self.cell)}
        for stage, network in self.networks.items():
            for index, (weights, biases) in enumerate(network):
                arrays[_key(stage, index)] = np.column_stack([weights, biases])
        stream = io.BytesIO()
        np.savez(stream, **arrays)  # type: ignore[arg-type]
        save_file(path, stream.getvalue(), is_model, overwrite=overwrite)

    @staticmethod
    def load(path: PathLike) -> Model:
        status = Path(path).stat()
        return _load(Path(path).absolute(), status.st_mtime_ns, status.st_size)

    @staticmethod
    @lru_cache
    def shipped(name: str) -> Model:
        return Model.load(Path(__file__).parents[2] / "models" / f"{name}.npz")


def is_model(path: Path) -> bool:
    try:
        Model.load(path)
    except ValueError:
        return False
    return True


def _key(stage: Stage, layer: int) -> str:
    return f"{stage.name.lower()}_{layer}"


@lru_cache(maxsize=8)
def _load(path: Path, *_stamp: int) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError("it is far too large")
        with np.load(path, allow_pickle=False) as arrays:
            check_version(arrays["version"].item(), FORMAT_VERSION)
            model = Model(int(arrays["cell"]), {stage: _network(arrays, stage) for stage in Stage})
        _ = model.compiled
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a usable model, as `rgbdseg train` writes: {error}") from None
    return model


def _network(arrays: Mapping[str, Floats], stage: Stage) -> Network:
    layers = [arrays[_key(stage, 0)]]
    while _key(stage, len(layers)) in arrays:
        layers.append(arrays[_key(stage, len(layers))])
    if not all(np.isfinite(layer).all() for layer in layers):
        raise ValueError("some of its weights are not finite")
    return tuple((layer[:, :-1], layer[:, -1]) for layer in layers)
