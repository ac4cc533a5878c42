"""Make a frame from a rectified stereo pair, and add it to a folder that `rgbdseg segment` reads.

examples:
  rgbdseg stereo left.png right.png --camera camera.json --baseline 0.12 -o scene
  rgbdseg stereo left.png --disparity left.pfm --calibration calib.txt -o scene
  rgbdseg stereo middlebury/Baby2 --matcher graphcut -o scene
"""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np

from rgbdseg import stereo
from rgbdseg._base.arrays import Floats
from rgbdseg._base.atomic import check_writable
from rgbdseg.cli import options
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.cameras import read_camera
from rgbdseg.io.frames import read_frame
from rgbdseg.io.middlebury_calib import read_calibration
from rgbdseg.stereo.depth import checked_disparity
from rgbdseg.stereo.files import check_destination, frame_paths, write_stereo_frame


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "left", type=Path, metavar="LEFT", help="the left image, or a Middlebury scene's folder"
    )
    parser.add_argument("right", type=Path, metavar="RIGHT", nargs="?", help="the right image")
    options.add_output(parser, "folder of frames to add to")
    parser.add_argument("--name", help="the frame's name (default: that of LEFT)")
    group = parser.add_argument_group("disparity")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--matcher", choices=stereo.MATCHERS, default="sgbm", help="default: sgbm")
    source.add_argument(
        "--disparity", type=Path, metavar="FILE", help="take this PNG or PFM, and do not match"
    )
    group.add_argument(
        "--max-disparity", type=int, metavar="PX", help="default: the scene's own, or a quarter of the width"
    )
    group.add_argument("--truth", type=Path, metavar="FILE", help="true disparity, for the bad-pixel rate")
    for name in ("disparity", "truth"):
        group.add_argument(
            f"--{name}-scale", type=float, metavar="N", help=f"what --{name} stores for one pixel"
        )
    group = parser.add_argument_group("rig", "Without one, depth is relative and no camera is written.")
    group.add_argument("--camera", type=Path, metavar="FILE", help="the rectified left camera's intrinsics")
    group.add_argument("--baseline", type=float, metavar="M", help="between the cameras, in metres")
    group.add_argument(
        "--offset", type=float, metavar="PX", help="the right camera's cx minus the left one's"
    )
    group.add_argument(
        "--calibration", type=Path, metavar="FILE", help="all three, as a Middlebury calib.txt"
    )


def run(args: argparse.Namespace) -> None:
    name = args.name or (args.left.resolve().name if args.left.is_dir() else args.left.stem)
    color, depth = frame_paths(args.output, name)
    pair = _with_options(_read_pair(args), args)
    left = Frame(pair.left, camera=pair.rig.camera if pair.rig else None)
    inputs = [args.left, args.right, args.disparity, args.truth, args.camera, args.calibration]
    check_destination(args.output, name, left, inputs=inputs, overwrite=args.overwrite)
    check_writable(depth)
    disparity = _disparity(pair, args)
    frame = stereo.to_frame(pair.left, disparity, pair.rig)
    print(_describe(frame, disparity, pair))
    write_stereo_frame(args.output, name, frame, overwrite=args.overwrite)
    camera = ["--camera", str(args.output / "camera.json")] if frame.camera else []
    print(f"wrote: {args.output}; next: rgbdseg segment {shlex.join([str(color), str(depth), *camera])}")


def _read_pair(args: argparse.Namespace) -> stereo.StereoPair:
    if args.left.is_dir():
        if args.right:
            raise ValueError(f"{args.left} is a folder: give either a Middlebury scene alone, or two images")
        return stereo.read_middlebury(args.left)
    left = read_frame(args.left).color
    if not (args.right or args.disparity):
        raise ValueError("one image gives no depth: add the right image, or --disparity")
    return stereo.StereoPair(left, read_frame(args.right).color if args.right else left)


def _with_options(pair: stereo.StereoPair, args: argparse.Namespace) -> stereo.StereoPair:
    """What the options say overrides what the scene's folder says."""
    if any(value is not None for value in (args.camera, args.baseline, args.offset)):
        if args.calibration:
            raise ValueError("--calibration holds the whole rig: leave out --camera, --baseline and --offset")
        if args.camera is None or args.baseline is None:
            raise ValueError("metric depth needs both --camera and --baseline: give both, or no rig at all")
        pair = replace(
            pair,
            rig=stereo.Rig(read_camera(args.camera, rectified=True), args.baseline, args.offset or 0),
            caveat=None,
        )
    if args.calibration:
        camera, baseline, offset, max_disparity = read_calibration(args.calibration)
        pair = replace(
            pair, rig=stereo.Rig(camera, baseline, offset), max_disparity=max_disparity, caveat=None
        )
    if args.max_disparity is not None:
        pair = replace(pair, max_disparity=args.max_disparity)
    if args.truth:
        truth = stereo.read_disparity(args.truth, args.truth_scale)
        pair = replace(pair, truth=checked_disparity(str(args.truth), truth, pair.left.shape[:2]))
    return pair


def _disparity(pair: stereo.StereoPair, args: argparse.Namespace) -> Floats:
    if args.disparity:
        return stereo.read_disparity(args.disparity, args.disparity_scale)
    return stereo.match(pair.left, pair.right, args.matcher, max_disparity=pair.max_disparity)


def _describe(frame: Frame, disparity: Floats, pair: stereo.StereoPair) -> str:
    assert frame.depth is not None
    low, high = np.nanpercentile(disparity, (1, 99))
    lines = [f"disparity: mostly {low:.1f} to {high:.1f} px, {np.isfinite(disparity).mean():.1%} valid"]
    if pair.truth is not None:
        bad = stereo.bad_pixels(disparity, pair.truth)
        lines += [f"bad pixels: {bad.rate:.1%} ({bad.wrong:.1%} off by over 1 px, {bad.missing:.1%} missing)"]
    if pair.rig is None:
        lines += [
            "depth: relative, NOT in metres, with a median of 1; for metres give --camera and --baseline"
        ]
    else:
        near, far = np.nanpercentile(frame.depth, (1, 99))
        lines += [f"depth: mostly {near:.2f} to {far:.2f} m"]
    if pair.caveat:
        lines += [f"note: {pair.caveat}"]
    return "\n".join(lines)
