"""Leaves over time: whether a picture is the next frame of a video, or was taken hours or days later."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg.geometry.pots import PotGrid, nearest_places
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.days.blades import Blades
from rgbdseg.tracking.days.stand import Stand

_LONGEST_PAUSE = 60  # seconds between the frames of a video
_MOST_GROWTH, _MOST_DRIFT = 0.03, 0.15  # of a still leaf's area, and of its width


class Diary:
    """Within a video, each leaf stays with its plant. From one visit to the next, the `Stand` decides."""

    def __init__(self, grid: PotGrid | None, patience: int | None) -> None:
        self._stand, self._has_grid = Stand(grid, patience), grid is not None
        self._opening: Blades | None = None  # the leaves of this visit's first picture
        self._last: Segmentation | None = None
        self._plant_of = np.zeros(0, np.int32)

    def is_new_visit(self, result: Segmentation) -> bool:
        if self._opening is None or self._last is None or result.frame.shape != self._last.frame.shape:
            return True
        if result.checked:  # nothing may be held against it
            return True
        now, before = result.frame.timestamp, self._last.frame.timestamp
        if now is not None and before is not None and abs(now - before) > _LONGEST_PAUSE:
            return True
        # Short gaps prove nothing, since a folder without times is played at 30 Hz.
        if result.frame.pose is not None and not self._has_grid:
            return False
        return not _stand_still(self._opening, Blades.of(result))

    def begin_visit(self, result: Segmentation, *, as_it_is: bool) -> tuple[Segmentation, Labels]:
        """The result with its plants, and by label the ids that its leaves had before."""
        if self._last is not None:
            self._stand.remember(self._last)
        self._last, self._opening, self._plant_of = None, Blades.of(result), self._plant_of[:0]
        if as_it_is:
            self._stand.follow_tray(result)
            return result, np.arange(result.is_object.size, dtype=np.int32) * result.is_object
        return self._stand.identify(result)

    def note(self, tracked: Segmentation, plants: Labels | None = None) -> Segmentation:
        """Give the leaves their plants, which `plants` has by id at the start of a visit."""
        known = self._plant_of if plants is None else plants
        known = np.pad(known, (0, max(tracked.is_object.size - known.size, 0)))
        given = known[: tracked.is_object.size]  # a view
        if (unknown := tracked.is_object & (given == 0)).any():
            guessed, blades = replace(tracked, given_plants=given).plant_of, Blades.of(tracked)
            for plant in np.setdiff1d(guessed[unknown], given[tracked.is_object]).tolist():
                given[guessed == plant] = self._stand.new_id(blades.take(guessed[blades.ids] == plant).middle)
            given[:] = np.where(given > 0, given, guessed)
        self._plant_of, self._last = known, replace(tracked, given_plants=given * tracked.is_object)
        return self._last


def _stand_still(before: Blades, now: Blades) -> bool:
    """Whether most leaves are where they were, and have not grown. Some may be hidden."""
    if not (before.ids.size and now.ids.size):
        return before.ids.size == now.ids.size
    gaps, nearest = nearest_places(now.centres, before.centres)
    growth = np.log(now.areas / before.areas[nearest])
    is_still = (gaps < 1 + _MOST_DRIFT * now.widths) & (abs(growth) < 0.2)
    return bool(
        2 * now.areas @ is_still > now.areas.sum() and abs(np.median(growth[is_still])) < _MOST_GROWTH
    )
