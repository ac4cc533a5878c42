"""The last few messages of a camera, from which the newest frame is made on demand."""

from __future__ import annotations

import threading
import time
from collections import deque
from dataclasses import replace
from typing import Any, NamedTuple

from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.ros.optics import Channel, Info, find_optics
from rgbdseg.io.ros.stamps import frame_id_of, pair_stamps, period_of, stamp_of
from rgbdseg.io.ros.topics import RosOptions
from rgbdseg.io.ros.transforms import Transforms
from rgbdseg.registration.rig import Calibration

_KEPT_IMAGES = 10  # of each stream; one may be delivered that far ahead of the other
_KEPT_STAMPS, _LEAST_UNBROKEN = 200, 0.1  # best effort can lose most large images, which hides the rate
_KEPT_SECONDS = 10.0  # of transforms
_POSE_PATIENCE = 0.2  # seconds by which a transform may come later than its image


class _Arrival(NamedTuple):
    message: Any
    channel: Channel
    time: float  # its stamp, or if it has none, when it came


class Inbox:
    """One thread adds messages, and another takes frames. The keywords are those of `read_frame`."""

    def __init__(
        self,
        options: RosOptions,
        *,
        camera: Camera | None = None,
        depth_scale: float | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        self.options = replace(options, registered=True) if calibration else options
        self._camera = calibration.color.camera if calibration else camera
        self._depth_scale, self._calibration = depth_scale, calibration
        lock = threading.Lock()
        self._changed, self._moved = threading.Condition(lock), threading.Condition(lock)
        self._streams: list[deque[_Arrival]] = [deque(maxlen=_KEPT_IMAGES) for _ in range(2)]
        self._stamps: list[deque[float]] = [deque(maxlen=_KEPT_STAMPS) for _ in range(2)]
        self._infos: dict[str, Info] = {}
        self._transforms = Transforms(_KEPT_SECONDS)
        self._taken: Any = None
        self.received = 0

    def add_image(self, topic: str, message: Any, *, is_depth: bool) -> None:
        arrival = _Arrival(message, Channel(topic, frame_id_of(message)), stamp_of(message) or time.time())
        with self._changed:
            stream = self._streams[is_depth]
            if stream and arrival.time < stream[-1].time:
                stream.clear()  # a bag plays again from its start
            stream.append(arrival)
            self._stamps[is_depth].append(arrival.time)
            self.received += not is_depth
            self._changed.notify()

    def add_info(self, topic: str, message: Any) -> None:
        with self._changed:
            self._infos[topic] = Info.of(message)

    def add_transforms(self, message: Any, *, is_static: bool) -> None:
        with self._changed:
            self._transforms.add(message, is_static=is_static)
            self._moved.notify()

    def take(self, timeout: float) -> tuple[Any, Frame] | None:
        """The newest frame that was not taken yet, with its colour image's header. Older ones are dropped."""
        with self._changed:
            if not (pair := self._changed.wait_for(self._newest_pair, timeout)):
                return None
            (color, own, stamp), (depth, other, _) = pair
            self._taken, tree = color, self._transforms
            optics = find_optics(own, other, stamp, self._infos, tree, self.options, self._camera)
            if optics.color is None:
                raise ValueError(
                    f"{own.topic} has no calibrated CameraInfo yet: give --info-topic or --camera"
                )
            pose = None
            if world := tree.world_of(own.frame_id, self.options.world_frame):
                self._moved.wait_for(
                    lambda: tree.find(own.frame_id, world, stamp) is not None, _POSE_PATIENCE
                )
                pose = tree.find(own.frame_id, world, stamp)
        frame = optics.frame(color, depth, self._depth_scale, self._calibration, timestamp=stamp)
        return color.header, frame.with_pose(pose)

    def why_idle(self) -> str:
        """What is lacking, if no frame has come for a while."""
        with self._changed:
            silent = [
                what for what, stream in zip(("colour", "depth"), self._streams, strict=True) if not stream
            ]
            if silent:
                return f"no {' and no '.join(silent)} has arrived"
            gap = abs(self._streams[0][-1].time - self._streams[1][-1].time)
            return f"no new pair has arrived; the stamps of the last colour and depth are {gap:.2f} s apart"

    def _newest_pair(self) -> tuple[_Arrival, _Arrival] | None:
        colors, depths = self._streams
        periods = filter(None, (period_of(stamps, _LEAST_UNBROKEN) for stamps in self._stamps))
        partners = pair_stamps(
            [one.time for one in colors], [one.time for one in depths], min(periods, default=None)
        )
        for index in reversed(range(len(colors))):
            if colors[index].message is self._taken:
                break
            if index in partners:
                return colors[index], depths[partners[index]]
        return None
