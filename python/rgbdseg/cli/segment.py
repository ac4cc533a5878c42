"""Segment a colour image with its depth map, and write labels.png, overlay.png, picks.csv and more.

A folder of frames gives one folder of results for each, and one segments.csv for all. Run it again to go
on after a stop: results that are still current are kept, and so are those that you edited. A bad frame is
listed, the others are still segmented, and the exit status is 1.

examples:
  rgbdseg segment color.png depth.png --camera camera.json -o out
  rgbdseg segment cloud.pcd -o out
  rgbdseg segment my_frames -o out
  rgbdseg segment my_video --track --export coco -o out
  rgbdseg segment my_days --method leaves --grid 4x6 --names pots.csv --mm-per-pixel 0.2 -o out
  rgbdseg segment run.mcap --track -o out
"""

import argparse
import os
import sys
import time
from pathlib import Path

from rgbdseg._base.atomic import check_writable
from rgbdseg.cli import options
from rgbdseg.cli.folder_options import add_folder_options, folder_options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.report import describe_frame, describe_result
from rgbdseg.cli.ros_options import add_ros_options, ros_options
from rgbdseg.geometry.pots import PotGrid, as_grid
from rgbdseg.geometry.workspace import as_workspace
from rgbdseg.io.frames import read_frame
from rgbdseg.io.images import orientation_of, read_mask
from rgbdseg.io.ros.storage import is_bag
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import segment
from rgbdseg.results.inventory import INDEX_FILE
from rgbdseg.results.picks import checked_cup
from rgbdseg.results.saving import check_result_folder, result_names, write_result
from rgbdseg.results.storing import EXPORTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "color", type=Path, metavar="COLOR", help="the colour image, an organised PCD, a folder or a ROS bag"
    )
    parser.add_argument(
        "depth", type=Path, metavar="DEPTH", nargs="?", help="the depth map, registered to it"
    )
    add_input_options(parser)
    parser.add_argument(
        "--mm-per-pixel", type=float, metavar="MM", help="the scale of photographs, to measure them in metres"
    )
    add_folder_options(parser)
    add_ros_options(parser)
    parser.add_argument(
        "--depth-range", type=float, nargs=2, metavar=("NEAR", "FAR"), help="leave out other depths (metres)"
    )
    parser.add_argument("--mask", type=Path, metavar="FILE", help="an image that is black where to leave out")
    options.add_workspace(parser)
    options.add_cup(parser)
    options.add_output(parser)
    parser.add_argument(
        "--export", nargs="+", action="extend", default=[], choices=EXPORTS, help="add coco.json or cloud.ply"
    )
    options.add_method(parser)
    group = parser.add_argument_group("for plants")
    group.add_argument("--grid", metavar="ROWSxCOLUMNS", help="the tray's pots, such as 4x6; implies --track")
    group.add_argument(
        "--grid-box", type=float, nargs=4, metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="the tray's edges in the first picture, in pixels (default: where the plants show them)",
    )  # fmt: skip
    group.add_argument(
        "--names", type=Path, metavar="FILE", help="a CSV of names or treatments, for the tables"
    )
    group = parser.add_argument_group("for a folder")
    group.add_argument("--track", action="store_true", help="keep each object's id from frame to frame")
    group.add_argument("--keep-frames", action="store_true", help="also write each frame, as frame.npz")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def run(args: argparse.Namespace) -> int:
    method = options.chosen_method(args)
    checked_cup(args.cup_diameter)
    if args.depth_format == "kinect-raw" and args.calibration is None:
        print("note: raw Kinect depth lies some pixels off the colour image; --calibration registers it")
    return (_segment_folder if args.color.is_dir() or is_bag(args.color) else _segment_frame)(args, method)


