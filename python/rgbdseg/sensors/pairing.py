"""Pairing a camera's video and depth streams by their timestamps."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

_WAITING = 8  # how far one stream's delivery may run ahead of the other's
# In frame periods. The streams are not in phase, so the nearest partner can be half a period away.
_SURELY_NEAREST = 0.55
_FARTHEST = 0.8  # where the nearest was lost; an image a whole period away belongs to another frame


class Pair(NamedTuple):
    video: Any
    depth: Any
    seconds: float  # when the depth map was taken


class Pairing:
    """Takes images as they arrive, and pairs each with the nearest in time of the other stream.

    No image is used twice. `rate` is that of the faster stream, in frames a second.
    """

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._video: deque[tuple[float, Any]] = deque(maxlen=_WAITING)
        self._depth: deque[tuple[float, Any]] = deque(maxlen=_WAITING)

    def add(self, image: Any, seconds: float, *, is_depth: bool) -> Pair | None:
        (self._depth if is_depth else self._video).append((seconds, image))
        return self.take()

    def take(self, *, ended: bool = False) -> Pair | None:
        """The oldest pair, if it is settled. Once the streams have `ended`, no nearer image can come."""
        while self._video and self._depth:
            older, newer = sorted((self._video, self._depth), key=lambda stream: stream[0][0])
            gaps = [abs(newer[0][0] - seconds) * self._rate for seconds, _ in older]
            if gaps[0] > _SURELY_NEAREST:
                if gaps[0] > _FARTHEST or min(gaps) < gaps[0]:
                    older.popleft()
                    continue
                if len(older) == 1 and not ended:
                    break
            taken, depth = self._depth.popleft()
            return Pair(self._video.popleft()[1], depth, taken)
        return None
