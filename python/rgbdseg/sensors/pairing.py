"""Pairing a Kinect's two streams by their timestamps, which the driver does not do."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from numpy.typing import NDArray

from rgbdseg.sensors.base import NOMINAL_RATE

TICKS_PER_SECOND = 60_000_000
_WRAP = 2**32
# The streams are not in phase, so the nearest partner can be half a period away, plus jitter.
_TOLERANCE = 0.55 / NOMINAL_RATE
_WAITING = 4


class Pair(NamedTuple):
    video: NDArray[Any]
    depth: NDArray[Any]
    seconds: float  # of the depth map, since the first image of either stream


class Pairing:
    """Takes images as they arrive, and gives a pair whenever two were taken at about the same time."""

    def __init__(self) -> None:
        self._video: deque[tuple[float, NDArray[Any]]] = deque(maxlen=_WAITING)
        self._depth: deque[tuple[float, NDArray[Any]]] = deque(maxlen=_WAITING)
        self._last_ticks: int | None = None
        self._elapsed = 0

    def add(self, image: NDArray[Any], ticks: int, *, is_depth: bool) -> Pair | None:
        (self._depth if is_depth else self._video).append((self._seconds(ticks), image))
        while self._video and self._depth:
            lead = self._video[0][0] - self._depth[0][0]
            if abs(lead) <= _TOLERANCE:
                seconds, depth = self._depth.popleft()
                return Pair(self._video.popleft()[1], depth, seconds)
            (self._depth if lead > 0 else self._video).popleft()
        return None

    def _seconds(self, ticks: int) -> float:
        if self._last_ticks is not None:
            # The step is signed, since one stream's image can arrive after a later one of the other.
            self._elapsed += (ticks - self._last_ticks + _WRAP // 2) % _WRAP - _WRAP // 2
        self._last_ticks = ticks
        return self._elapsed / TICKS_PER_SECOND
