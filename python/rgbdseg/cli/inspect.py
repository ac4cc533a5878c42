"""Say what was found in a folder or a frame, how it was read and what looks wrong, and draw inspect.png.

The picture shows colour, depth, the depth's edges on the colour image, and any labels. The exit status is
1 if a frame cannot be read.

examples:
  rgbdseg inspect my_frames
  rgbdseg inspect color.png depth.png --camera camera.json -o out
  rgbdseg inspect run.mcap
"""

import argparse
from pathlib import Path

from rgbdseg._base.checks import check_integer
from rgbdseg._base.overwriting import check_outputs, save_file
from rgbdseg._base.seals import is_sealed_image, seal_image
from rgbdseg._base.sequences import spread
from rgbdseg.cli import options
from rgbdseg.cli.folder_options import add_folder_options, folder_options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.report import report_failures
from rgbdseg.cli.ros_options import add_ros_options, ros_options
from rgbdseg.cli.summary import describe_folder, read_some
from rgbdseg.evaluation.contact_sheet import draw_readings
from rgbdseg.io.folders import list_frames, list_one_frame
from rgbdseg.io.images import encode_color
from rgbdseg.io.ros.storage import is_bag

_PICTURE = "inspect.png"
_MOST_ROWS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a folder, a ROS bag or a frame's first file")
    parser.add_argument("depth", type=Path, metavar="DEPTH", nargs="?", help="that frame's depth map")
    add_input_options(parser)
    add_folder_options(parser, labelled=True)
    add_ros_options(parser)
    parser.add_argument(
        "--frames", type=int, default=24, metavar="N", help="how many to read, evenly spread (default: 24)"
    )
    options.add_output(parser, f"folder for {_PICTURE}, or the name of a PNG file")


def run(args: argparse.Namespace) -> int:
    if not (args.path.is_dir() or is_bag(args.path)):
        frames = list_one_frame(args.path, args.depth, **input_options(args))
    elif args.depth:
        raise ValueError(f"{args.path} holds many frames: give either one folder or bag, or two images")
    else:
        frames = list_frames(args.path, **input_options(args), **folder_options(args), **ros_options(args))
    readings = read_some(frames, check_integer("--frames", args.frames, 1), with_labels=True)
    print(describe_folder(frames, readings))
    if read := [reading for reading in readings if reading.error is None]:
        picture = args.output if args.output.suffix.lower() == ".png" else args.output / _PICTURE
        inputs = {path for files in frames for path in files.sources}
        check_outputs([picture], is_sealed_image, inputs=inputs, overwrite=args.overwrite)
        shown = spread([reading for reading in read if reading.doubts], _MOST_ROWS)
        shown += spread([reading for reading in read if not reading.doubts], _MOST_ROWS - len(shown))
        data = seal_image(encode_color(draw_readings(shown)))
        save_file(picture, data, is_sealed_image, overwrite=args.overwrite)
        print(f"wrote: {picture}")
    failures = {reading.files.name: reading.error for reading in readings if reading.error is not None}
    return report_failures(failures, len(readings), "read")
