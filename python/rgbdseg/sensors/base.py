"""What all sources of frames share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TypeVar

from rgbdseg.geometry.frame import Frame

TIMEOUT = 5.0  # seconds; a camera needs one or two to start
NOMINAL_RATE = 30.0  # frames a second
BACKLOG = 4  # frames that a camera holds: enough for a hiccup of the reader, too few for it to lag

_Source = TypeVar("_Source", bound="Source")


class Source(Iterator[Frame]):
    """An iterator of frames, each with a name and a timestamp. Close it, or use it in a `with` block.

    Attributes:
        live: whether frames arrive on their own, as from a camera, or wait to be read, as in a file.
        dropped: how many frames were lost between those delivered so far.
    """

    live = False
    dropped = 0
    closed = False
    _count = 0

    def __next__(self) -> Frame:
        if self.closed:
            raise StopIteration
        return self._read()

    def skip_to(self, timestamp: float) -> None:
        """Pass over frames that were out of date by this time, if the source can do so unread."""

    def close(self) -> None:
        """Release the device or the file. The iteration ends, and closing again does nothing."""
        if not self.closed:
            self.closed = True
            self._release()

    def __enter__(self: _Source) -> _Source:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _read(self) -> Frame:
        """The next frame, or StopIteration."""

    def _release(self) -> None:
        """Give the device back."""

    def _next_name(self) -> str:
        self._count += 1
        return f"{self._count - 1:06d}"
