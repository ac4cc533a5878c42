"""Segment a ROS 2 camera's frames as they come. Frames are dropped rather than published late.

It publishes /rgbdseg/ids, /rgbdseg/cloud, /rgbdseg/picks and /rgbdseg/pick_points, each with the stamp and
the frame of the colour image. Ctrl-C stops it.

examples:
  rgbdseg ros --workspace cell.json --track
  rgbdseg ros --color-topic /wrist/color/image_raw --ros-args -r __ns:=/wrist
"""

import argparse

from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.ros_options import add_ros_options, ros_options
from rgbdseg.cli.streaming import add_processing, chosen_process, stopped_by_kill
from rgbdseg.io.frames import as_stated, check_options, load_calibration
from rgbdseg.io.ros.topics import RosOptions
from rgbdseg.results.picks import checked_cup
from rgbdseg.ros.inbox import Inbox
from rgbdseg.ros.node import run_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ros_options(parser, "topics")
    add_input_options(parser)
    add_processing(parser)
    parser.add_argument("--track", action="store_true", help="keep each object's id from frame to frame")
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help="all that follows goes to ROS, such as remaps",
    )


def run(args: argparse.Namespace) -> None:
    reading = input_options(args)
    check_options(**reading)
    if args.depth_format is not None:
        raise ValueError("ROS topics hold depth as distances: leave out --depth-format")
    stated = as_stated(reading["camera"])
    inbox = Inbox(
        RosOptions(**ros_options(args)),
        camera=stated.camera,
        depth_scale=args.depth_scale or stated.depth_scale,
        calibration=load_calibration(args.calibration),
    )
    process, cup = chosen_process(args, track=args.track), checked_cup(args.cup_diameter)
    with stopped_by_kill():
        published = run_node(inbox, process, cup, args.ros_args)
    print(f"published: {published} frames, {inbox.received - published} dropped")
