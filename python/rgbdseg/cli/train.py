"""Train a model on the results that you checked, or on labelled frames.

From results, it learns for a few minutes, and is scored on frames that it left out.
A labelled set is a folder of color/, depth/, labels/ and camera.json, and is mixed with rendered scenes.
Without a folder, only rendered scenes are used.

examples:
  rgbdseg train out
  rgbdseg segment frames -o out --model out/model.npz

  rgbdseg train my_frames -o mine.npz
  rgbdseg segment color.png depth.png --model mine.npz
"""

import argparse
from pathlib import Path

from rgbdseg.cli import options, scoring, teaching
from rgbdseg.cli.folder_options import add_folder_options, folder_options
from rgbdseg.cli.inputs import add_input_options, input_options
from rgbdseg.cli.summary import summarise
from rgbdseg.io.folders import labelled_frames
from rgbdseg.learning import training
from rgbdseg.learning.teaching.finding import result_folders
from rgbdseg.learning.teaching.run import TEACHING_SCENES
from rgbdseg.methods.model_files import KINDS, is_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", type=Path, metavar="FOLDER", nargs="*", help="a batch, a result, or a labelled set"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="MODEL",
        help=f"the file to write (default for results: {teaching.MODEL_FILE} in the first folder)",
    )
    options.add_overwrite(parser)
    parser.add_argument("--method", choices=KINDS, help="default: that of the results, or else objects")
    parser.add_argument(
        "--start",
        metavar="MODEL",
        help='"shipped", "scratch" or a file to go on from (default: shipped if there are folders)',
    )
    parser.add_argument(
        "--scenes",
        type=int,
        metavar="N",
        help="the size of the run; time grows with it "
        f"(default: {TEACHING_SCENES} for results, or else {training.DEFAULT_SCENES})",
    )
    parser.add_argument(
        "--real-share",
        type=float,
        metavar="S",
        help="the share drawn from labelled sets, up to 0.9 (default: 0.3 for objects, 0.75 for leaves)",
    )
    parser.add_argument(
        "--frames", type=Path, metavar="DIR", help="a batch's input, if it has moved or 0.1.0 made the batch"
    )
    add_input_options(parser)
    add_folder_options(parser, labelled=True)
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def run(args: argparse.Namespace) -> None:
    kinds = {_holds_results(folder): folder for folder in args.folders}
    if len(kinds) > 1:
        raise ValueError(f"{kinds[True]} holds results, but {kinds[False]} does not: give one kind of folder")
    if True in kinds:
        teaching.teach_from_results(args)
    else:
        _train_on_sets(args)


def _holds_results(folder: Path) -> bool:
    """A labelled set may be the output folder of its own batch."""
    return bool(result_folders(folder)) and not (folder / "labels").is_dir()


def _train_on_sets(args: argparse.Namespace) -> None:
    if args.frames is not None:
        raise ValueError("--frames goes with the output folder of a batch: give that folder too")
    sets = [labelled_frames(folder, **input_options(args), **folder_options(args)) for folder in args.folders]
    if args.output is None:
        raise ValueError("name the model's file with -o, or give the output folder of `rgbdseg segment`")
    frames = [files for listing in sets for files in listing]
    scoring.check_beside_frames(args, frames, [args.output], is_model)
    for listing in sets:
        print(summarise(listing, with_labels=True), flush=True)
    model = training.train(
        frames,
        method=args.method or "objects",
        start=args.start,
        scenes=training.DEFAULT_SCENES if args.scenes is None else args.scenes,
        real_share=args.real_share,
        seed=args.seed,
        progress=True,
    )
    model.save(args.output, overwrite=args.overwrite)
    print(f"wrote: {args.output}, trained on rendered scenes and {len(frames)} labelled frames")
