"""Train a model on rendered scenes and on your labelled frames.

A set is a folder of color/, depth/, labels/ and camera.json. Without one, only rendered scenes are used.

example:
  rgbdseg train my_frames -o mine.npz
  rgbdseg segment color.png depth.png --model mine.npz
"""

import argparse
from pathlib import Path

from rgbdseg.cli import options, scoring
from rgbdseg.cli.folder_options import add_folder_options, folder_options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.summary import summarise
from rgbdseg.io.folders import labelled_frames
from rgbdseg.learning import training
from rgbdseg.methods.model_files import KINDS, is_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sets", type=Path, metavar="SET", nargs="*", help="a folder of labelled frames")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    options.add_overwrite(parser)
    parser.add_argument("--method", choices=KINDS, default="objects", help="default: objects")
    parser.add_argument(
        "--start",
        metavar="MODEL",
        help='"shipped", "scratch" or a file to go on from (default: shipped if there are sets)',
    )
    parser.add_argument(
        "--scenes",
        type=int,
        default=training.DEFAULT_SCENES,
        metavar="N",
        help="the size of the run; time grows with it (default: %(default)s)",
    )
    parser.add_argument(
        "--real-share",
        type=float,
        metavar="S",
        help="the share drawn from the sets, up to 0.9 (default: 0.3 for objects, 0.75 for leaves)",
    )
    add_input_options(parser)
    add_folder_options(parser, labelled=True)
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def run(args: argparse.Namespace) -> None:
    sets = [labelled_frames(folder, **input_options(args), **folder_options(args)) for folder in args.sets]
    frames = [files for listing in sets for files in listing]
    scoring.check_beside_frames(args, frames, [args.output], is_model)
    for listing in sets:
        print(summarise(listing, with_labels=True), flush=True)
    model = training.train(
        frames,
        method=args.method,
        start=args.start,
        scenes=args.scenes,
        real_share=args.real_share,
        seed=args.seed,
        progress=True,
    )
    model.save(args.output, overwrite=args.overwrite)
    print(f"wrote: {args.output}, trained on rendered scenes and {len(frames)} labelled frames")
