"""What is remembered of each leaf: the ellipse that has its moments, and how it has been growing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Mask, Places
from rgbdseg._base.pixels import sample_step
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.columns import Columns
from rgbdseg.tracking.days.motion import Motion

_FIRST_GROWTH, _BUD_GROWTH = 0.5, 1.0  # what is expected of the first picture's leaves, and of a new one
_DEPTH_SAMPLES = 320 * 240


@dataclass(frozen=True)
class Blades(Columns):
    """A table with a row for each leaf. Sizes are in pixels."""

    ids: Indices
    centres: Places
    axes: Places  # unit vectors along the length
    lengths: Doubles
    widths: Doubles
    areas: Doubles
    heights: Doubles  # towards the camera, from the plant's mean; NaN without depth
    peaks: Doubles  # the largest area so far, since others may cover it
    growth: Doubles  # the logarithm of the factor by which the peak last grew
    ages: Indices  # earlier pictures that showed it
    unseen: Indices  # pictures since it was last seen

    @classmethod
    def of(cls, result: Segmentation) -> Blades:
        """Without their heights."""
        ellipses = _core.leaf_ellipses(result.labels, result.is_object).astype(float)
        ids, (areas, x, y, dx, dy, lengths, widths) = np.flatnonzero(result.is_object), ellipses.T
        return cls(
            ids, x + 1j * y, dx + 1j * dy, lengths.clip(1), widths.clip(1), areas, np.full(ids.size, np.nan),
            areas, np.full(ids.size, _FIRST_GROWTH), np.zeros_like(ids), np.zeros_like(ids),
        ).take(areas > 0)  # fmt: skip

    @classmethod
    def by_plant(cls, result: Segmentation) -> dict[int, Blades]:
        blades = cls.of(result)
        blades = replace(blades, heights=_heights(result)[blades.ids])
        order = np.argsort(result.plant_of[blades.ids], kind="stable")
        ids, starts = np.unique(result.plant_of[blades.ids[order]], return_index=True)
        parts = zip(ids.tolist(), np.split(order, starts[1:]), strict=False)
        return {id: blades.take(rows)._levelled() for id, rows in parts}

    @property
    def _seen(self) -> Mask:
        return np.asarray(self.unseen == self.unseen.min())

    @property
    def middle(self) -> complex:
        """Near the heart of a plant, since small leaves count for more than their area."""
        return complex(np.average(self.centres, weights=np.sqrt(self.areas) * self._seen))

    @property
    def radius(self) -> float:
        """The root of the mean square distance of the foliage from its `middle`."""
        squares = abs(self.centres - self.middle) ** 2 + (self.lengths**2 + self.widths**2) / 16
        return float(np.sqrt(np.average(squares, weights=self.areas * self._seen)))

    def _levelled(self) -> Blades:
        known = self.heights[np.isfinite(self.heights)]
        return replace(self, heights=self.heights - known.mean()) if known.size else self

    def moved(self, motion: Motion) -> Blades:
        size = abs(motion.factor)
        return replace(
            self,
            centres=motion(self.centres),
            axes=self.axes * motion.factor / size,
            lengths=self.lengths * size,
            widths=self.widths * size,
            areas=self.areas * size**2,
            peaks=self.peaks * size**2,
        )

    def after(self, earlier: Blades, patience: int) -> Blades:
        """These with the history of their ids, and then the earlier leaves that may yet show again."""
        _, here, there = np.intersect1d(self.ids, earlier.ids, return_indices=True)
        peaks, growth, ages = self.areas.copy(), np.full(self.ids.size, _BUD_GROWTH), self.ages.copy()
        ages[here] = earlier.ages[there] + 1
        peaks[here] = np.maximum(peaks[here], earlier.peaks[there])
        growth[here] = np.log(peaks[here] / earlier.peaks[there])
        waiting = earlier.unseen < patience
        waiting[there] = False
        lost = replace(earlier, unseen=earlier.unseen + 1).take(waiting)
        return replace(self, peaks=peaks, growth=growth, ages=ages) + lost


def _heights(result: Segmentation) -> Doubles:
    """By id. On a scale of logarithms, a step in depth is as long as the same step across the picture."""
    frame, count = result.frame, result.is_object.size
    if frame.depth is None:
        return np.full(count, np.nan)
    step = sample_step(frame.depth.size, _DEPTH_SAMPLES)
    labels, depth = result.labels[::step, ::step], frame.depth[::step, ::step]
    known = result.is_object[labels] & (depth > 0)
    sums, counts = (np.bincount(labels[known], values, count) for values in (np.log(depth[known]), None))
    return np.asarray(-frame.camera_or_typical().fx * sums / np.where(counts > 0, counts, np.nan))
