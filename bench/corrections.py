"""How well `split` and `add` mend mistakes that are made on purpose in a set's true labels, and their cost.

For `split`, two true neighbours are merged. For `add`, one true object joins the background, which is one
segment. Clicks fall at random in the inner half of each object. The score is the intersection over union.
"""

import argparse
import time
from collections.abc import Iterator

import cv2
import numpy as np

import rgbdseg
from common import chosen_frames, limit_threads, make_parser

LEAST_AREA, LEAST_CONTACT = 100, 8  # pixels


def click(mask: np.ndarray, random: np.random.Generator) -> tuple[int, int]:
    inwards = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    row, column = random.choice(np.argwhere(inwards >= inwards.max() / 2))
    return int(column), int(row)


def neighbours(truth: np.ndarray) -> Iterator[tuple[int, int]]:
    ends = [(truth[2:], truth[:-2]), (truth[:, 2:], truth[:, :-2])]
    pairs = np.concatenate([np.stack([a[a != b], b[a != b]], axis=1) for a, b in ends])
    areas = np.bincount(truth.ravel())
    for pair, contact in zip(*np.unique(np.sort(pairs), axis=0, return_counts=True), strict=True):
        if pair[0] > 0 and contact >= 2 * LEAST_CONTACT and areas[pair].min() >= LEAST_AREA:
            yield tuple(pair.tolist())


def as_result(frame: rgbdseg.Frame, objects: np.ndarray, of_leaves: bool) -> rgbdseg.Segmentation:
    background = int(objects.max()) + 1
    is_object = np.isin(np.arange(background + 1), objects[objects > 0])
    labels = np.where(objects > 0, objects, background).astype(np.int32)
    return rgbdseg.Segmentation(
        frame, labels, is_object, np.ones(background + 1, np.float32), None, of_leaves
    )


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    return (one & other).sum() / (one | other).sum()


def nearer(clicks: list[tuple[int, int]], shape: tuple[int, int]) -> np.ndarray:
    """The plain rival of `split`: each pixel goes with the nearer click."""
    rows, columns = np.indices(shape)
    return np.argmin([np.hypot(columns - x, rows - y) for x, y in clicks], axis=0)


def trials(args: argparse.Namespace) -> Iterator[tuple[str, float, float]]:
    """The kind of each trial, its score and its CPU time."""
    random = np.random.default_rng(0)
    for files in chosen_frames(args, labelled=True):
        frame, (truth, void) = files.read(), files.read_truth()
        for pair in neighbours(truth):
            merged, clicks = (
                as_result(frame, truth, args.leaves).merge(pair),
                [click(truth == id, random) for id in pair],
            )
            start = time.process_time()
            labels = merged.split(*clicks).labels
            seconds = time.process_time() - start
            plain = np.where(np.isin(truth, pair), nearer(clicks, truth.shape) + 1, 0)
            for kind, parts, cost in (("split", labels, seconds), ("nearer click", plain, 0)):
                scores = [overlap(parts == parts[y, x], truth == truth[y, x]) for x, y in clicks]
                yield kind, float(np.mean(scores)), cost
        for id in np.flatnonzero(np.bincount(truth.ravel())[1:] >= LEAST_AREA) + 1:
            missed, (x, y) = (
                as_result(frame, np.where(truth == id, 0, truth), args.leaves),
                click(truth == id, random),
            )
            start = time.process_time()
            labels = missed.add((x, y)).labels
            seconds = time.process_time() - start
            yield "add", overlap((labels == labels[y, x]) & ~void, truth == id), seconds


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--leaves", action="store_true", help="the objects are leaves")
    args = parser.parse_args()
    limit_threads(1)
    done = list(trials(args))
    for kind in ("split", "nearer click", "add"):
        if rows := [row for name, *row in done if name == kind]:
            scores, seconds = np.array(rows).T
            print(
                f"{kind}: {scores.size} trials, mean IoU {scores.mean():.1%}, "
                f"{np.mean(scores > 0.8):.0%} over 80%, median {1000 * np.median(seconds):.0f} ms"
            )


if __name__ == "__main__":
    main()
