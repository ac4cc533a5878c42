"""RealSense cameras and their recordings, through librealsense."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base import extras
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.sensors.base import BACKLOG, TIMEOUT, Source
from rgbdseg.sensors.mailbox import Mailbox
from rgbdseg.sensors.pairing import Pair, Pairing
from rgbdseg.sensors.realsense_alignment import Alignment
from rgbdseg.sensors.realsense_clock import Timeline
from rgbdseg.sensors.realsense_streams import FOR_ROS_BAGS, choose_streams, find_device, rgb

_POLL_SECONDS = 0.2


class _Streams(Source):
    """A device's colour and depth, paired and aligned.

    The sensors are read directly: the library's pipeline loses the first frames of a recording, and
    can pair a depth map with the colour image of the frame before.
    """

    _cure: str

    def __init__(self, title: str, camera: Camera | None, timeout: float) -> None:
        self._rs = extras.require("pyrealsense2", "a RealSense camera or recording", extra="realsense")
        self._title, self._camera = title, camera
        self._timeout = check_number("timeout", timeout, positive=True)
        self._cleanup = ExitStack()
        weakref.finalize(self, self._cleanup.close)  # the library's threads must not outlive Python
        self._timeline = Timeline(title)
        self._align: Alignment | None = None
        self._first_seconds: float | None = None
        self._previous_number: int | None = None

    def _start(self, device: Any) -> None:
        self._device = device
        color, depth = streams = choose_streams(self._rs, device, self._title)
        self._pairing = Pairing(max(color.profile.fps(), depth.profile.fps()))
        self._color_is_slower = color.profile.fps() < depth.profile.fps()
        self._depth_sensor = depth.sensor
        self._images: Mailbox[tuple[Any, float]] = Mailbox(2 * BACKLOG)
        # A D405 has both streams on one sensor.
        sensors = {stream.sensor_index: stream.sensor for stream in streams}
        for index, sensor in sensors.items():
            sensor.open([stream.profile for stream in streams if stream.sensor_index == index])
            self._cleanup.callback(_quietly, sensor.close)
        for sensor in sensors.values():
            sensor.start(partial(_receive, self._images, not self.live))
            self._cleanup.callback(_quietly, sensor.stop)
        self._cleanup.callback(self._images.end, StopIteration())  # frees a sensor that waits for room

    def _read(self) -> Frame:
        with self._driver_errors():
            color, depth, seconds = self._next_pair()
            number = (color if self._color_is_slower else depth).get_frame_number()
            unit = self._unit(depth)
            if self._align is None or self._align.unit != unit:
                self._align = Alignment(color.get_profile(), depth.get_profile(), unit)
            pixels, values = rgb(color), self._align(np.asarray(depth.get_data()))
        if self._previous_number is not None:
            self.dropped += max(number - self._previous_number - 1, 0)
        self._previous_number = number
        if self._first_seconds is None:
            self._first_seconds = seconds
        camera = self._camera or self._align.camera
        seconds -= self._first_seconds
        return Frame(pixels, values, camera, depth_scale=unit, name=self._next_name(), timestamp=seconds)

    def _next_pair(self) -> Pair:
        deadline, seen = time.monotonic() + self._timeout, set()
        while time.monotonic() < deadline:
            ended = self._has_ended()  # asked first, so that the last images are not missed
            if (item := self._images.get(_POLL_SECONDS)) is not None:
                image, received = item
                is_depth = image.get_profile().stream_type() == self._rs.stream.depth
                seen.add(is_depth)
                if pair := self._pairing.add(
                    image, self._seconds(image, received, is_depth), is_depth=is_depth
                ):
                    return pair
            elif ended:
                if pair := self._pairing.take(ended=True):
                    return pair
                if self._count:
                    raise StopIteration
                raise ValueError(f"{self._title} has no colour and depth taken together: {self._cure}")
        if len(seen) == 2:
            raise TimeoutError(
                f"{self._title} sends colour and depth, but for {self._timeout:g} s their timestamps were "
                "too far apart to pair: set global_time_enabled the same on both sensors"
            )
        raise TimeoutError(f"{self._title} sent no frame for {self._timeout:g} s: {self._cure}")

    def _unit(self, depth: Any) -> float:
        stated = depth.as_depth_frame().get_units() or self._depth_sensor.get_option(
            self._rs.option.depth_units
        )
        return float(f"{stated:.6g}")  # 0.001, not its nearest float32

    def _seconds(self, image: Any, received: float, is_depth: bool) -> float:
        key = self._rs.frame_metadata_value.time_of_arrival
        recorded = image.get_frame_metadata(key) / 1000 if image.supports_frame_metadata(key) else None
        stamp, domain = image.get_timestamp() / 1000, image.get_frame_timestamp_domain()
        return self._timeline.seconds(stamp, domain, received if self.live else recorded, is_depth=is_depth)

    def _has_ended(self) -> bool:
        return False

    def _release(self) -> None:
        self._cleanup.close()

    @contextmanager
    def _driver_errors(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, OSError, ValueError) as error:
            self.close()
            if isinstance(error, RuntimeError):
                cause = " ".join(str(error).split())
                raise OSError(f"{self._title} cannot be read ({cause}): {self._cure}") from error
            raise


class RealSense(_Streams):
    """Frames from a RealSense camera, with the depth aligned to the colour image and in the device's unit.

    Args:
        device: a serial number or a `pyrealsense2.device`; by default the first camera found.
        camera: intrinsics to use in place of the device's own.
        timeout: the longest wait for a frame, in seconds.
    """

    live = True
    _cure = "check its USB 3 cable, and close other programs that use it"

    def __init__(self, device: Any = None, *, camera: Camera | None = None, timeout: float = TIMEOUT) -> None:
        super().__init__("the RealSense", camera, timeout)
        with self._driver_errors():
            self._start(device if isinstance(device, self._rs.device) else find_device(self._rs, device))


class RealSenseRecording(_Streams):
    """Every frame of a .bag or .db3 recording, as fast as they are asked for. Otherwise as `RealSense`."""

    _cure = "it must be a whole recording of colour and depth made by librealsense"

    def __init__(self, path: PathLike, *, camera: Camera | None = None, timeout: float = TIMEOUT) -> None:
        if not Path(path).is_file():
            raise FileNotFoundError(f"{path} does not exist, or is not a file")
        super().__init__(str(path), camera, timeout)
        if Path(path).suffix.lower() == ".db3":
            self._cure += ", not a plain ROS 2 bag; pyrealsense2 2.55 and earlier read only .bag"
        self._cure += f"; {FOR_ROS_BAGS}"
        with self._driver_errors():
            playback = self._rs.context().load_device(str(path))
            playback.set_real_time(False)
            playback.pause()  # or the first sensor would play before the second has started
            self._start(playback)
            # Resuming can wait for the first frames to be taken, which this thread must be free to do.
            resuming = threading.Thread(target=_quietly, args=(playback.resume,), daemon=True)
            resuming.start()
            self._cleanup.callback(resuming.join, self._timeout)
            self._cleanup.callback(self._images.end, StopIteration())

    def _has_ended(self) -> bool:
        return bool(self._device.current_status() == self._rs.playback_status.stopped)


def _receive(images: Mailbox[tuple[Any, float]], wait: bool, image: Any) -> None:
    # The library's own frame_queue would wait for room while holding the GIL.
    image.keep()
    images.put((image, time.monotonic()), wait=wait)


def _quietly(action: Any) -> None:
    with suppress(RuntimeError):  # an unplugged camera or a finished recording has stopped already
        action()
