"""The files of a ROS 1 or ROS 2 bag, read through `rosbags`."""

from __future__ import annotations

import os
import re
import threading
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from rgbdseg._base import extras
from rgbdseg.io.images import IMAGE_SUFFIXES
from rgbdseg.io.layout.walking import Place, walk
from rgbdseg.io.ros.playhead import METADATA_FILE, Address, Playhead, blamed_on_bag, topic_of

BAG_SUFFIXES = (".bag", ".db3", ".mcap")
_PART = re.compile(r"(_\d{4}(-\d\d){5})?_\d+$")  # what a recorder adds to the name when it splits a bag


def is_bag(path: Path) -> bool:
    """Whether this is a bag's file, or a folder of such files and no frames."""
    if not path.is_dir():
        return path.suffix.lower() in BAG_SUFFIXES
    return bool(_parts(path)) and (
        (path / METADATA_FILE).is_file()
        or not any(entry.suffix in IMAGE_SUFFIXES for _, found in walk(Place(path), ()) for entry in found)
    )


class Bag:
    """Threads may share it. Another process, which gets it by pickle or by fork, opens the files anew.

    Attributes:
        files: those that hold the messages.
        types: the message type of each topic that has messages.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist")
        self.path = path
        self.files = _parts(path) if path.is_dir() else [path]
        self._open()

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.path.absolute(), self.state)

    def __repr__(self) -> str:
        return "<Bag>"  # part of a batch's stamps, which must outlast a move

    @property
    def state(self) -> tuple[tuple[int, int, int], ...]:
        """Changes when the files do."""
        return tuple((one.st_ino, one.st_size, one.st_mtime_ns) for one in map(Path.stat, self.files))

    @property
    def is_by_librealsense(self) -> bool:
        """Its recordings are bags too, but with a calibration and a depth unit of their own form."""
        return "/file_version" in self.types

    @property
    def is_ros1(self) -> bool:
        return self.files[0].suffix.lower() == ".bag"

    def count(self, topics: Collection[str]) -> int:
        return sum(one.msgcount for one in self._connections if topic_of(one) in topics)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Address, bytes]]:
        """In the order of logging. Use only one such iterator at a time."""
        return self._playhead.messages(topics)

    def decode(self, topic: str, data: bytes) -> Any:
        """Only the standard types are read, so the bag need not define them."""
        kind, is_ros1 = self.types[topic], self.is_ros1
        store = _types(is_ros1)
        # Later releases of librealsense end an image with a float that its type does not declare.
        for end in (None, -4) if is_ros1 and self.is_by_librealsense else (None,):
            with suppress(Exception):  # the generated decoders raise whatever a wrong length leads to
                return (store.deserialize_ros1 if is_ros1 else store.deserialize_cdr)(data[:end], kind)
        cure = "" if is_ros1 or self.path.is_dir() else ": if the bag is compressed, give its folder"
        raise ValueError(f"a message on {topic} is damaged, or is no {kind}{cure}")

    def fetch(self, *addresses: Address) -> list[Any]:
        """The decoded messages. It is quickest to ask in about the order of the bag."""
        if self._process != os.getpid():
            self._open()
        topics = {address.topic for address in addresses}
        with self._lock:
            found = {address: self._playhead.fetch(address, topics) for address in sorted(addresses)}
        return [self.decode(address.topic, found[address]) for address in addresses]

    def _open(self) -> None:
        library = extras.require(f"rosbags.rosbag{1 if self.is_ros1 else 2}", "a ROS bag", extra="ros")
        self._process, self._lock = os.getpid(), threading.Lock()
        with ExitStack() as stack, blamed_on_bag(self.path):
            readers = [stack.enter_context(library.Reader(path)) for path in self._units()]
            self._playhead = stack.enter_context(closing(Playhead(self.path, readers)))
            weakref.finalize(self, _close, stack.pop_all(), self._process)
        self._connections = [one for reader in readers for one in reader.connections if one.msgcount]
        self.types: dict[str, str] = {topic_of(one): one.msgtype for one in self._connections}

    def _units(self) -> list[Path]:
        """What to give the library, which reads a folder only by its metadata."""
        metadata = self.path / METADATA_FILE
        if metadata.is_file() and metadata.stat().st_size:
            return [self.path]
        if len({(_PART.sub("", path.stem), path.suffix) for path in self.files}) > 1:
            raise ValueError(f"it holds several bags, such as {self.files[0].name} and {self.files[-1].name}")
        return self.files


def _close(readers: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's unpacked files alone
        readers.close()


@lru_cache(maxsize=1)
def _shared(path: Path, state: object) -> Bag:
    return Bag(path)


@lru_cache(maxsize=2)
def _types(is_ros1: bool) -> Any:
    library = extras.require("rosbags.typesys", "a ROS bag", extra="ros")
    store = library.get_typestore(library.Stores.ROS1_NOETIC if is_ros1 else library.Stores.ROS2_HUMBLE)
    for name in ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"):
        store.register(library.get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store


def _parts(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    return [
        path
        for path in paths
        if path.name.lower().removesuffix(".zstd").endswith(BAG_SUFFIXES) and path.is_file()
    ]
