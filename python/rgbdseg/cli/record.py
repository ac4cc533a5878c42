"""Save frames as a folder of color/, depth/, camera.json and timestamps.csv. Ctrl-C stops it.

examples:
  rgbdseg record kinect -o desk --seconds 10
  rgbdseg record walk.bag -o walk
"""

import argparse
import math
import os
import sys
from contextlib import ExitStack, suppress
from itertools import islice

from tqdm import tqdm

from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.cli import options
from rgbdseg.cli.report import describe_frame
from rgbdseg.cli.sources import add_source, chosen_source
from rgbdseg.cli.streaming import stopped_by_kill
from rgbdseg.sensors import Source
from rgbdseg.sensors.recording import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    options.add_output(parser, "a new or empty folder")
    parser.add_argument("--frames", type=int, metavar="N", help="stop after this many frames")
    parser.add_argument("--seconds", type=float, metavar="S", help="stop after this long, by the timestamps")


def run(args: argparse.Namespace) -> None:
    frames = None if args.frames is None else check_integer("--frames", args.frames, 1)
    seconds = math.inf if args.seconds is None else check_number("--seconds", args.seconds, positive=True)
    with ExitStack() as stack:
        stack.enter_context(stopped_by_kill())
        source = stack.enter_context(chosen_source(args))
        # An earlier recording stays until the new one has ended well.
        replaces = args.overwrite and args.output.is_dir() and any(args.output.iterdir())
        recording = Recording(args.output / f"new-recording-{os.getpid()}" if replaces else args.output)
        stack.callback(_report, recording, source)
        with recording, suppress(KeyboardInterrupt):
            _copy(source, recording, frames, seconds)
        if replaces and recording.saved:
            recording.move_to(args.output)
    if not recording.saved:
        raise KeyboardInterrupt


def _copy(source: Source, recording: Recording, frames: int | None, seconds: float) -> None:
    start = None
    with tqdm(total=frames, unit=" frames", disable=None, leave=False) as progress:
        for frame in islice(source, frames):
            now = frame.timestamp or 0
            if start is None:
                start = now
                progress.write(describe_frame(frame))
            if now - start >= seconds:
                break
            recording.add(frame)
            progress.set_postfix_str(f"{source.dropped} dropped", refresh=False)
            progress.update()


def _report(recording: Recording, source: Source) -> None:
    if recording.saved:
        print(f"wrote: {recording.saved} frames to {recording.folder}")
    if source.dropped:
        cause = "the camera, USB or the disk fell behind" if source.live else "the source lacks them"
        warning = f"{source.dropped} frames were dropped, since {cause}; timestamps.csv shows the gaps"
        print(f"rgbdseg: warning: {warning}", file=sys.stderr)
