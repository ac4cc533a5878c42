"""Choosing a RealSense and its streams, and decoding its colour."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes

_TO_RGB = {
    "rgb8": None,
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
}
FOR_ROS_BAGS = 'open_source reads the bags of ROS once you run pip install ".[ros]" in a clone of rgbdseg'
_PREFERRED = (640, 480, 30)


class Stream(NamedTuple):
    sensor_index: int
    sensor: Any
    profile: Any


def find_device(rs: Any, serial: str | None) -> Any:
    """The camera with this serial number, or the first."""
    key = rs.camera_info.serial_number
    devices = {
        device.get_info(key): device for device in rs.context().query_devices() if device.supports(key)
    }
    if not devices:
        raise OSError(
            "no RealSense found: check its USB 3 cable, and install librealsense's udev rules; "
            'an L515 needs the last release that knows it, from pip install "pyrealsense2==2.54.2.*"'
        )
    if serial is None:
        return next(iter(devices.values()))
    if str(serial) not in devices:
        raise OSError(f"no RealSense has the serial number {serial}: choose from {', '.join(devices)}")
    return devices[str(serial)]


def choose_streams(rs: Any, device: Any, title: str) -> tuple[Stream, Stream]:
    """Colour and depth: 640×480 at 30 Hz where offered, else the device's default."""
    offered = [
        Stream(index, sensor, profile)
        for index, sensor in enumerate(device.query_sensors())
        for profile in sensor.get_stream_profiles()
    ]

    def best(kind: Any, what: str, formats: list[str]) -> Stream:
        def rank(stream: Stream) -> tuple[bool, bool, int]:
            video = stream.profile.as_video_stream_profile()
            preferred = (video.width(), video.height(), video.fps()) == _PREFERRED
            return preferred, video.is_default(), -formats.index(video.format().name)

        usable = [
            s for s in offered if s.profile.stream_type() == kind and s.profile.format().name in formats
        ]
        if not usable:
            raise ValueError(f"{title} has no {what} stream: one is needed, as {' or '.join(formats)}")
        chosen = max(usable, key=rank)
        if chosen.profile.fps() <= 0:
            raise ValueError(
                f"{title} states no frame rate or calibration, so it looks like a plain ROS 2 bag: "
                f"{FOR_ROS_BAGS}"
            )
        return chosen

    return best(rs.stream.color, "colour", list(_TO_RGB)), best(rs.stream.depth, "depth", ["z16"])


def rgb(image: Any) -> Bytes:
    video = image.as_video_frame()
    pixels = np.asarray(image.get_data()).view(np.uint8).reshape(video.get_height(), video.get_width(), -1)
    conversion = _TO_RGB[image.get_profile().format().name]
    return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
