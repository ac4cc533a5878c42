"""Bags of a square before a wall, as ROS's recorders and image_transport write them."""

import struct
from dataclasses import fields

import cv2
import numpy as np
import pytest

pytest.importorskip("rosbags")
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

WIDTH, HEIGHT, FOCAL = 64, 48, 60.0
START = 1_700_000_000
COLOR, DEPTH = "/camera/color/image_raw", "/camera/aligned_depth_to_color/image_raw"
INFO = "/camera/color/camera_info"
OPTICAL = "camera_color_optical_frame"


def color_image(number):
    image = np.full((HEIGHT, WIDTH, 3), (200, 100, number % 256), np.uint8)
    image[16:32, 24:40] = 20, 60, 220
    return image


def depth_image(number):
    depth = np.full((HEIGHT, WIDTH), 1000 + number, np.uint16)
    depth[16:32, 24:40], depth[0, :3] = 500, 0
    return depth


class Messages:
    """Makes the messages of ROS 1 or of ROS 2. Times are in seconds since `START`."""

    def __init__(self, ros1=False):
        self.store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
        definition = "geometry_msgs/TransformStamped[] transforms"
        self.store.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))

    def make(self, name, **values):
        kind = self.store.types[name.replace("/", "/msg/")]
        return kind(**{f.name: values.get(f.name.lower(), 0) for f in fields(kind) if f.name[0] != "_"})

    def header(self, time, frame):
        seconds, nanoseconds = (0, 0) if time is None else divmod(START * 10**9 + round(time * 1e9), 10**9)
        stamp = self.make("builtin_interfaces/Time", sec=seconds, nanosec=nanoseconds)
        return self.make("std_msgs/Header", stamp=stamp, frame_id=frame)

    def image(self, time, pixels, encoding, frame=OPTICAL, padding=0):
        rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
        rows = np.pad(rows, ((0, 0), (0, padding)))
        return self.make(
            "sensor_msgs/Image", header=self.header(time, frame), height=len(pixels), width=pixels.shape[1],
            encoding=encoding, is_bigendian=int(pixels.dtype.byteorder == ">"), step=rows.shape[1],
            data=rows.ravel(),
        )  # fmt: skip

    def compressed(self, time, data, stated):
        header, data = self.header(time, OPTICAL), np.frombuffer(data, np.uint8)
        return self.make("sensor_msgs/CompressedImage", header=header, format=stated, data=data)

    def info(self, time, frame=OPTICAL, focal=FOCAL, size=(WIDTH, HEIGHT), d=(0,) * 5, rectified_focal=None):
        def matrix(f):
            return np.array([[f, 0, (size[0] - 1) / 2, 0], [0, f, (size[1] - 1) / 2, 0], [0, 0, 1, 0]])

        return self.make(
            "sensor_msgs/CameraInfo", header=self.header(time, frame), width=size[0], height=size[1],
            distortion_model="plumb_bob" if len(d) == 5 else "rational_polynomial", d=np.array(d, float),
            k=matrix(focal)[:, :3].ravel(), r=np.eye(3).ravel(), p=matrix(rectified_focal or focal).ravel(),
            roi=self.make("sensor_msgs/RegionOfInterest"),
        )  # fmt: skip

    def tf(self, time, parent, child, x=0.0, yaw=0.0):
        turn = self.make("geometry_msgs/Quaternion", z=np.sin(yaw / 2), w=np.cos(yaw / 2))
        shift = self.make("geometry_msgs/Vector3", x=x)
        stamped = self.make(
            "geometry_msgs/TransformStamped", header=self.header(time, parent), child_frame_id=child,
            transform=self.make("geometry_msgs/Transform", translation=shift, rotation=turn),
        )  # fmt: skip
        return self.make("tf2_msgs/TFMessage", transforms=[stamped])

    def stream(self, numbers, color=COLOR, depth=DEPTH, info=INFO):
        """(time of logging, topic, message), at 10 Hz and with the depth a little late."""
        for number in numbers:
            time = number / 10
            yield time + 0.01, color, self.image(time, color_image(number), "rgb8")
            yield time + 0.02, info, self.info(time)
            yield time + 0.03, depth, self.image(time + 0.004, depth_image(number), "16UC1")


def write_bag(path, entries, compression=None):
    """By its suffix: a ROS 1 bag, or a ROS 2 folder of MCAP (.m) or sqlite files."""
    ros1 = path.suffix == ".bag"
    store, connections = Messages(ros1).store, {}
    if ros1:
        writer = rosbag1.Writer(path)
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if path.suffix == ".m" else "SQLITE3"]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for time, topic, message in entries:
            kind = getattr(message, "__msgtype__", None)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if kind:
                message = (store.serialize_ros1 if ros1 else store.serialize_cdr)(message, kind)
            writer.write(connections[topic], START * 10**9 + round(time * 1e9), message)
    return path


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def inverse_depth(metres, most=10.0, quantisation=100.0):
    """As compressed_depth_image_transport stores floats."""
    a = quantisation * (quantisation + 1)
    b = 1 - a / most
    values = np.where(metres > 0, a / np.maximum(metres, 1e-6) + b, 0)
    return struct.pack("<iff", 0, a, b) + png(values.astype(np.uint16))


def run_lengths(depth):
    """Wilson's RVL, one value at a time."""
    numbers, values, previous = [], depth.ravel().tolist(), 0
    while values:
        zeros = next((index for index, value in enumerate(values) if value), len(values))
        count = [*values[zeros:], 0].index(0)
        numbers += zeros, count
        for value in values[zeros : zeros + count]:
            numbers.append((value - previous) << 1 ^ (value - previous) >> 31)
            previous = value
        values = values[zeros + count :]
    digits = ""
    for number in numbers:
        while number > 7:
            digits, number = f"{digits}{number & 7 | 8:x}", number >> 3
        digits += str(number)
    words = [int(digits[start : start + 8].ljust(8, "0"), 16) for start in range(0, len(digits), 8)]
    return struct.pack(f"<iffII{len(words)}I", 0, 0, 0, *depth.shape[::-1], *words)
