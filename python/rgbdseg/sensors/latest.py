"""The newest frame of a source, for a reader that must not lag."""

from __future__ import annotations

import threading
import time

from rgbdseg._base.checks import check_number
from rgbdseg.geometry.frame import Frame
from rgbdseg.sensors.base import Source
from rgbdseg.sensors.mailbox import Mailbox


class Latest:
    """Reads a source on a thread, and keeps only its newest frame. Use it in a `with` block.

    Files are played by their timestamps, `speed` times as fast.
    """

    def __init__(self, source: Source, speed: float = 1.0) -> None:
        self._source, self._speed = source, check_number("speed", speed, positive=True)
        self._newest: Mailbox[tuple[int, Frame]] = Mailbox(1)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="source", daemon=True)
        self.taken = self.dropped = 0

    def __enter__(self) -> Latest:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(1.0)  # a silent camera is not waited for

    def get(self, timeout: float) -> Frame | None:
        """A frame not given before, or None if none came in time.

        After the last frame this raises StopIteration, or whatever error ended the source.
        """
        if (item := self._newest.get(timeout)) is None:
            return None
        position, frame = item
        self.dropped = position - self.taken
        self.taken += 1
        return frame

    def _run(self) -> None:
        source, origin = self._source, None
        try:
            for count, frame in enumerate(source):
                due = (frame.timestamp or 0) / self._speed
                if origin is None:
                    origin = time.monotonic() - due
                if self._stop.wait(0 if source.live else origin + due - time.monotonic()):
                    break
                self._newest.put((count + source.dropped, frame))
                source.skip_to((time.monotonic() - origin) * self._speed)
            self._newest.end(StopIteration())
        except Exception as error:
            self._newest.end(error)
