"""The options that say how to read frames."""

import argparse
from pathlib import Path
from typing import Any

from rgbdseg.geometry.depth_encodings import DEPTH_FORMATS
from rgbdseg.io.cameras import read_camera_file


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument(
        "--camera", type=Path, metavar="FILE", help="the colour camera's intrinsics, in place of a folder's"
    )
    group.add_argument(
        "--rectified",
        action="store_true",
        help="the images are undistorted: use --camera's P, not its K and D",
    )
    group.add_argument(
        "--depth-scale",
        type=float,
        metavar="M",
        help="metres per depth unit (default: what the files state, else 0.001 for integers, 1 for floats)",
    )
    group.add_argument("--depth-format", choices=DEPTH_FORMATS, help="for depth that is not plain distances")
    group.add_argument(
        "--calibration",
        type=Path,
        metavar="FILE",
        help="a file from `rgbdseg calibrate`, to register the depth to the colour camera",
    )


def input_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `read_frame` and `list_frames`."""
    options = {name: vars(args)[name] for name in ("camera", "depth_scale", "depth_format", "calibration")}
    if args.rectified:
        if args.camera is None:
            raise ValueError("--rectified says how to read a camera file: give that file with --camera")
        options["camera"] = read_camera_file(args.camera).view(rectified=True)
    return options
