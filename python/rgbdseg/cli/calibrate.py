"""Calibrate a colour and a depth camera from views of a checkerboard, and write one file.

examples:
  rgbdseg calibrate views --board 8x6 --square 0.04 --capture 15    # from a Kinect v1, into views/
  rgbdseg calibrate views --board 8x6 --square 0.04                 # from views/color and views/ir
  rgbdseg calibrate --color *_color.png --ir *_ir.png --board 5x7 --square 0.03
  rgbdseg calibrate --known kinect.yml --pairs pairs.csv            # keep the lenses, fit the pose
"""

import argparse
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np

from rgbdseg import calibration
from rgbdseg._base.atomic import check_writable
from rgbdseg._base.checks import check_integer
from rgbdseg._base.overwriting import check_outputs, holds_data, refusal, save_file
from rgbdseg.calibration import Board, Calibration, Report, View
from rgbdseg.calibration.capture import capture
from rgbdseg.cli import options
from rgbdseg.geometry.lens import Lens
from rgbdseg.registration import rig_files

_DEFAULT_OUTPUT = Path("calibration.json")
_VIEW_OPTIONS = ("ir", "board", "square", "capture", "depth_size", "ir_offset")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("views", type=Path, nargs="?", metavar="VIEWS", help="a folder of color/ and ir/")
    source.add_argument("--color", type=Path, nargs="+", metavar="FILE", help="or: the colour images")
    source.add_argument("--known", type=Path, metavar="FILE", help="or: a calibration, ours or OpenCV's")
    parser.add_argument("--ir", type=Path, nargs="+", metavar="FILE", help="in the order of --color")
    parser.add_argument("--board", type=_two_numbers, metavar="CxR", help="inner corners, such as 8x6")
    parser.add_argument("--square", type=float, metavar="M", help="the side of a square, in metres")
    parser.add_argument("--pairs", type=Path, metavar="CSV", help="fit the pose to these points")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=f"default: {_DEFAULT_OUTPUT}")
    options.add_overwrite(parser)
    group = parser.add_argument_group("capture")
    group.add_argument("--capture", type=int, metavar="N", help="first add N views from a Kinect v1 to VIEWS")
    group.add_argument("--device", type=int, default=0, metavar="N", help="which Kinect (default: 0)")
    group = parser.add_argument_group(
        "depth map", "By default as the IR image; 640x480 and 5 4 for a Kinect v1."
    )
    group.add_argument("--depth-size", type=_two_numbers, metavar="WxH", help="before registration")
    group.add_argument(
        "--ir-offset",
        type=float,
        nargs=2,
        metavar=("X", "Y"),
        help="IR minus depth position, in depth pixels",
    )


def run(args: argparse.Namespace) -> None:
    if args.output is None:
        args.output = _DEFAULT_OUTPUT
        if holds_data(args.output) and not args.overwrite:
            raise refusal(args.output, "exists already, and may be the calibration of another camera")
    rig_files.check_name(args.output)
    inputs = [args.known, args.pairs, *(args.color or ()), *(args.ir or ())]
    check_outputs([args.output], rig_files.is_our_calibration, inputs=inputs, overwrite=args.overwrite)
    check_writable(args.output)
    pairs = calibration.read_pairs(args.pairs) if args.pairs else None
    if args.known:
        _refuse_options(args, _VIEW_OPTIONS, "--known takes no views")
        known = Calibration.load(args.known)
        if pairs is None:
            return _finish(args, known, None)
        return _finish(args, *calibration.calibrate_from_pairs(known, pairs))
    if args.board is None or args.square is None:
        raise ValueError("describe the board, as in --board 8x6 (inner corners) --square 0.04 (metres)")
    board = Board(args.board[0], args.board[1], args.square)
    views = _views(args, board)
    if all(view.ir is None for view in views):
        _refuse_options(args, ("pairs", "depth_size", "ir_offset"), "there are no IR images")
        return _finish_color(args, *calibration.calibrate_color(views, board))
    fit = calibration.calibrate(
        views, board, pairs=pairs, depth_size=args.depth_size, ir_offset=args.ir_offset
    )
    return _finish(args, *fit)


def _two_numbers(text: str) -> tuple[int, int]:
    try:
        first, second = map(int, text.lower().split("x"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give two whole numbers joined by x, not {text!r}") from None
    return first, second


def _refuse_options(args: argparse.Namespace, names: tuple[str, ...], why: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise ValueError(f"{why}: leave out --{name.replace('_', '-')}")


def _views(args: argparse.Namespace, board: Board) -> list[View]:
    if args.views:
        _refuse_options(args, ("ir",), f"the IR images are read from {args.views / 'ir'}")
        if args.capture is not None:
            _capture(args, board)
        return calibration.list_views(args.views)
    _refuse_options(args, ("capture",), "a capture needs a folder of views, not --color")
    irs = args.ir or [None] * len(args.color)
    if len(irs) != len(args.color):
        raise ValueError(
            f"there are {len(args.color)} colour and {len(irs)} IR images: give one of each a view"
        )
    distinct = len({path.stem for path in args.color}) == len(args.color)
    return [
        View(path.stem if distinct else str(path), path, ir) for path, ir in zip(args.color, irs, strict=True)
    ]


def _capture(args: argparse.Namespace, board: Board) -> None:
    from rgbdseg import sensors

    count = check_integer("--capture", args.capture, 1)
    with sensors.Kinect(device=args.device) as kinect:
        for message in capture(kinect.calibration_view, board, args.views, count):
            print(message, flush=True)


def _finish(args: argparse.Namespace, rig: Calibration, report: Report | None) -> None:
    rig.save(args.output, report=asdict(report) if report else None, overwrite=args.overwrite)
    if report:
        print(report)
    x, y, z = rig.translation * 1000
    angle = np.degrees(np.linalg.norm(cv2.Rodrigues(rig.rotation)[0]))
    print(_describe("color", rig.color), _describe("depth", rig.depth), sep="\n")
    print(f"pose: the depth camera is at ({x:.1f}, {y:.1f}, {z:.1f}) mm, turned by {angle:.2f} degrees")
    print(f"wrote: {args.output}")


def _finish_color(args: argparse.Namespace, lens: Lens, report: Report) -> None:
    data = rig_files.encode_lens(lens, asdict(report))
    save_file(args.output, data, rig_files.is_our_calibration, overwrite=args.overwrite)
    print(report, _describe("color", lens), sep="\n")
    print(f"wrote: {args.output}; without IR images it is a file for --camera, and cannot register depth")


def _describe(name: str, lens: Lens) -> str:
    (fx, fy, cx, cy), (width, height) = lens.camera.intrinsics, lens.size
    return f"{name}: {width}x{height}, focal lengths {fx:.1f} and {fy:.1f} px, centre ({cx:.1f}, {cy:.1f})"
