"""libfreenect on a thread of its own, because its waits take no timeout and ignore Ctrl-C."""

from __future__ import annotations

import queue
import threading
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import NDArray

from rgbdseg._base import extras
from rgbdseg.sensors.base import BACKLOG, NOMINAL_RATE
from rgbdseg.sensors.mailbox import Mailbox
from rgbdseg.sensors.pairing import Pair, Pairing

_TICKS_PER_SECOND = 60_000_000
_CABLES = "check its USB cable and its power adapter"
_IN_USE = threading.Lock()  # the wrapper keeps one pair of callbacks for the whole process


class _Request(NamedTuple):
    video: str
    depth: str
    pairs: Mailbox[Pair]


class Clock:
    """Turns the device's 32-bit ticks, which wrap every 71.6 s, into seconds since the first."""

    def __init__(self) -> None:
        self._last: int | None = None
        self._elapsed = 0

    def seconds(self, ticks: int) -> float:
        if self._last is not None:
            # The step is signed, since one stream's image can arrive after a later one of the other.
            self._elapsed += (ticks - self._last + 2**31) % 2**32 - 2**31
        self._last = ticks
        return self._elapsed / _TICKS_PER_SECOND


class Driver:
    """An open Kinect. Modes go by the wrapper's names, such as "VIDEO_RGB" and "DEPTH_11BIT"."""

    def __init__(self, index: int, timeout: float) -> None:
        self._freenect = extras.require("freenect", "a Kinect, besides libfreenect-dev,", extra="kinect")
        self._index, self._timeout = index, timeout
        self._requests: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._current: _Request | None = None
        if not _IN_USE.acquire(blocking=False):
            raise OSError("this process already has a Kinect open: close it, or use one process for each")
        opened: Mailbox[bool] = Mailbox(1)
        self._thread = threading.Thread(target=self._run, args=(opened,), name="kinect", daemon=True)
        self._thread.start()
        try:
            if not opened.get(timeout):
                raise TimeoutError(f"Kinect {index} did not open in {timeout:g} s: unplug it and plug it in")
        except BaseException:
            self.close()
            raise

    def start(self, video: str, depth: str) -> None:
        """Stream in these modes from now on, and forget what came before."""
        self._current = _Request(video, depth, Mailbox(BACKLOG))
        self._requests.put(self._current)

    def read(self) -> Pair:
        assert self._current is not None
        pair = self._current.pairs.get(self._timeout)
        if pair is None:
            raise TimeoutError(f"Kinect {self._index} sent no frame for {self._timeout:g} s: {_CABLES}")
        return pair

    def close(self) -> None:
        self._requests.put(None)
        self._thread.join(min(self._timeout, 2.0))  # a hung driver is left behind

    def _run(self, opened: Mailbox[bool]) -> None:
        try:
            with ExitStack() as stack:
                stack.callback(_IN_USE.release)
                context, device = self._open(stack)
                opened.put(True)
                while request := self._requests.get():
                    try:
                        self._stream(context, device, request)
                    except Exception as error:
                        request.pairs.end(error)
        except Exception as error:
            opened.end(error)

    def _open(self, stack: ExitStack) -> tuple[Any, Any]:
        freenect = self._freenect
        context = freenect.init()
        if context is None:
            raise OSError("no Kinect found, since USB is out of reach: in a container, pass /dev/bus/usb in")
        stack.callback(freenect.shutdown, context)
        count = freenect.num_devices(context)
        if count <= 0:
            raise OSError(f"no Kinect found: {_CABLES}; only the Kinect v1 works with libfreenect")
        if self._index >= count:
            raise OSError(f"there is no Kinect {self._index}: found {count}, and the first is kinect:0")
        device = freenect.open_device(context, self._index)
        if device is None:
            raise OSError(
                f"Kinect {self._index} would not open: close other programs that use it, install "
                "libfreenect's udev rules, and unload the gspca_kinect kernel module; a model 1473 or a "
                "Kinect for Windows also needs its audio firmware (audios.bin), since its motor is opened "
                "through the audio device"
            )
        stack.callback(freenect.close_device, device)
        return context, device

    def _stream(self, context: Any, device: Any, request: _Request) -> None:
        """Deliver pairs until the next request."""
        freenect, pairing, clock = self._freenect, Pairing(NOMINAL_RATE), Clock()

        def receive(_: object, image: NDArray[Any], ticks: int, *, is_depth: bool) -> None:
            try:
                # The image is a view of memory that the driver reuses.
                if pair := pairing.add(image.copy(), clock.seconds(ticks), is_depth=is_depth):
                    request.pairs.put(pair)
            except Exception as error:  # the wrapper would swallow it
                request.pairs.end(error)

        def between_events(_: object) -> None:
            if not self._requests.empty():
                raise freenect.Kill

        def check(status: int, mode: str) -> None:
            if status < 0:
                raise OSError(f"Kinect {self._index} would not stream {mode}: {_CABLES}")

        size = freenect.RESOLUTION_MEDIUM
        check(freenect.set_depth_mode(device, size, getattr(freenect, request.depth)), request.depth)
        check(freenect.set_video_mode(device, size, getattr(freenect, request.video)), request.video)
        freenect.set_depth_callback(device, partial(receive, is_depth=True))
        freenect.set_video_callback(device, partial(receive, is_depth=False))
        with ExitStack() as stack:
            check(freenect.start_depth(device), request.depth)
            stack.callback(freenect.stop_depth, device)
            check(freenect.start_video(device), request.video)
            stack.callback(freenect.stop_video, device)
            freenect.base_runloop(context, between_events)
        if self._requests.empty():
            raise OSError(f"Kinect {self._index} stopped sending: {_CABLES}")
