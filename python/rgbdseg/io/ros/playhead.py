"""Finding a bag's messages again, through readers that only play forwards from a time."""

from __future__ import annotations

import heapq
import zlib
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rgbdseg._base.errors import one_line

METADATA_FILE = "metadata.yaml"
_MOST_PASSED = 16  # messages that are kept for a caller that comes a little out of order
_LONGEST_WALK = 10**9  # nanoseconds of the bag that are read through, where a seek could be slower
_CURES = {
    ".bag": "if its recorder was killed, run rosbag reindex on it",
    ".mcap": "if its recorder was killed, run mcap recover on it",
}


class Address(NamedTuple):
    """Finds a message again, and changes if the message does. `logged` is in nanoseconds."""

    logged: int
    topic: str
    checksum: int


class Playhead:
    """A place in the open `readers` of the bag at `path`. Close it before them."""

    def __init__(self, path: Path, readers: Sequence[Any]) -> None:
        self._path, self._readers = path, readers
        self._passed: OrderedDict[Address, bytes] = OrderedDict()
        self._ahead: Iterator[tuple[Address, bytes]] = iter(())
        self._topics: set[str] = set()
        self._position = 0

    def messages(self, topics: Collection[str], start: int | None = None) -> Iterator[tuple[Address, bytes]]:
        with blamed_on_bag(self._path):
            streams = [
                reader.messages(connections, start=start)
                for reader in self._readers
                if (connections := [one for one in reader.connections if topic_of(one) in topics])
            ]
            for connection, logged, data in heapq.merge(*streams, key=lambda item: item[1]):
                yield Address(logged, topic_of(connection), zlib.crc32(data)), data

    def fetch(self, wanted: Address, topics: set[str]) -> bytes:
        """`topics` are those that will be asked for next."""
        if wanted in self._passed:
            return self._passed.pop(wanted)
        is_ahead = topics == self._topics and 0 <= wanted.logged - self._position <= _LONGEST_WALK
        for seeks in (False, True) if is_ahead else (True,):
            if seeks:
                self._ahead, self._topics = self.messages(topics, wanted.logged), topics
            for address, data in self._ahead:
                self._position = address.logged
                if address == wanted:
                    return data
                self._passed[address] = data
                if len(self._passed) > _MOST_PASSED:
                    self._passed.popitem(last=False)
                if address.logged > wanted.logged:
                    break
        raise ValueError("the bag has changed since it was opened: run this again")

    def close(self) -> None:
        self._ahead = iter(())  # sqlite does not close under a query that is half read


def topic_of(connection: Any) -> str:
    return f"/{connection.topic.lstrip('/')}"


@contextmanager
def blamed_on_bag(path: Path) -> Iterator[None]:
    try:
        yield
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # the library lets those of sqlite, zstd and struct through
        if (path / METADATA_FILE).is_file():
            cure = f"if its files were renamed or lost, remove {METADATA_FILE} or run ros2 bag reindex"
        else:
            cure = "give one of its files" if path.is_dir() else _CURES.get(path.suffix, "copy it again")
        raise OSError(f"{path} cannot be read ({one_line(error).rstrip('.')}): {cure}") from error
