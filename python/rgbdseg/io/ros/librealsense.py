"""The recordings of librealsense: bags with a depth unit of their own and, in a .bag, no tf."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from rgbdseg.geometry.poses import rotation_of
from rgbdseg.io.ros.transforms import TRANSFORM_TYPES

_MOTION_TYPE = "geometry_msgs/msg/Transform"


def is_unit(topic: str) -> bool:
    return topic.replace(" ", "_").endswith("/option/Depth_Units/value")


def is_wanted(topic: str, kind: str) -> bool:
    """Besides the topics that any bag has."""
    return is_unit(topic) or kind == _MOTION_TYPE


def unit_of(message: Any) -> float:
    return float(f"{float(message.data):.6g}")  # 0.001, not its nearest float32


def as_standard(topic: str, kind: str, message: Any) -> tuple[str, Any]:
    """The type and the message that a ROS driver would send: each stream is a frame, and motions are tf."""
    stream = "/".join(topic.split("/")[1:4])  # as in /device_0/sensor_1/Color_0/image/data
    if kind != _MOTION_TYPE:
        message.header.frame_id = stream
        return kind, message
    # It leads from a reference to the stream, and tf's lead from the child to the parent.
    shift, turn = message.translation, message.rotation
    turn.w = -turn.w
    if any(back := [turn.x, turn.y, turn.z, turn.w]):  # an empty one is passed over, like any bad tf
        shift.x, shift.y, shift.z = -rotation_of(back) @ [shift.x, shift.y, shift.z]
    header = SimpleNamespace(stamp=SimpleNamespace(sec=0, nanosec=0), frame_id=topic.rpartition("/")[2])
    stamped = SimpleNamespace(header=header, child_frame_id=stream, transform=message)
    return TRANSFORM_TYPES[0], SimpleNamespace(transforms=[stamped])
