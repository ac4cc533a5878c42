"""What the benchmark scripts share: the choice of frames, and the thread limit."""

import argparse
import os
import time
from fnmatch import fnmatchcase

import cv2

from rgbdseg.io.folders import FrameFiles, labelled_frames, list_frames


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("set", help="a folder of color/, depth/, labels/ and camera.json")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="use the frames with such names")
    parser.add_argument("--every", type=_positive, default=1, metavar="N", help="use every Nth of them")
    parser.add_argument("--threads", type=_positive, default=2)
    return parser


def chosen_frames(args: argparse.Namespace, *, labelled: bool) -> list[FrameFiles]:
    try:
        frames = (labelled_frames if labelled else list_frames)(args.set)
    except (OSError, ValueError) as error:
        raise SystemExit(str(error)) from None
    chosen = [files for files in frames if fnmatchcase(files.name, args.only)][:: args.every]
    if not chosen:
        raise SystemExit(f"no frame of {args.set} matches {args.only!r}")
    return chosen


def limit_threads(threads: int) -> None:
    """Call before Open3D, PCL or PyTorch is loaded."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    cv2.setNumThreads(threads)


def least_cpu_time(function, *args, **keywords):
    """The least of three calls' times, in seconds, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*args, **keywords)
        times.append(time.process_time() - start)
    return min(times), result


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)
