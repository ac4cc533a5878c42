"""What the commands that work on a stream of frames share."""

import argparse
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rgbdseg.cli import options
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.workspace import as_workspace
from rgbdseg.pipeline import prepare, segment
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking import Tracker

Process = Callable[[Frame], Segmentation]


def add_processing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depth-range", type=float, nargs=2, metavar=("NEAR", "FAR"), help="leave out other depths (metres)"
    )
    options.add_workspace(parser)
    options.add_cup(parser)
    options.add_method(parser)


def chosen_process(args: argparse.Namespace, *, track: bool) -> Process:
    method, workspace = options.chosen_method(args), as_workspace(args.workspace)
    given = {name: vars(args)[name] for name in ("depth_range", "seed", "threads")}
    prepare(Frame([[0]]), **given)  # fail now, not on every frame
    if track:
        return Tracker(method, workspace=workspace, **given).update
    return partial(segment, method=method, workspace=workspace, **given)


@contextmanager
def stopped_by_kill() -> Iterator[None]:
    """`kill` and `timeout` act as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
