"""The arguments that name a source of frames."""

import argparse

from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.ros_options import add_ros_options, ros_options
from rgbdseg.sensors import Source, open_source
from rgbdseg.sensors.names import SOURCE_NAMES


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_NAMES)
    add_input_options(parser)
    add_ros_options(parser)


def chosen_source(args: argparse.Namespace) -> Source:
    return open_source(args.source, **input_options(args), **ros_options(args))
