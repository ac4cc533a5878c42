"""What `evaluate` and `tune` share: the labelled set, the table of scores and the list of bad frames."""

from __future__ import annotations

import argparse
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from rgbdseg._base.atomic import check_writable
from rgbdseg._base.overwriting import IsOurs, check_outputs
from rgbdseg.cli import options
from rgbdseg.cli.folder_options import add_folder_options, folder_options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.report import printable
from rgbdseg.io.folders import FrameFiles, Listing, labelled_frames
from rgbdseg.methods.base import Method
from rgbdseg.metrics.summary import DEFAULT_SCORE, SCORES

HEADINGS = {
    "overlap_f": "overlap F",
    "boundary_f": "boundary F",
    "found_75": "found",
    "symmetric_best_dice": "best Dice",
    "grouping_f": "grouping F",
    "consensus": "consensus",
    "hamming": "Hamming",
}


def add_set(parser: argparse.ArgumentParser, use_of_score: str) -> None:
    parser.add_argument("folder", type=Path, metavar="SET", help="a folder of labelled frames")
    add_input_options(parser)
    add_folder_options(parser, labelled=True)
    parser.add_argument(
        "--score",
        choices=SCORES,
        default=DEFAULT_SCORE,
        metavar="NAME",
        help=f"the score {use_of_score}: %(choices)s (default: %(default)s)",
    )


def open_set(args: argparse.Namespace, method: Method, outputs: Sequence[Path], is_ours: IsOurs) -> Listing:
    """The set's frames, once it is clear that `outputs` can be written and would lose nothing."""
    frames = labelled_frames(args.folder, **input_options(args), **folder_options(args))
    check_beside_frames(args, frames, outputs, is_ours, options.method_files(args, method))
    return frames


def check_beside_frames(
    args: argparse.Namespace,
    frames: Sequence[FrameFiles],
    outputs: Sequence[Path],
    is_ours: IsOurs,
    inputs: Sequence[Path | None] = (),
) -> None:
    """The check of `outputs` for a command that reads labelled frames, and other `inputs`."""
    sources = {path for files in frames for path in files.sources}
    check_outputs(
        outputs, is_ours, inputs=[*sources, args.camera, args.calibration, *inputs], overwrite=args.overwrite
    )
    images = [path for files in frames for path in (files.color, files.depth, files.labels) if path]
    image_folders = {folder.resolve() for folder in {path.parent for path in images}}
    for path in outputs:
        if path.suffix == ".png" and path.parent.resolve() in image_folders:  # it would pass for a frame
            raise ValueError(f"{path.parent} holds the set's images: choose another output")
        check_writable(path)


def table(rows: Sequence[tuple[str, Mapping[str, float]]], score: str) -> str:
    """The main scores and `score`, in percent."""
    headings = {score: score, **HEADINGS}
    width = max(len(printable(name)) for name, _ in rows)
    lines = [" " * width + "".join(f"  {heading}" for heading in headings.values())]
    for name, scores in rows:
        cells = (percent(scores[key]).rjust(len(heading) + 2) for key, heading in headings.items())
        lines.append(printable(name).ljust(width) + "".join(cells))
    return "\n".join(lines)


def percent(value: float) -> str:
    return "-" if math.isnan(value) else f"{100 * value:.1f}"
