"""Score a method on several sets, in percent: one row for each set, then the mean of the rows.

To estimate how it does on new scenes, give it sets that its model was not trained on.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu

import rgbdseg
from rgbdseg import metrics
from rgbdseg.io.folders import FrameFiles, labelled_frames
from rgbdseg.methods import build_method
from rgbdseg.methods.base import Method

COLUMNS = ("on objects F", "their boundary", "whole frame F", "best Dice")
LEVEL_DEGREES = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--method", choices=("objects", "leaves"), default="objects")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--color", choices=("own", "grey", "black"), default="own")
    args = parser.parse_args()
    method = build_method(args.method, {"model": args.model})
    print(f"{'':24}" + "".join(f"{column:>16}" for column in COLUMNS))
    rows, judged, tilts = [], [], []
    for folder in args.sets:
        planes = folder / "supports.json"
        supports = json.loads(planes.read_text()) if planes.exists() else {}
        scores = []
        for files in labelled_frames(folder):
            result, (truth, void) = segment(files, method, args.color), files.read_truth()
            scores.append(score(result, truth, void))
            judged += verdicts(result, truth, void)
            if plane := supports.get(files.name):
                tilts.append(np.dot(plane[:3], result.support[:3]) if result.support else 0)
        rows.append(np.mean(scores, axis=0))
        show(f"{folder.name} ({len(scores)})", rows[-1])
    show("mean", np.mean(rows, axis=0))
    true, false = ([value for value, right in judged if right == wanted] for wanted in (True, False))
    if true and false:
        share = mannwhitneyu(true, false).statistic / (len(true) * len(false))
        print(f"confidence puts {len(true)} true objects above {len(false)} false in {share:.0%} of pairs")
    if tilts:
        level = sum(cosine > np.cos(np.radians(LEVEL_DEGREES)) for cosine in tilts)
        print(f"the support is within {LEVEL_DEGREES} degrees in {level} of {len(tilts)} frames")


def segment(files: FrameFiles, method: Method, color: str) -> rgbdseg.Segmentation:
    frame = files.read()
    grey = np.rint(frame.color @ (0.299, 0.587, 0.114)).astype(np.uint8)
    picture = {"own": frame.color, "grey": grey, "black": 0 * grey}[color]
    return rgbdseg.segment(picture, frame.depth, frame.camera, method=method)


def score(result: rgbdseg.Segmentation, truth: np.ndarray, void: np.ndarray) -> list[float]:
    """The first two keep the segments that lie mostly on labelled objects, so they score grouping alone."""
    labels, count = result.labels, result.is_object.size
    inside, size = (
        np.bincount(labels[chosen & ~void], minlength=count) for chosen in (truth > 0, labels > 0)
    )
    kept = labels * (2 * inside > size)[labels]
    return [
        metrics.overlap(kept, truth, void=void).f,
        metrics.boundary(kept, truth, void=void).f,
        metrics.overlap(result.objects, truth, void=void).f,
        metrics.symmetric_best_dice(result.objects, truth, void=void),
    ]


def verdicts(result: rgbdseg.Segmentation, truth: np.ndarray, void: np.ndarray) -> list[tuple[float, bool]]:
    """Each found object's confidence, and whether its intersection over union with a true one tops half."""
    found, areas = [], np.bincount(truth[~void])
    for number in np.flatnonzero(result.is_object):
        own = result.labels == number
        if void[own].mean() < 0.5:
            shared = np.bincount(truth[own & ~void], minlength=areas.size)
            union = areas + shared.sum() - shared
            found.append((float(result.confidence[number]), bool((2 * shared > union)[1:].any())))
    return found


def show(name: str, values: np.ndarray) -> None:
    print(f"{name:24}" + "".join(f"{100 * value:16.1f}" for value in values), flush=True)


if __name__ == "__main__":
    main()
