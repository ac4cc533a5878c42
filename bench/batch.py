"""What a batch costs beyond decoding, segmenting and encoding; how busy it keeps the cores; its memory."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import rgbdseg
from rgbdseg import synthetic
from rgbdseg._base.threads import available_cores
from rgbdseg.batch import segment_folder
from rgbdseg.io.folders import FrameFiles, list_frames
from rgbdseg.io.frames import write_frame

# Linux only: getrusage would count the parent's peak too.
PEAK = """
import pathlib, sys, rgbdseg.batch
assert not rgbdseg.batch.segment_folder(*sys.argv[1:], export="coco").failures
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
TIMED = """
import sys, time, rgbdseg.batch
assert rgbdseg.__file__.startswith(sys.argv[3]), f"{sys.argv[3]} holds no rgbdseg"
cpu, wall = time.process_time(), time.perf_counter()
assert not rgbdseg.batch.segment_folder(*sys.argv[1:3], progress=False).failures
print(time.process_time() - cpu, time.perf_counter() - wall)
"""


def repeated(source: Path, folder: Path, count: int) -> Path:
    frames = list_frames(source)
    for kind in ("color", "depth"):
        (folder / kind).mkdir(parents=True)
        for number in range(count):
            path = getattr(frames[number % len(frames)], kind)
            (folder / kind / f"{number}{path.suffix}").symlink_to(path.resolve())
    shutil.copy(source / "camera.json", folder)
    return folder


def rendered(folder: Path, size: tuple[int, int]) -> Path:
    for seed in range(4):
        write_frame(folder, str(seed), synthetic.table(seed, size=size).frame)
    return folder


def plain_seconds(frames: list[FrameFiles]) -> float:
    """CPU time on one thread. The colour image stands in for the overlay, so drawing counts against us."""
    cv2.setNumThreads(1)
    start = time.process_time()
    for files in frames:
        color, depth = cv2.imread(str(files.color)), cv2.imread(str(files.depth), cv2.IMREAD_UNCHANGED)
        result = rgbdseg.segment(cv2.cvtColor(color, cv2.COLOR_BGR2RGB), depth, files.camera, threads=1)
        for image in (result.labels.astype(np.uint16), result.objects.astype(np.uint16), color):
            cv2.imencode(".png", image)
    return time.process_time() - start


def batch_seconds(folder: Path, output: Path, *, track: bool) -> tuple[float, float]:
    """CPU time and wall time."""
    cpu, wall = time.process_time(), time.perf_counter()
    if failures := segment_folder(folder, output, track=track, progress=False).failures:
        raise SystemExit(str(failures))
    return time.process_time() - cpu, time.perf_counter() - wall


def fresh_batch_seconds(packages: Path, folder: Path) -> list[float]:
    """CPU time and wall time with default outputs, in a process that takes rgbdseg from `packages`."""
    with tempfile.TemporaryDirectory() as output:
        words = [sys.executable, "-c", TIMED, folder, output, packages]
        said = subprocess.check_output(words, env={**os.environ, "PYTHONPATH": str(packages)})
    return [float(word) for word in said.split()]


def compare(other: Path, folder: Path, frames: int, rounds: int) -> None:
    places = other.resolve(), Path(rgbdseg.__file__).parents[1]
    seconds = [[fresh_batch_seconds(packages, folder) for packages in places] for _ in range(rounds)]
    theirs, ours = np.median(seconds, axis=0)
    for packages, (cpu, wall) in zip(places, (theirs, ours), strict=True):
        print(f"{packages}: {1000 * cpu / frames:.1f} ms of CPU a frame; {frames / wall:.1f} frames/s")
    by_cpu, by_wall = theirs / ours
    print(f"{by_wall:.2f}× as fast, and {by_cpu:.2f}× by CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", type=Path, help="color/, depth/, camera.json (default: rendered)")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--memory", type=int, nargs="*", default=[200, 2000], help="counts of small frames")
    parser.add_argument(
        "--against",
        type=Path,
        metavar="DIR",
        help="only compare with the built rgbdseg package in this folder",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        folder = repeated(args.set or rendered(root / "vga", (640, 480)), root / "set", args.frames)
        if args.against:
            return compare(args.against, folder, args.frames, args.rounds)
        frames, each = list_frames(folder), 1000 / args.frames
        plain_seconds(frames[:2])
        for track in (False, True):
            rounds = []
            for number in range(args.rounds):
                output = root / f"out-{track}-{number}"
                plain, (cpu, wall) = plain_seconds(frames), batch_seconds(folder, output, track=track)
                again = batch_seconds(folder, output, track=track)[1]
                rounds.append(
                    (plain * each, cpu * each, cpu / plain, cpu / wall, args.frames / wall, again * each)
                )
            plain, cpu, ratio, busy, rate, again = np.median(rounds, axis=0)
            print(
                f"{'tracked' if track else 'batch'}: {cpu:.1f} ms of CPU a frame against {plain:.1f} ms, "
                f"or {ratio:.2f}×; {busy:.2f} of {available_cores()} cores busy; {rate:.1f} frames/s; "
                f"{again:.1f} ms a frame when already done"
            )
        small = rendered(root / "small", (160, 120))
        for count in args.memory:
            folders = repeated(small, root / f"small-{count}", count), root / f"out-{count}"
            peak = int(subprocess.check_output([sys.executable, "-c", PEAK, *folders]))
            print(f"{count} frames of 160×120: peak memory {peak / 1024:.1f} MB")


if __name__ == "__main__":
    main()
