"""One pass through a bag, which notes all that its frames need but their pixels."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from rgbdseg._base.progress import progress_bar
from rgbdseg.io.ros import librealsense
from rgbdseg.io.ros.images import encoding_of
from rgbdseg.io.ros.optics import Channel, Info
from rgbdseg.io.ros.playhead import Address
from rgbdseg.io.ros.stamps import frame_id_of, stamp_of
from rgbdseg.io.ros.storage import Bag
from rgbdseg.io.ros.topics import IMAGE_TYPES, INFO_TYPE, RosOptions, choose_images
from rgbdseg.io.ros.transforms import TRANSFORM_TYPES, Transforms

_LATEST_IMAGE = 30.0  # seconds by which an image may be logged after the transforms of its time
_THINNING_EVERY = 20_000  # tf messages
_last: dict[object, BagSurvey] = {}


class Sighting(NamedTuple):
    """An image message. Its `stamp` is in seconds."""

    address: Address
    stamp: float
    channel: Channel


class BagSurvey:
    """The `color` and `depth` messages, the cameras and the transforms. `faults` counts what was damaged."""

    def __init__(self, bag: Bag, options: RosOptions) -> None:
        self.transforms = Transforms()
        self.color: list[Sighting] = []
        self.depth: list[Sighting] = []
        self.faults: Counter[str] = Counter()
        self._infos: dict[str, list[tuple[float, Info]]] = {}
        self.depth_unit: float | None = None  # in metres, if it is not that of REP 118
        self._moves = 0
        images = [topic for topic, kind in bag.types.items() if kind in IMAGE_TYPES]
        self.topics = choose_images({topic: _encoding(bag, topic) for topic in images}, options)
        others = (topic for topic, kind in bag.types.items() if kind in (INFO_TYPE, *TRANSFORM_TYPES))
        wanted = {*self.topics, *others}
        if bag.is_by_librealsense:
            wanted |= {topic for topic, kind in bag.types.items() if librealsense.is_wanted(topic, kind)}
        with progress_bar(bag.count(wanted), "message", leave=False) as bar:
            for address, data in bag.messages(wanted):
                try:
                    self._note(bag, address, bag.decode(address.topic, data))
                except ValueError as error:
                    self.faults[str(error)] += 1
                bar.update()

    def infos_at(self, time: float) -> dict[str, Info]:
        """By topic: the last up to this time, or else the first."""
        return {
            topic: changes[max(bisect_right(changes, time, key=lambda change: change[0]) - 1, 0)][1]
            for topic, changes in self._infos.items()
        }

    def _note(self, bag: Bag, address: Address, message: Any) -> None:
        topic, kind = address.topic, bag.types[address.topic]
        if librealsense.is_unit(topic):
            self.depth_unit = librealsense.unit_of(message)
            return
        if bag.is_by_librealsense and bag.is_ros1:
            kind, message = librealsense.as_standard(topic, kind, message)
        if kind in TRANSFORM_TYPES:
            self.transforms.add(message, is_static=topic.endswith("_static"))
            self._moves += 1
            if self._moves % _THINNING_EVERY == 0 and message.transforms:
                before = stamp_of(message.transforms[0]) - _LATEST_IMAGE
                self.transforms.forget(before, [image.stamp for image in self.color])
        elif topic in self.topics:
            images = self.depth if self.topics.index(topic) else self.color
            images.append(Sighting(address, stamp_of(message), Channel(topic, frame_id_of(message))))
        else:
            info, changes = Info.of(message), self._infos.setdefault(topic, [])
            if not changes or changes[-1][1] != info:
                changes.append((stamp_of(message), info))


def survey_of(bag: Bag, options: RosOptions) -> BagSurvey:
    """The last is remembered, since a command lists its frames once to describe them and once to run."""
    key = bag.path.absolute(), bag.state, options
    if (survey := _last.get(key)) is None:
        _last.clear()
        survey = _last[key] = BagSurvey(bag, options)
    return survey


def _encoding(bag: Bag, topic: str) -> str:
    _, data = next(bag.messages([topic]), (None, b""))
    with suppress(ValueError):
        return encoding_of(bag.decode(topic, data))
    return ""
