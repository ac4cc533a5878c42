"""When and where a message was taken, and which colour image goes with which depth map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rgbdseg.io.layout.pairing import pair_by_time

_FARTHEST_PERIODS = 0.6  # streams that are not in phase are up to half a period apart
_FARTHEST_SECONDS, _FARTHEST_AT_UNKNOWN_RATE = 0.2, 0.05


def stamp_of(message: Any) -> float:
    """In seconds; 0 if the publisher set none."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9)


def frame_id_of(message: Any) -> str:
    """Without the leading slash that ROS 1 allowed."""
    return str(message.header.frame_id).lstrip("/")


def period_of(stamps: Sequence[float], share: float = 0.5) -> float | None:
    """The step from one to the next, as long as a `share` of the steps skip no frame."""
    steps = np.diff(np.unique(stamps))
    return float(np.quantile(steps, share, method="lower")) if steps.size else None


def pair_stamps(
    color: Sequence[float], depth: Sequence[float], period: float | None = None
) -> dict[int, int]:
    """Indices of depth maps by those of colour images. An image whose partner was lost gets none.

    `period` is that of the faster stream, if more is known of it than these stamps show.
    """
    periods = list(filter(None, (period, period_of(color), period_of(depth))))
    farthest = _FARTHEST_PERIODS * min(periods) if periods else _FARTHEST_AT_UNKNOWN_RATE
    return pair_by_time(color, depth, min(farthest, _FARTHEST_SECONDS))
