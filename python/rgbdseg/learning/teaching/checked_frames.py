"""Checked results as the truth to learn from and to score on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg import metrics
from rgbdseg._base.arrays import Labels, Mask
from rgbdseg.batch import StoredResult
from rgbdseg.methods.learned import Leaves, Objects
from rgbdseg.methods.models import AnyModel
from rgbdseg.pipeline import segment
from rgbdseg.results.segmentation import Segmentation

Scores = dict[str, float]
_RIM = 0.03  # of the root of the median object's area


@dataclass(frozen=True)
class CheckedFrame:
    """A checked frame, or the `part` of one. It is read on each use, so that many fit in memory."""

    name: str
    source: StoredResult | Segmentation
    part: Mask | None = None

    @property
    def method(self) -> str:
        source = self.source
        of_leaves = (
            source.of_leaves
            if isinstance(source, Segmentation)
            else source.inventory().index.get("of_leaves")
        )
        return "leaves" if of_leaves else "objects"

    def read(self) -> tuple[Segmentation, Mask]:
        """The result, and the pixels that say nothing: those that were masked out, or are not in the part."""
        result = self.source if isinstance(self.source, Segmentation) else self.source.load()
        void = result.labels == 0
        return result, void if self.part is None else void | ~self.part

    def halves(self) -> list[CheckedFrame]:
        """Parted across the longer spread of the objects, of which each side gets half, and whole."""
        objects = self.read()[0].objects
        places, areas = np.indices(objects.shape), np.bincount(objects.ravel())
        ids = np.flatnonzero(areas[1:]) + 1
        if ids.size < 2:
            raise ValueError(
                f"only {self.name} is checked, and it has fewer than two objects, so nothing can be left out "
                "to score on: check a second frame"
            )
        middles = np.array(
            [np.bincount(objects.ravel(), along.ravel())[ids] / areas[ids] for along in places]
        )
        axis = int(np.ptp(middles, axis=1).argmax())
        first_ids = ids[np.argsort(middles[axis])[: ids.size // 2]]
        first = np.where(objects > 0, np.isin(objects, first_ids), places[axis] < np.median(middles[axis]))
        sides = (("top", "bottom"), ("left", "right"))[axis]
        return [
            CheckedFrame(f"{self.name}, {side}", self.source, part)
            for side, part in zip(sides, (first, ~first), strict=True)
        ]

    def score(self, model: AnyModel, method: str) -> Scores:
        result, void = self.read()
        settings = (Leaves if method == "leaves" else Objects)(model=model)
        found = segment(result.frame, method=settings, mask=result.labels > 0, threads=1).objects
        void = void | _rims(result.objects)
        return {
            "overlap_f": metrics.overlap(found, result.objects, void=void).f,
            "symmetric_best_dice": metrics.symmetric_best_dice(found, result.objects, void=void),
        }


def as_checked_frames(results: Sequence[StoredResult | Segmentation]) -> list[CheckedFrame]:
    """A result that is given twice counts once, or it would never be left out."""
    checked_frames: dict[object, CheckedFrame] = {}
    for number, result in enumerate(results):
        if isinstance(result, StoredResult):
            checked_frames.setdefault(result.folder.resolve(), CheckedFrame(result.name, result))
        elif isinstance(result, Segmentation):
            checked_frames.setdefault(result, CheckedFrame(result.frame.name or f"frame {number}", result))
        else:
            raise TypeError(f"results must be a folder, or a list of results, not of {type(result).__name__}")
    return list(checked_frames.values())


def _rims(objects: Labels) -> Mask:
    """Corrections keep most outlines as the starting model drew them, so scoring those would favour it."""
    areas = np.unique(objects[objects > 0], return_counts=True)[1]
    reach = max(round(_RIM * np.sqrt(np.median(areas))), 1) if areas.size else 0
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    return np.asarray(cv2.morphologyEx(objects.astype(np.float32), cv2.MORPH_GRADIENT, disc) > 0)
