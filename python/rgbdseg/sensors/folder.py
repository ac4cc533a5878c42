"""A folder of frames, or a ROS bag, as a source."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import Any

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import FrameFiles, list_frames
from rgbdseg.io.ros.bags import BagFrame
from rgbdseg.sensors.base import NOMINAL_RATE, Source


class Folder(Source):
    """Every frame of a folder or a ROS bag, in order. `options` are those of `list_frames`.

    Unless the folder gives the time of every frame, other than by a date, they count as taken at 30 Hz.
    """

    def __init__(self, path: PathLike, **options: Any) -> None:
        files = list(list_frames(path, **options))
        if any(entry.timestamp is None or entry.time_is_inferred for entry in files):
            files = [replace(entry, timestamp=index / NOMINAL_RATE) for index, entry in enumerate(files)]
        self._files = deque(files)

    def skip_to(self, timestamp: float) -> None:
        while len(self._files) > 1 and (self._files[1].timestamp or 0) <= timestamp:
            self._take()
            self.dropped += 1

    def _read(self) -> Frame:
        if not self._files:
            raise StopIteration
        return self._take().read()

    def _take(self) -> FrameFiles:
        files = self._files.popleft()
        self.dropped += files.lost if isinstance(files, BagFrame) else 0
        return files

    def _release(self) -> None:
        self._files.clear()  # a bag closes with its last frame
