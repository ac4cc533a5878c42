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


def period_of(stamps: Sequence[float]) -> float | None:
    """The usual step from one to the next."""
    steps = np.diff(np.unique(stamps))
    return float(np.quantile(steps, 0.5, method="lower")) if steps.size else None


def pair_stamps(color: Sequence[float], depth: Sequence[float]) -> dict[int, int]:
    """Indices of depth maps by those of colour images. An image whose partner was lost gets none."""
    periods = list(filter(None, map(period_of, (color, depth))))
    farthest = _FARTHEST_PERIODS * min(periods) if periods else _FARTHEST_AT_UNKNOWN_RATE
    return pair_by_time(color, depth, min(farthest, _FARTHEST_SECONDS))