def _chosen_grid(args: argparse.Namespace, method: Method) -> PotGrid | None:
    if args.grid is None and args.grid_box:
        raise ValueError("--grid-box says where a grid lies: give its rows and columns too, as in --grid 4x6")
    grid = as_grid(args.grid, of_leaves=method.finds_leaves)
    return grid and PotGrid(grid.rows, grid.columns, args.grid_box, orientation_of(args.color))


def _segment_frame(args: argparse.Namespace, method: Method) -> int:
    if args.color.exists() and (args.track or args.scheduler):
        raise ValueError(f"--track and --scheduler need a folder of frames, but {args.color} is a file")
    if args.color.exists() and args.names:
        raise ValueError(f"--names is for the tables of a folder: put {args.color} in one, and give that")
    grid = _chosen_grid(args, method)
    inputs = [args.color, args.depth, args.camera, args.calibration, args.mask, args.workspace]
    inputs += options.method_files(args, method)
    names = result_names(of_leaves=method.finds_leaves, export=args.export, keep_frame=True)
    check_result_folder(args.output, dict.fromkeys(names), inputs=inputs, overwrite=args.overwrite)
    check_writable(args.output / INDEX_FILE)
    frame = read_frame(args.color, args.depth, **input_options(args), mm_per_pixel=args.mm_per_pixel)
    mask = read_mask(args.mask) if args.mask else None
    workspace = as_workspace(args.workspace)
    print(describe_frame(frame))
    start = time.perf_counter()
    result = segment(
        frame, method=method, mask=mask, depth_range=args.depth_range, workspace=workspace,
        seed=args.seed, threads=args.threads,
    )  # fmt: skip
    if grid:
        from rgbdseg.tracking import Tracker

        result = Tracker(method, grid=grid).follow(result)
    print(describe_result(result, time.perf_counter() - start))
    files = result.to_files(
        keep_frame=True, threads=args.threads, export=args.export, cup_diameter=args.cup_diameter,
        image_name=args.color.name,
    )  # fmt: skip
    write_result(args.output, files, overwrite=args.overwrite)
    print(f"wrote: {args.output}")
    return 0


def _segment_folder(args: argparse.Namespace, method: Method) -> int:
    from rgbdseg.batch import pools, segment_folder
    from rgbdseg.cli.summary import summarise
    from rgbdseg.io.folders import list_frames

    if args.depth:
        raise ValueError(f"{args.color} holds many frames: give either one folder or bag, or two images")
    reading = input_options(args) | folder_options(args) | ros_options(args)
    reading["mm_per_pixel"] = args.mm_per_pixel
    grid = _chosen_grid(args, method)
    print(summarise(list_frames(args.color, **reading), with_series=method.finds_leaves), flush=True)
    try:
        report = segment_folder(
            args.color, args.output, method=method, mask=args.mask, depth_range=args.depth_range,
            workspace=args.workspace, cup_diameter=args.cup_diameter,
            seed=args.seed, track=args.track, grid=grid, names=args.names,
            keep_frames=args.keep_frames, export=args.export,
            workers=args.threads, scheduler=args.scheduler, overwrite=args.overwrite, **reading,
        )  # fmt: skip
    except KeyboardInterrupt:
        if pools.threads_at_work():  # Python would wait for them, though they can write nothing more
            print("rgbdseg: interrupted", file=sys.stderr, flush=True)
            os._exit(130)
        raise
    failed = len(report.failures)
    print(f"frames: {report.written} written, {report.reused} already done, {failed} failed")
    for name, edit in report.edited.items():
        print(f"kept: {name}: edited ({edit}); the tables show it as edited, and --overwrite redoes it")
    if report.stale:
        print(f"kept: the earlier results of {len(report.stale)} failed frames, which are not current")
    done = report.written + report.reused + len(report.edited)
    if done:
        print(f"wrote: {args.output}")
    for name, reason in report.failures.items():
        print(f"failed: {name}: {reason}", file=sys.stderr)
    if failed:
        print(f"rgbdseg: error: {failed} of {done + failed} frames could not be segmented", file=sys.stderr)
    return int(failed > 0)
