"""Write a workspace file, for --workspace: from views of the empty cell, from numbers, or from both.

Nothing that the views show is an object afterwards. Numbers are in metres.

examples:
  rgbdseg workspace realsense -o cell.json
  rgbdseg workspace color.png depth.png --camera camera.json -o cell.json
  rgbdseg workspace --axes world --support 0 0 1 0 --box 0.3 -0.4 0 0.9 0.4 0.5 -o cell.json
"""

import argparse
from itertools import islice
from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import check_writable
from rgbdseg._base.checks import check_integer
from rgbdseg._base.overwriting import check_outputs
from rgbdseg.cli import options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.ros_options import add_ros_options
from rgbdseg.cli.sources import chosen_source
from rgbdseg.geometry.empty_views import MOST_FRAMES
from rgbdseg.geometry.workspace import AXES, Workspace
from rgbdseg.geometry.workspace_files import is_our_workspace
from rgbdseg.io.frames import read_frame
from rgbdseg.io.ros.storage import is_bag
from rgbdseg.sensors.names import SOURCE_NAMES

_LIVE_FRAMES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", nargs="?", help=f"a colour image, {SOURCE_NAMES}")
    parser.add_argument("depth", type=Path, metavar="DEPTH", nargs="?", help="the image's depth map")
    parser.add_argument(
        "--frames",
        type=int,
        metavar="N",
        help=f"read this many (default: {_LIVE_FRAMES} from a camera, and up to {MOST_FRAMES} from files)",
    )
    group = parser.add_argument_group("what you know")
    numbers = {
        "--support": (("A", "B", "C", "D"), "the plane ax + by + cz + d = 0 that the objects stand on"),
        "--up": (("X", "Y", "Z"), "the direction against gravity"),
        "--box": (
            ("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
            "the lowest and highest corner of the objects' space",
        ),
    }
    for flag, (names, meaning) in numbers.items():
        group.add_argument(flag, type=float, nargs=len(names), metavar=names, help=meaning)
    group.add_argument("--axes", choices=AXES, help="default: world if the views have poses, else camera")
    add_input_options(parser)
    add_ros_options(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("workspace.json"),
        metavar="FILE",
        help="default: %(default)s",
    )
    options.add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    known = {"support": args.support, "up": args.up, "box": args.box and (args.box[:3], args.box[3:])}
    if args.source is None and not any(known.values()):
        raise ValueError("give views of the empty cell, or --support, --up or --box")
    inputs = [args.source, args.depth, args.camera, args.calibration]
    check_outputs([args.output], is_our_workspace, inputs=inputs, overwrite=args.overwrite)
    check_writable(args.output)
    cell = Workspace(**known, axes=args.axes or "camera") if args.source is None else _learned(args, known)
    cell.save(args.output, overwrite=args.overwrite)
    print(f"axes: {cell.axes}")
    if cell.support is not None:
        print("support: {:.3f} x {:+.3f} y {:+.3f} z {:+.3f} = 0".format(*cell.support))
    if cell.empty_views:
        print(f"learned: the empty cell, from {len(cell.empty_views)} place(s)")
    print(f"wrote: {args.output}")


def _learned(args: argparse.Namespace, known: dict[str, Any]) -> Workspace:
    count = None if args.frames is None else check_integer("--frames", args.frames, 1, MOST_FRAMES)
    path = Path(args.source)
    if args.depth or (path.is_file() and not is_bag(path)):
        return Workspace.from_empty(
            read_frame(path, args.depth, **input_options(args)), **known, axes=args.axes
        )
    with chosen_source(args) as source:
        frames = islice(source, count or (_LIVE_FRAMES if source.live else None))
        return Workspace.from_empty(frames, **known, axes=args.axes)
