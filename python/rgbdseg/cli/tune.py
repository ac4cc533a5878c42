"""Find the settings that suit labelled frames, check them on frames left out, and write them to a file.

Settings given with --set or --granularity are held fixed. Those of --settings are only the start.

example:
  rgbdseg tune my_frames --method potts --score consensus -o mine.json
  rgbdseg segment color.png depth.png --settings mine.json
"""

import argparse
from pathlib import Path

from rgbdseg._base.seals import read_unedited
from rgbdseg.cli import options, scoring
from rgbdseg.cli.report import report_failures
from rgbdseg.cli.summary import summarise
from rgbdseg.evaluation import tuning
from rgbdseg.methods.settings_files import is_our_settings

_DEFAULT_OUTPUT = Path("settings.json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scoring.add_set(parser, "to improve")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=f"default: {_DEFAULT_OUTPUT}")
    options.add_overwrite(parser)
    parser.add_argument(
        "--trials", type=int, default=tuning.DEFAULT_TRIALS, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--hold-out",
        type=float,
        default=tuning.DEFAULT_HOLD_OUT,
        metavar="S",
        help="the share of frames left out to check the result, up to 0.9 (default: %(default)s)",
    )
    options.add_method(parser)


def run(args: argparse.Namespace) -> int:
    method = options.chosen_method(args)
    output = args.output or _DEFAULT_OUTPUT
    frames = scoring.open_set(args, method, [output], is_our_settings if args.output else _is_from_tuning)
    print(summarise(frames, with_labels=True), flush=True)
    result = tuning.tune(
        frames, method, fixed=options.given_settings(args), score=args.score, trials=args.trials,
        hold_out=args.hold_out, seed=args.seed, threads=args.threads, progress=True,
    )  # fmt: skip
    result.save(output, overwrite=args.overwrite)
    start = "starting settings" if args.settings else "defaults"
    rows = [
        (f"{len(part.frames)} {title}: {name}", scores)
        for title, part in (("tuned on", result.tuned_on), ("left out", result.held_out))
        if part
        for name, scores in ((start, part.start), ("best trial", part.best))
    ]
    print(scoring.table(rows, args.score))
    print("best trial:", ", ".join(f"{name}={getattr(result.best, name):g}" for name in result.varied))
    if result.best == result.start:
        print(f"No trial beat the {start}, so the file keeps them.")
    elif result.rejected:
        print(
            f"The best trial is worse than the {start} on the frames left out, so the file keeps the {start}."
        )
    elif result.held_out is None:
        print("No frames were left out, so the gain may not hold on others.")
    print(f"wrote: {output}; use it with --settings")
    return report_failures(result.failures, len(frames), "scored")


def _is_from_tuning(path: Path) -> bool:
    """Settings that were saved from Python are someone's choice, which tuning again would not bring back."""
    return "tuning" in (read_unedited(path) or {})
