"""How well ids persist, how true fused boxes are, and what tracking adds to the time of segmenting."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

import rgbdseg
from rgbdseg import Frame, Segmentation, synthetic
from rgbdseg.geometry.clouds import seen_points
from rgbdseg.io.folders import list_frames
from rgbdseg.synthetic.retakes import conveyor, retake, sweep
from rgbdseg.tracking.viewpoints import project, within

SIDES = ("box_length_m", "box_width_m", "box_thickness_m")


class Run:
    """Tracks videos of one kind, and keeps the CPU time of each frame on one thread."""

    def __init__(self, name: str) -> None:
        self.name, self.times = name, []

    def track(self, frames: Iterable[Frame], masks: Iterator | None = None) -> list[Segmentation]:
        self.tracker, self.plain, results = rgbdseg.Tracker(), [], []
        for frame in frames:
            mask = masks and next(masks)
            start = time.process_time()
            self.plain.append(rgbdseg.segment(frame, mask=mask, threads=1))
            middle = time.process_time()
            results.append(self.tracker.follow(self.plain[-1]))
            self.times.append((middle - start, time.process_time() - middle))
        return results

    def report(self, text: str) -> None:
        segmenting, following = 1000 * np.median(self.times, axis=0)
        print(
            f"{self.name}: {text}; {segmenting:.1f} + {following:.2f} ms, {following / segmenting:.0%} more"
        )


def share_kept(truths: Iterable[np.ndarray], results: list[Segmentation]) -> float:
    """Of the true object pixels that are given to an object, the share with that object's commonest id."""
    true, ids = np.ravel(list(truths)), np.ravel([result.objects for result in results])
    both, columns = (true > 0) & (ids > 0), ids.max() + 1
    table = np.bincount(true[both] * columns + ids[both], minlength=(true.max() + 1) * columns)
    return table.reshape(-1, columns).max(axis=1).sum() / table.sum()


def steadiness(results: list[Segmentation]) -> float:
    """The share of object pixels that have the same id in the next frame."""
    return np.concatenate([(a.objects == b.objects)[a.objects > 0] for a, b in pairwise(results)]).mean()


def commonest(result: Segmentation, pixels: np.ndarray) -> int:
    return int(np.bincount(result.objects[pixels], minlength=1).argmax())


def still_scenes(frames: list[Frame], count: int) -> None:
    rng, run, shares, constant, plain = np.random.default_rng(1), Run("still"), [], 0, 0
    for frame in frames:
        results = run.track(retake(frame, rng) for _ in range(count))
        shares.append(steadiness(results))
        constant += len({result.is_object.sum() for result in results}) == 1
        plain += len({result.is_object.sum() for result in run.plain}) == 1
    run.report(
        f"{np.mean(shares):.1%} of pixels keep their id (worst {min(shares):.1%}); the count is constant "
        f"in {constant} of {len(frames)} scenes, and in {plain} without the tracker"
    )


def bars(frames: list[Frame], count: int) -> None:
    rng, runs, survived = np.random.default_rng(2), (Run("bar"), Run("masked bar")), defaultdict(list)
    for frame in frames:
        crossed, covers = zip(*sweep(frame, count), strict=True)
        video = [retake(take, rng) for take in (frame, *crossed, frame)]
        for run, masks in zip(runs, (None, iter([None, *(~bar for bar in covers), None])), strict=True):
            first, *_, last = run.track(video, masks)
            survived[run] += [
                commonest(last, first.objects == id) == id for id in np.flatnonzero(first.is_object)
            ]
    for run in runs:
        run.report(f"{sum(survived[run])} of {len(survived[run])} ids survive")


def moving_cameras(seeds: range, count: int, speed: float) -> None:
    runs = Run(f"{speed}° a frame"), Run(f"{speed}° a frame, with poses")
    shares, errors = defaultdict(list), []
    for seed in seeds:
        scenes = list(synthetic.table_sequence(seed, count, speed=speed))
        for run, posed in zip(runs, (False, True), strict=True):
            results = run.track(scene.frame.with_pose(scene.pose if posed else None) for scene in scenes)
            shares[run].append(share_kept((scene.truth for scene in scenes), results))
        tables = [
            {record["id"]: record for record in source.measure()} for source in (run.tracker, results[-1])
        ]
        for number, facts in scenes[-1].objects.items():
            id = commonest(results[-1], scenes[-1].truth == number)
            if facts.sides and all(id in table for table in tables):
                errors.append([[table[id][key] - true for key, true in zip(SIDES, facts.sides, strict=True)]
                               for table in tables])  # fmt: skip
    for run in runs:
        run.report(f"{np.mean(shares[run]):.1%} keep their id (worst {min(shares[run]):.1%})")
    for name, error in zip(("fused", "last view"), 1000 * np.moveaxis(errors, 1, 0), strict=True):
        print(
            f"  {error.size} box sides, {name}: median {np.median(error):+.1f} mm, "
            f"{(np.abs(error) < 10).mean():.0%} within 10 mm"
        )


def conveyors(count: int) -> None:
    rng, run, shares = np.random.default_rng(3), Run("conveyor"), []
    for speed, alike in [(2, False), (8, True), (40, True)]:
        frames, truths = zip(*conveyor(count, speed, size=(640, 480), alike=alike), strict=True)
        shares.append(share_kept(truths, run.track(retake(frame, rng, 0.5) for frame in frames)))
    run.report(f"{np.mean(shares):.1%} keep their id (worst {min(shares):.1%})")


def carried_over(results: list[Segmentation], poses: list[np.ndarray]) -> float:
    """Of the object points that the next frame sees on an object too, the share with the same id there."""
    same = []
    for (a, b), (pose, next_pose) in zip(pairwise(results), pairwise(poses), strict=True):
        pixels, points = seen_points(a.frame, a.objects > 0, pose)
        places, depth = project(points, next_pose, b.frame.camera)
        inside, there = within(places, b.frame.shape)
        seen = inside & (np.abs(b.frame.depth.take(there) - depth) < 0.02) & (b.objects.take(there) > 0)
        same.append((a.objects.take(pixels) == b.objects.take(there))[seen])
    return np.concatenate(same).mean()


def recording(folder: Path) -> None:
    frames = [files.read() for files in list_frames(folder)]
    poses, run = [frame.pose for frame in frames], Run(folder.name)
    results = run.track(frames)
    if poses[0] is None:
        run.report(f"{steadiness(results):.1%} of pixels have the same id in the next frame")
        return
    unposed = Run("").track(frame.with_pose(None) for frame in frames)
    posed, blind = carried_over(results, poses), carried_over(unposed, poses)
    run.report(f"{posed:.1%} keep their id, and {blind:.1%} without poses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="the first frame of each is used as a still scene")
    parser.add_argument("--videos", nargs="*", type=Path, default=[], help="recordings to track as they are")
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--sequences", type=int, default=6)
    parser.add_argument("--frames", type=int, default=16)
    parser.add_argument("--speeds", type=float, nargs="*", default=[0.6, 3, 25], help="degrees a frame")
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.sequences)
    stills = [list_frames(path)[0].read() for path in args.sets] or [synthetic.table(s).frame for s in seeds]
    still_scenes(stills, args.frames)
    bars(stills, args.frames)
    conveyors(args.frames)
    for speed in args.speeds:
        moving_cameras(seeds, args.frames, speed)
    for folder in args.videos:
        recording(folder)


if __name__ == "__main__":
    main()
