"""The merge method: macropixels, merged in rounds by small learned networks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import ClassVar

from rgbdseg import _core
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.methods.base import Job, Judgement, Method, Partition, Span
from rgbdseg.methods.merge.model import Model


@dataclass(frozen=True)
class Merge(Method):
    """What `Objects` and `Leaves` share, which is all but the model."""

    granularity: float = 1.0
    model: PathLike | Model | None = None
    working_pixels: int = 320 * 240
    model_kind: ClassVar[str]
    tunable: ClassVar = {"granularity": Span(0.5, 2.0), "working_pixels": Span(20_000, 310_000, log=True)}

    def __post_init__(self) -> None:
        check_number("granularity", self.granularity, 0, 2)
        check_integer("working_pixels", self.working_pixels, 1000, 4_000_000)
        if not isinstance(self.model, str | os.PathLike | Model | None):
            raise TypeError(f"model must be the path of a file from `rgbdseg train`, not {self.model!r}")
        if self.model is not None:
            self.load_model()

    def load_model(self) -> Model:
        if self.model is None:
            return Model.shipped(self.model_kind)
        model = self.model if isinstance(self.model, Model) else Model.load(self.model)
        if model.kind not in (None, self.model_kind):
            name = "the model" if model is self.model else f"the model {self.model}"
            raise ValueError(
                f"{name} was trained for {model.kind}, not {self.model_kind}: "
                f"use it with the method {model.kind!r}"
            )
        return model

    def run(self, job: Job) -> Partition:
        labels, objectness, confidence, plane = _core.merge_segment(
            job.color, job.depth, job.intrinsics, job.mask,
            self.load_model().compiled, self.granularity, self.working_pixels, job.threads,
        )  # fmt: skip
        support = None if plane is None else (plane[0], plane[1], plane[2], plane[3])
        return Partition(labels, Judgement(objectness, confidence, support))


@dataclass(frozen=True)
class Objects(Merge):
    """Settings of `method="objects"`, the default.

    Args:
        granularity: 1 gives whole objects. Lower values split them at creases, down to faces at 0;
            values up to 2 join parts more readily.
        model: a file from `rgbdseg train`, in place of the shipped model. It must have been trained
            for this method.
        working_pixels: regions are found on a grid of about this many pixels, and their edges are then
            placed at full resolution. Raise it when objects are under 1/40 of the image's width.
    """

    model_kind = "objects"


@dataclass(frozen=True)
class Leaves(Merge):
    """Settings of `method="leaves"`, in which each leaf is an object. They are those of `Objects`."""

    model_kind = "leaves"
    finds_leaves = True
