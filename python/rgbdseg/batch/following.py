"""Ids through the frames of a batch. A corrected frame of leaves sets them for the frames after it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking import Tracker


@dataclass
class Follower:
    """For one scene of objects, or one series of leaves."""

    tracker: Tracker
    has_begun: bool = False

    def follow(self, result: Segmentation) -> Segmentation:
        tracked = self.tracker.follow(result)
        self.has_begun = True
        return tracked

    def take_in(self, corrected: Segmentation, *, is_current: bool) -> Segmentation | None:
        """None if its ids stand. If they are of another run and at odds with this one's, it is renumbered.

        `is_current` says that nothing before it has changed since it was written.
        """
        if not is_current:
            compares_leaves, tracked = self.has_begun, self.follow(replace(corrected, checked=True))
            leaves = corrected.objects, tracked.objects
            plants = corrected.plant_of[leaves[0]], tracked.plant_of[leaves[1]]
            if not _mostly_agree(*plants) or (compares_leaves and not _mostly_agree(*leaves)):
                return tracked
        self.tracker.resume(corrected)
        self.has_begun = True
        return None


def _mostly_agree(ids: Labels, others: Labels) -> bool:
    return bool(2 * np.count_nonzero(ids != others) <= np.count_nonzero(ids))
