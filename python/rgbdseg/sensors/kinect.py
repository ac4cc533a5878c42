"""The Kinect v1, through libfreenect."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.frames import check_options
from rgbdseg.registration.rig import Calibration
from rgbdseg.sensors.base import NOMINAL_RATE, TIMEOUT, Source
from rgbdseg.sensors.kinect_driver import Driver
from rgbdseg.sensors.pairing import Pair

WIDTH, HEIGHT = 640, 480
_SETTLING = 10  # frames after a change of stream, while the exposure adapts


class Kinect(Source):
    """Frames of 640×480 from a Kinect v1, with the depth always registered to the colour image.

    Args:
        device: which Kinect, counting from 0.
        calibration: registers the raw disparity. Without one, the device's factory registration is used.
        camera: the colour intrinsics when there is no calibration; by default the nominal ones.
        timeout: the longest wait for the device, in seconds.
    """

    live = True

    def __init__(
        self,
        device: int = 0,
        *,
        calibration: Calibration | None = None,
        camera: Camera | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        check_options(camera, None, None, calibration)
        self._calibration = calibration
        self._camera = camera or Camera.typical(WIDTH, HEIGHT)
        self._streaming = False
        self._previous: float | None = None
        self._driver = Driver(
            check_integer("device", device, 0), check_number("timeout", timeout, positive=True)
        )

    def calibration_view(self) -> tuple[Bytes, NDArray[np.uint16], NDArray[np.uint16]]:
        """RGB, 10-bit IR and raw disparity, all 640×480 and unregistered.

        Colour and IR cannot stream together, so they are taken in turn: the scene must hold still.
        """
        if self.closed:
            raise ValueError("this Kinect is closed: take views inside its with block")
        self._streaming = False
        color = self._settled("VIDEO_RGB")
        infrared = self._settled("VIDEO_IR_10BIT")
        return color.video, infrared.video[:HEIGHT], color.depth  # IR comes with 8 rows more

    def _settled(self, video: str) -> Pair:
        self._driver.start(video, "DEPTH_11BIT")
        for _ in range(_SETTLING):
            self._driver.read()
        return self._driver.read()

    def _read(self) -> Frame:
        if not self._streaming:
            self._driver.start("VIDEO_RGB", "DEPTH_11BIT" if self._calibration else "DEPTH_REGISTERED")
            self._streaming, self._previous = True, None
        color, depth, seconds = self._driver.read()
        if self._previous is not None:
            self.dropped += max(round((seconds - self._previous) * NOMINAL_RATE) - 1, 0)
        self._previous = seconds
        name = self._next_name()
        if self._calibration:
            return self._calibration.frame(color, depth, raw=True, name=name, timestamp=seconds)
        return Frame(color, depth, self._camera, depth_scale=0.001, name=name, timestamp=seconds)

    def _release(self) -> None:
        self._driver.close()
