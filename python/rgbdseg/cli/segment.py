"""Segment a colour image with its depth map, and write labels.png, objects.png and overlay.png.

A folder of frames gives one folder of results for each. A bad frame is listed, the others are still
segmented, and the exit status is 1.

examples:
  rgbdseg segment color.png depth.png --camera camera.json -o out
  rgbdseg segment cloud.pcd -o out
  rgbdseg segment my_frames -o out
"""

import argparse
import sys
import time
from pathlib import Path

from rgbdseg.cli import one_line, options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.report import describe_frame, describe_result
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import refuse_to_overwrite
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import read_frame
from rgbdseg.io.images import read_mask
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import segment
from rgbdseg.segmentation import RESULT_FILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "color", type=Path, metavar="COLOR", help="the colour image, an organised PCD, or a folder of frames"
    )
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


def run(args: argparse.Namespace) -> int:
    method = options.chosen_method(args)
    if args.depth_format == "kinect-raw" and args.calibration is None:
        print("note: raw Kinect depth lies some pixels off the colour image; --calibration registers it")
    if args.color.is_dir():
        return _segment_folder(args, method)
    inputs = [args.color, args.depth, args.camera, args.calibration, args.mask]
    refuse_to_overwrite(inputs, [args.output / name for name in RESULT_FILES])
    _segment(read_frame(args.color, args.depth, **input_options(args)), args, method, args.output)
    return 0


def _segment_folder(args: argparse.Namespace, method: Method) -> int:
    if args.depth:
        raise ValueError(f"{args.color} is a folder: give either one folder of frames, or two images")
    frames = list_frames(args.color, **input_options(args))
    failed = 0
    for files in frames:
        output = args.output / files.name
        try:
            refuse_to_overwrite([*files.sources, args.mask], [output / name for name in RESULT_FILES])
            _segment(files.read(), args, method, output)
        except (ValueError, OSError) as error:
            failed += 1
            print(f"failed: {files.name}: {one_line(error)}", file=sys.stderr)
    if failed:
        print(f"rgbdseg: error: {failed} of {len(frames)} frames could not be segmented", file=sys.stderr)
    return int(failed > 0)


def _segment(frame: Frame, args: argparse.Namespace, method: Method, output: Path) -> None:
    mask = read_mask(args.mask) if args.mask else None
    print(describe_frame(frame))
    start = time.perf_counter()
    result = segment(
        frame, method=method, mask=mask, depth_range=args.depth_range, seed=args.seed, threads=args.threads
    )
    print(describe_result(result, time.perf_counter() - start))
    result.save(output)
    print(f"wrote: {output}")
