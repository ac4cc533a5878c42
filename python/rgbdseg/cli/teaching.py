"""What `train` does with checked results, and what it says about them."""

import argparse
import shlex

from rgbdseg.cli import scoring
from rgbdseg.cli.folder_options import folder_options
from rgbdseg.cli.inputs import input_options
from rgbdseg.cli.report import printable
from rgbdseg.learning import Teaching, checked_results, teach
from rgbdseg.learning.teaching.run import NOISE, TEACHING_SCENES
from rgbdseg.methods.model_files import is_model
from rgbdseg.metrics.summary import mean_scores

MODEL_FILE = "model.npz"


def teach_from_results(args: argparse.Namespace) -> None:
    if args.real_share is not None:
        raise ValueError("--real-share is for labelled sets: leave it out for results")
    reading = input_options(args) | folder_options(args)
    results = [one for folder in args.folders for one in checked_results(folder, args.frames, **reading)]
    output = args.output or args.folders[0] / MODEL_FILE
    scoring.check_beside_frames(args, [one.source for one in results if one.source], [output], is_model)
    print(f"checked frames: {len({one.folder.resolve() for one in results})}", flush=True)
    teaching = teach(
        results,
        method=args.method,
        start=args.start or "shipped",
        scenes=TEACHING_SCENES if args.scenes is None else args.scenes,
        seed=args.seed,
        progress=True,
    )
    print(_table(teaching), flush=True)
    if teaching.model is None:
        raise ValueError(
            "teaching did not beat the starting model, so no model was written: "
            "correct more of the frames that it gets wrong"
        )
    if teaching.gain < NOISE:
        print("no clear gain: on frames that were left out, the starting model does about as well")
    teaching.model.save(output, overwrite=args.overwrite)
    print(printable(f"wrote: {output}, taught with every checked frame"))
    words = shlex.join(["--method", teaching.method, "--model", str(output)])
    print(printable(f"to use it, run `rgbdseg segment` again with {words}"))


def _table(teaching: Teaching) -> str:
    rows = [
        *zip(map(printable, teaching.names), teaching.before, teaching.after, strict=True),
        ("mean", mean_scores(teaching.before), mean_scores(teaching.after)),
    ]
    width = max(len(name) for name, _, _ in rows)
    lines = [
        f"scores for {teaching.method}, each after teaching with that frame left out:",
        " " * width + "".join(f"{scoring.HEADINGS[score]:>16}" for score in teaching.before[0]),
        " " * width + "   before  after" * len(teaching.before[0]),
    ]
    for name, before, after in rows:
        pairs = (f"{scoring.percent(before[key]):>9}{scoring.percent(after[key]):>7}" for key in before)
        lines.append(name.ljust(width) + "".join(pairs))
    return "\n".join(lines)
