"""The command line. A command is a module of this package with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import NoReturn

from rgbdseg._base.errors import one_line
from rgbdseg._base.versions import __version__

COMMANDS = {
    "demo": "segment a rendered scene; needs no files",
    "inspect": "say how a folder or a frame is read, and what looks wrong with it",
    "segment": "segment a colour image with its depth map, or a folder of frames",
    "review": "see and correct a result or a batch in the browser",
    "workspace": "describe a robot's cell, or learn it from views of it while empty",
    "evaluate": "score a method on labelled frames",
    "tune": "find the settings that suit labelled frames",
    "train": "train a model on checked results or on labelled frames",
    "calibrate": "calibrate a colour and a depth camera from views of a checkerboard",
    "record": "save frames from a camera",
    "live": "show the result for a camera or a folder in a window",
    "ros": "run as a ROS 2 node that publishes ids, a cloud and picks",
    "stereo": "make a frame from a rectified stereo pair",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def make_parser(chosen: str) -> argparse.ArgumentParser:
    """Only the `chosen` command gets its options, since the others' imports would slow the start."""

    parser = _Parser(
        prog="rgbdseg", description="Find the objects or leaves in a colour image and a depth map."
    )
    parser.add_argument("--version", action="version", version=f"rgbdseg {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name == chosen:
            module = import_module(f"rgbdseg.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser


@contextmanager
def _quick_imports() -> Iterator[None]:
    # NumPy's and OpenCV's idle BLAS threads would spin on the cores that we need; this is 2^18 cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    # What is imported lasts as long as the process, so the collector need not search it, now or at the exit.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    with _quick_imports() if argv is None else nullcontext():  # given words, we are in another's process
        args = make_parser(words[0]).parse_args(words)
    import cv2

    # OpenCV's warnings repeat our errors. Before 4.13, the function that silences them is on cv2 itself.
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
    try:
        return int(args.run(args) or 0)
    except KeyboardInterrupt:
        print("rgbdseg: interrupted", file=sys.stderr)
        return 130
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(f"rgbdseg: error: {one_line(error)}", file=sys.stderr)
        return 1
