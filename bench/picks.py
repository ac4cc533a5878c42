"""How often the best three picks of a frame lie on a true object with room for the cup, and their cost.

A pick is right if its pixel is on a labelled object, and so is every scored pixel whose line of sight passes
through the cup. Picks on unscored pixels are counted apart. Without SETs, it renders scenes.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

import cv2
import numpy as np

import rgbdseg
from common import least_cpu_time
from rgbdseg import synthetic
from rgbdseg.io.folders import labelled_frames

Labelled = tuple[rgbdseg.Frame, np.ndarray, np.ndarray]  # with its truth, and its unscored pixels
Tally = tuple[Counter, Counter, list[float]]  # verdicts, those with one pick an object, and costs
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


def tally(frames: Iterable[Labelled], cup_diameter: float) -> Tally:
    counts, singles, costs = Counter(), Counter(), []
    for labelled in (one for one in frames if one[0].depth is not None and one[0].camera is not None):
        segmenting, result = least_cpu_time(rgbdseg.segment, labelled[0], threads=1)
        picking, picks = least_cpu_time(result.picks, cup_diameter, threads=1)
        costs.append(picking / segmenting)
        counts.update(verdict(pick, labelled, cup_diameter) for pick in picks[:3])
        picks = result.picks(cup_diameter, per_object=1)
        singles.update(verdict(pick, labelled, cup_diameter) for pick in picks[:3])
    return counts, singles, costs


def report(name: str, counts: Counter, singles: Counter, costs: list[float]) -> None:
    def right(verdicts: Counter) -> str:
        scored = verdicts.total() - verdicts["unscored"]
        return f"{verdicts['right']} of {scored} ({verdicts['right'] / max(scored, 1):.1%})"

    print(
        f"{name}: {len(costs)} frames, {right(counts)} right; {counts['background']} on background, "
        f"{counts['no room']} without room, {counts['unscored']} unscored; one an object: {right(singles)}; "
        f"cost over segmenting: median {np.median(costs or 0):.0%}, at most {max(costs, default=0):.0%}"
    )


def rendered(render: Callable[[int], synthetic.Scene], seeds: range) -> Iterable[Labelled]:
    return ((scene.frame, scene.truth, scene.truth < 0) for scene in map(render, seeds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help="folders of labelled frames")
    parser.add_argument("--cup-diameter", type=float, default=0.02)
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--scenes", type=int, default=15, help="of each kind")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    seeds = range(args.first, args.first + args.scenes)
    sets = {
        folder: ((files.read(), *files.read_truth()) for files in labelled_frames(folder))
        for folder in args.sets
    } or {render.__name__: rendered(render, seeds) for render in RENDERERS}
    tallies = []
    for name, frames in sets.items():
        tallies.append(tally(frames, args.cup_diameter))
        report(name, *tallies[-1])
    report("all", *(reduce(add, parts) for parts in zip(*tallies, strict=True)))


if __name__ == "__main__":
    main()
