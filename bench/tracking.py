"""How well ids persist on rendered sequences, and what tracking adds to the time of segmenting."""

import argparse
import time

import numpy as np

import rgbdseg
from rgbdseg import synthetic


def share_kept(truths: list[np.ndarray], found: list[np.ndarray]) -> float:
    """Of the true object pixels that are given to an object, the share with that object's commonest id."""
    true, ids = np.concatenate(truths), np.concatenate(found)
    table = np.zeros((true.max() + 1, ids.max() + 1), int)
    np.add.at(table, (true, ids), 1)
    return table[1:, 1:].max(axis=1).sum() / table[1:, 1:].sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--sequences", type=int, default=6)
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--speeds", type=float, nargs="+", default=[0.6, 3], help="degrees a frame")
    args = parser.parse_args()
    for speed in args.speeds:
        shares, times = [], []
        for seed in range(args.first, args.first + args.sequences):
            tracker, truths, found = rgbdseg.Tracker(), [], []
            for scene in synthetic.table_sequence(seed, args.frames, speed=speed):
                start = time.perf_counter()
                result = rgbdseg.segment(scene.frame, threads=2)
                middle = time.perf_counter()
                result = tracker.follow(result)
                times.append((middle - start, time.perf_counter() - middle))
                truths.append(scene.truth[scene.truth > 0])
                found.append(result.objects[scene.truth > 0])
            shares.append(100 * share_kept(truths, found))
        segmenting, following = 1000 * np.median(times, axis=0)
        print(
            f"{speed}° a frame: {np.mean(shares):.1f}% keep their id (worst sequence {min(shares):.1f}%); "
            f"{segmenting:.1f} ms + {following:.2f} ms, or {following / segmenting:.0%} more"
        )


if __name__ == "__main__":
    main()
