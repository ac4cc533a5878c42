"""The settings of the two methods that run a trained model."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import ClassVar

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.methods.base import Job, Method, Partition, Span
from rgbdseg.methods.leaves.run import find_leaves
from rgbdseg.methods.merge.model import Model
from rgbdseg.methods.merge.run import find_support, merge_regions
from rgbdseg.methods.models import AnyModel, load_model, shipped_model


@dataclass(frozen=True)
class Learned(Method):
    """What `Objects` and `Leaves` share, which is all but the model."""

    granularity: float = 1.0
    model: PathLike | AnyModel | None = None
    working_pixels: int = 320 * 240
    model_kind: ClassVar[str]
    tunable: ClassVar = {"granularity": Span(0.5, 2.0), "working_pixels": Span(20_000, 310_000, log=True)}

    def __post_init__(self) -> None:
        check_number("granularity", self.granularity, 0, 2)
        check_integer("working_pixels", self.working_pixels, 1000, 4_000_000)
        if not isinstance(self.model, str | os.PathLike | AnyModel | None):
            raise TypeError(f"model must be the path of a file from `rgbdseg train`, not {self.model!r}")
        if self.model is not None:
            self.load_model()

    def load_model(self) -> AnyModel:
        if self.model is None:
            return shipped_model(self.model_kind)
        model = self.model if isinstance(self.model, AnyModel) else load_model(self.model)
        if model.kind not in (None, self.model_kind):
            name = "the model" if model is self.model else f"the model {self.model}"
            raise ValueError(
                f"{name} was trained for {model.kind}, not {self.model_kind}: "
                f"use it with the method {model.kind!r}"
            )
        return model

    def run(self, job: Job) -> Partition:
        model = self.load_model()
        if isinstance(model, Model):
            return merge_regions(model, job, self.granularity, self.working_pixels)
        engine = shipped_model("objects")
        assert isinstance(engine, Model)
        return find_leaves(model, job, self.granularity, self.working_pixels, find_support(engine, job))


@dataclass(frozen=True)
class Objects(Learned):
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
class Leaves(Learned):
    """Settings of `method="leaves"`, in which each leaf is an object.

    Args:
        granularity: lower values part leaves more readily, and higher ones, up to 2, less.
        model: a file from `rgbdseg train --method leaves`, in place of the shipped model.
        working_pixels: the scale is chosen from the picture, and this only limits the work. It is the most
            cells that the network may use for each 640×480 pixels of the frame.
    """

    model_kind = "leaves"
    finds_leaves = True
