"""Pairing a camera's video and depth streams by their timestamps."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

_WAITING = 8  # how far one stream's delivery may run ahead of the other's


class Pair(NamedTuple):
    video: Any
    depth: Any
    seconds: float  # when the depth map was taken


class Pairing:
    """Takes images as they arrive, and gives a pair whenever two were taken at about the same time.

    No image is used twice. `rate` is that of the faster stream, in frames a second.
    """

    def __init__(self, rate: float) -> None:
        # The streams are not in phase, so the nearest partner can be half a period away, plus jitter.
        self._tolerance = 0.55 / rate
        self._video: deque[tuple[float, Any]] = deque(maxlen=_WAITING)
        self._depth: deque[tuple[float, Any]] = deque(maxlen=_WAITING)

    def add(self, image: Any, seconds: float, *, is_depth: bool) -> Pair | None:
        (self._depth if is_depth else self._video).append((seconds, image))
        while self._video and self._depth:
            lead = self._video[0][0] - self._depth[0][0]
            if abs(lead) <= self._tolerance:
                taken, depth = self._depth.popleft()
                return Pair(self._video.popleft()[1], depth, taken)
            (self._depth if lead > 0 else self._video).popleft()
        return None
