"""What all sources of frames share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TypeVar

from rgbdseg.frame import Frame

TIMEOUT = 5.0  # seconds; a camera needs one or two to start
NOMINAL_RATE = 30.0  # frames a second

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

    def __next__(self) -> Frame:
        if self.closed:
            raise StopIteration
        return self._read()

    def close(self) -> None:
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


def frame_name(index: int) -> str:
    return f"{index:06d}"
