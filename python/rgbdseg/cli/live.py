"""Show the overlay and the frame rate in a window. Frames are dropped rather than shown late.

q, Esc, Ctrl-C or the window's button closes it.

examples:
  rgbdseg live kinect
  rgbdseg live desk --speed 0.5 --hold
"""

import argparse
import time
from collections import deque
from contextlib import suppress

from rgbdseg.cli.report import describe_frame
from rgbdseg.cli.sources import add_source, chosen_source
from rgbdseg.cli.streaming import Process, add_processing, chosen_process
from rgbdseg.cli.window import Window
from rgbdseg.results.picks import checked_cup
from rgbdseg.sensors.latest import Latest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "--speed",
        type=float,
        default=1.0,
        metavar="X",
        help="play files this many times as fast (default: 1)",
    )
    parser.add_argument("--hold", action="store_true", help="keep the window open after the last frame")
    add_processing(parser)


def run(args: argparse.Namespace) -> None:
    process, cup_diameter = chosen_process(args, track=True), checked_cup(args.cup_diameter)
    with chosen_source(args) as source:
        frames = Latest(source, args.speed)
        with Window("rgbdseg") as window, frames, suppress(KeyboardInterrupt):
            _show(frames, process, window, cup_diameter, hold=args.hold)
    print(f"shown: {frames.taken} frames, {frames.dropped} dropped")


def _show(frames: Latest, process: Process, window: Window, cup_diameter: float, *, hold: bool) -> None:
    times: deque[float] = deque(maxlen=15)
    while window.is_open():
        try:
            frame = frames.get(timeout=0.03)
        except StopIteration:
            while hold and window.is_open(30):
                pass
            return
        if frame is None:
            continue
        if not times:
            print(describe_frame(frame), flush=True)
        result = process(frame)
        times.append(time.perf_counter())
        rate = f"{(len(times) - 1) / (times[-1] - times[0]):.1f}" if len(times) > 1 else "-"
        window.show(
            result.overlay(cup_diameter),
            f"{rate} fps   {result.is_object.sum()} objects   {frames.dropped} dropped",
        )
