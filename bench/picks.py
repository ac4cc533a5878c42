"""How often the best three picks of a frame lie on a true object with room for the cup, and their cost.

A pick is right if its pixel is on a labelled object, and so is every scored pixel whose line of sight passes
through the cup. Picks on unscored pixels are counted apart. Without SETs, it renders scenes.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.folders import labelled_frames

Labelled = tuple[rgbdseg.Frame, np.ndarray, np.ndarray]  # with its truth, and its unscored pixels
RENDERERS = (synthetic.table, synthetic.varied_table, synthetic.sloping_bin, synthetic.packed_cartons)


def verdict(pick: dict, labelled: Labelled, cup_diameter: float) -> str:
    frame, truth, void = labelled
    at = pick["row_px"], pick["column_px"]
    if void[at] or not truth[at]:
        return "unscored" if void[at] else "background"
    point, normal = (np.array([pick[key.format(axis)] for axis in "xyz"]) for key in ("{}_m", "normal_{}"))
    reach = int(cup_diameter * frame.camera.fx / point[2]) + 1
    window = tuple(
        slice(max(i - reach, 0), min(i + reach + 1, side)) for i, side in zip(at, frame.shape, strict=True)
    )
    rows, columns = np.mgrid[window]
    rays = frame.camera.unproject(columns, rows, 1)
    hits = rays * (point @ normal / (rays @ normal))[..., None]
    under = (np.linalg.norm(hits - point, axis=-1) <= cup_diameter / 2) & ~void[window]
    return "right" if (truth[window][under] == truth[at]).all() else "no room"


def report(name: str, frames: Iterator[Labelled], cup_diameter: float) -> None:
    counts, shares = Counter(), []
    for labelled in frames:
        segmenting, result = timed(rgbdseg.segment, labelled[0], threads=1)
        picking, picks = timed(result.picks, cup_diameter)
        shares.append(picking / segmenting)
        counts.update(verdict(pick, labelled, cup_diameter) for pick in picks[:3])
    scored = counts.total() - counts["unscored"]
    print(
        f"{name}: {len(shares)} frames, {counts['right']} of {scored} right "
        f"({counts['right'] / max(scored, 1):.1%}); {counts['background']} on background, "
        f"{counts['no room']} without room, {counts['unscored']} unscored; "
        f"cost over segmenting: median {np.median(shares):.0%}, at most {max(shares):.0%}"
    )


def timed(function, *args, **keywords):
    """The least CPU time of three calls, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*args, **keywords)
        times.append(time.process_time() - start)
    return min(times), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help="folders of labelled frames")
    parser.add_argument("--cup-diameter", type=float, default=0.02)
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--scenes", type=int, default=25, help="of each kind")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    for folder in args.sets:
        frames = ((files.read(), *files.read_truth()) for files in labelled_frames(folder))
        report(folder, frames, args.cup_diameter)
    for render in () if args.sets else RENDERERS:
        scenes = (render(seed) for seed in range(args.first, args.first + args.scenes))
        frames = (
            (s.frame, s.truth, np.zeros(s.truth.shape, bool)) for s in scenes if s.frame.depth is not None
        )
        report(render.__name__, frames, args.cup_diameter)


if __name__ == "__main__":
    main()
