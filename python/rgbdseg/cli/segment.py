"""Segment a colour image with its depth map, and write labels.png, objects.png and overlay.png.

example:
  rgbdseg segment color.png depth.png --camera camera.json -o out
"""

import argparse
import time
from pathlib import Path

from rgbdseg.cli import options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.report import describe_frame, describe_result
from rgbdseg.io.atomic import refuse_to_overwrite
from rgbdseg.io.frames import read_frame
from rgbdseg.io.images import read_mask
from rgbdseg.pipeline import segment
from rgbdseg.segmentation import RESULT_FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("color", type=Path, metavar="COLOR", help="the colour image")
    parser.add_argument(
        "depth", type=Path, metavar="DEPTH", nargs="?", help="the depth map, registered to it"
    )
    add_input_options(parser)
    parser.add_argument(
        "--depth-range", type=float, nargs=2, metavar=("NEAR", "FAR"), help="leave out other depths (metres)"
    )
    parser.add_argument("--mask", type=Path, metavar="FILE", help="an image that is black where to leave out")
    options.add_output(parser)
    options.add_method(parser)


def run(args: argparse.Namespace) -> None:
    method = options.chosen_method(args)
    refuse_to_overwrite(
        [args.color, args.depth, args.camera, args.calibration, args.mask],
        [args.output / n for n in RESULT_FILES],
    )
    frame = read_frame(args.color, args.depth, **input_options(args))
    mask = read_mask(args.mask) if args.mask else None
    print(describe_frame(frame))
    start = time.perf_counter()
    result = segment(
        frame, method=method, mask=mask, depth_range=args.depth_range, seed=args.seed, threads=args.threads
    )
    print(describe_result(result, time.perf_counter() - start))
    result.save(args.output)
    print(f"wrote: {args.output}")
