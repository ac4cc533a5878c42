"""The options that say which ROS topics to read."""

import argparse
from dataclasses import fields
from typing import Any

from rgbdseg.io.ros.topics import RosOptions


def add_ros_options(parser: argparse.ArgumentParser, title: str = "reading a ROS bag") -> None:
    group = parser.add_argument_group(title, "Topics are found by themselves where there is one camera.")
    group.add_argument("--color-topic", metavar="TOPIC", help="the colour images, raw or compressed")
    group.add_argument("--depth-topic", metavar="TOPIC", help="the depth maps, raw or compressed")
    group.add_argument("--info-topic", metavar="TOPIC", help="the colour camera's CameraInfo")
    group.add_argument(
        "--world-frame", metavar="FRAME", help="the tf frame for poses (default: the root of the tree)"
    )
    group.add_argument(
        "--registered", action="store_true", help="the depth is aligned already, whatever its frame_id says"
    )


def ros_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `list_frames` and `open_source`."""
    return {field.name: vars(args)[field.name] for field in fields(RosOptions)}
