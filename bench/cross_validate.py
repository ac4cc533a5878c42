"""Estimate a model's accuracy on unseen scenes: train without one group of frames, and score on it."""

import argparse
from fnmatch import fnmatch
from pathlib import Path

import rgbdseg
from rgbdseg import metrics
from rgbdseg.io.folders import labelled_frames
from rgbdseg.learning import training


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("groups", nargs="+", help="patterns of frame names, one for each fold")
    parser.add_argument("--method", choices=training.RECIPES, default="objects")
    parser.add_argument("--scenes", type=int, default=training.DEFAULT_SCENES)
    args = parser.parse_args()
    frames = labelled_frames(args.set)
    everything = []
    for group in args.groups:
        seen = [files for files in frames if not fnmatch(files.name, group)]
        method = rgbdseg.Objects(model=training.train(seen, method=args.method, scenes=args.scenes))
        unseen = [files for files in frames if files not in seen]
        rows = list(rgbdseg.evaluate(unseen, method, strict=True).scores.values())
        report(group, rows)
        everything += rows
    report("all folds", everything)


def report(name: str, rows: list[dict[str, float]]) -> None:
    scores = ", ".join(f"{key} {100 * value:.1f}" for key, value in metrics.mean_scores(rows).items())
    print(f"{name} ({len(rows)} frames): {scores}", flush=True)


if __name__ == "__main__":
    main()
