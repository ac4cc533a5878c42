"""Score a method on labelled frames: print a table, and write scores.json and worst.png.

In labels, 0 is background, and 255 is unscored in 8-bit files; --background names other background ids.
A bad frame is listed, the others are still scored, and the exit status is 1.

example:
  rgbdseg evaluate my_frames --method leaves -o out
"""

import argparse
from pathlib import Path

from rgbdseg._base.atomic import write_files
from rgbdseg._base.overwriting import check_outputs
from rgbdseg._base.seals import is_sealed_image, read_unedited, seal_document, seal_image, seal_of
from rgbdseg.cli import options, scoring
from rgbdseg.cli.report import printable, report_failures
from rgbdseg.cli.summary import summarise
from rgbdseg.evaluation.scoring import evaluate, segmenter
from rgbdseg.evaluation.sheet import draw_sheet
from rgbdseg.io.images import encode_color
from rgbdseg.methods.settings_files import describe_method, name_of

FORMAT_VERSION = 1
_REPORT, _SHEET = "scores.json", "worst.png"
_MOST_ROWS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scoring.add_set(parser, "that ranks the frames")
    options.add_workspace(parser)
    options.add_output(parser)
    options.add_method(parser)


def run(args: argparse.Namespace) -> int:
    method = options.chosen_method(args)
    outputs = [args.output / _REPORT, args.output / _SHEET]
    frames = scoring.open_set(args, method, outputs, _is_ours)
    segment = segmenter(method, workspace=args.workspace, seed=args.seed, threads=args.threads)
    result = evaluate(frames, segment, progress=True)
    if not result.scores:
        return report_failures(result.failures, len(frames), "scored")

    ranked = result.worst_first(args.score)
    rows = [(name, result.scores[name]) for name in ranked]
    print(
        f"method {name_of(method)}, in percent; the worst {min(len(rows), _MOST_ROWS)} of {len(rows)} frames"
    )
    print(scoring.table([*rows[:_MOST_ROWS], (f"mean of {len(rows)}", result.mean)], args.score))
    print(summarise(frames, with_labels=True))

    report = {
        **describe_method(method, args.output),
        "seed": args.seed,
        **({"workspace": str(args.workspace)} if args.workspace else {}),
        "ranked_by": args.score,
        "mean": result.mean,
        "frames": [{"name": name, "scores": scores} for name, scores in rows],
        "failures": result.failures,
    }
    by_name = {files.name: files for files in frames}
    entries = [
        (
            by_name[name],
            f"{rank}.  {args.score} {scoring.percent(scores[args.score])}   {printable(name)}",
        )
        for rank, (name, scores) in enumerate(rows, 1)
    ]
    sheet = encode_color(draw_sheet(entries, segment))
    check_outputs(outputs, _is_ours, overwrite=args.overwrite)
    write_files(args.output, {_SHEET: seal_image(sheet), _REPORT: seal_document(FORMAT_VERSION, report)})
    print(f"wrote: {args.output / _REPORT} and {args.output / _SHEET}")
    return report_failures(result.failures, len(frames), "scored")


def _is_ours(path: Path) -> bool:
    if path.name == _SHEET and is_sealed_image(path):
        return True
    report = path.with_name(_REPORT)
    fields = (report.is_file() and read_unedited(report)) or {}
    # 0.1.0 sealed neither file, so there the report vouches for the sheet.
    return "ranked_by" in fields and (path == report or seal_of(fields) is None)
