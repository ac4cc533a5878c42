"""A RealSense made of librealsense's own software device, looking at a square before a wall."""

import time
from importlib.metadata import version

import numpy as np
import pyrealsense2 as rs

WIDTH, HEIGHT, FOCAL = 160, 120, 150.0
UNIT = 0.0001
RECORDED_AS = ".bag" if version("pyrealsense2") < "2.57" else ".db3"
IDENTITY = np.eye(3)
BASELINE = 0.04  # shifts the square, at about half a metre, by 12 pixels
WALL, SQUARE = 10003, 5001  # in units
CAMERA_CLOCK = (rs.timestamp_domain.hardware_clock, 5000)
HOST_CLOCK = (rs.timestamp_domain.system_time, 1.7e12)


def color_image(number):
    return np.full((HEIGHT, WIDTH, 3), (200, 100, number), np.uint8)


def depth_image(number):
    depth = np.full((HEIGHT, WIDTH), WALL + number, np.uint16)
    depth[40:80, 60:100] = SQUARE
    return depth


class SoftwareCamera:
    def __init__(self, color_format="rgb8", serial="123", distortion=None, rotation=IDENTITY):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.depth = self.device.add_sensor("Depth")
        self.depth_profile = self.depth.add_video_stream(_stream(0, rs.stream.depth, rs.format.z16, 2))
        self.depth.add_read_only_option(rs.option.depth_units, UNIT)
        self.streams = [(self.depth, self.depth_profile, depth_image)]
        if color_format:
            sensor = self.device.add_sensor("Color")
            profile = sensor.add_video_stream(
                _stream(1, rs.stream.color, getattr(rs.format, color_format), 3, distortion)
            )
            pose = rs.extrinsics()
            pose.rotation, pose.translation = np.ravel(rotation, "F").tolist(), [BASELINE, 0, 0]
            self.depth_profile.register_extrinsics_to(profile, pose)
            order = -1 if color_format == "bgr8" else 1
            self.streams.append((sensor, profile, lambda number: color_image(number)[..., ::order].copy()))
        self.sent = []  # the library does not copy the pixels

    def send(self, number, clocks=(CAMERA_CLOCK, CAMERA_CLOCK)):
        """`clocks` has a domain, and its milliseconds at frame 0, for the depth and for the colour."""
        for (sensor, profile, image), (domain, start) in zip(self.streams, clocks, strict=False):
            pixels = image(number)
            self.sent.append(pixels)
            frame = rs.software_video_frame()
            frame.pixels, frame.stride, frame.bpp = pixels, pixels.strides[0], pixels.strides[1]
            frame.timestamp, frame.frame_number = start + number * 1000 / 30, number
            frame.domain = domain
            frame.profile = profile.as_video_stream_profile()
            if hasattr(frame, "depth_units"):  # not in 2.54
                frame.depth_units = UNIT
            sensor.on_video_frame(frame)


def _stream(uid, kind, pixel_format, bytes_per_pixel, distortion=None):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy = WIDTH, HEIGHT, FOCAL, FOCAL
    lens.ppx, lens.ppy, lens.model = 79.5, 59.5, rs.distortion.none
    if distortion:
        lens.model, lens.coeffs = distortion
    stream = rs.video_stream()
    stream.type, stream.index, stream.uid, stream.fmt = kind, 0, uid, pixel_format
    stream.width, stream.height, stream.fps, stream.bpp = WIDTH, HEIGHT, 30, bytes_per_pixel
    stream.intrinsics = lens
    return stream


def write_recording(stem, numbers, clocks=(CAMERA_CLOCK, CAMERA_CLOCK), **options):
    path = stem.with_suffix(RECORDED_AS)
    camera = SoftwareCamera(**options)
    recorder = rs.recorder(str(path), camera.device)
    sensors = recorder.query_sensors()
    for sensor, (_, profile, _) in zip(sensors, camera.streams, strict=True):
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for number in numbers:
        camera.send(number, clocks)
        time.sleep(0.02)  # the recorder writes on a thread, and offers no way to wait for it
    time.sleep(0.2)
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    return path
