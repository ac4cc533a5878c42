"""Time each feature through Python, the command line and C++, on small and large inputs."""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from interface_calls import Calls, bag_calls, plant_calls, scene_calls
from rgbdseg import Frame, synthetic
from rgbdseg.io.folders import list_frames

SEED = 500  # used for nothing else
FRAMES_PER_SET = 3
RENDERED_SIZE = 1920, 1080
LONG_ENOUGH = 0.6  # seconds, after which a feature's calls stop at three


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_ms(work: Callable[[], object], runs: int, clock: Callable[[], float]) -> float:
    work()
    times: list[float] = []
    while len(times) < runs and (len(times) < 3 or sum(times) < LONG_ENOUGH):
        start = clock()
        work()
        times.append(clock() - start)
    return 1000 * float(np.median(times))


def reduced(frame: Frame, width: int) -> Frame:
    old = frame.shape[::-1]
    size = width, round(old[1] * width / old[0])
    color = cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA)
    depth = None if frame.depth is None else cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST)
    return Frame(color, depth, frame.camera and frame.camera.resized(old, size), pose=frame.pose)


def inputs(
    folders: list[Path], render: Callable[..., synthetic.Scene], widths: list[int]
) -> Iterator[tuple[str, list[Frame]]]:
    """The first set at each smaller width, and then every set as it is."""
    sets = [
        (folder.name, [files.read() for files in list_frames(folder)[:FRAMES_PER_SET]]) for folder in folders
    ]
    sets = sets or [("rendered", [render(SEED, size=RENDERED_SIZE).frame])]
    name, first = sets[0]
    smaller = [
        (name, [reduced(frame, width) for frame in first]) for width in widths if width < first[0].shape[1]
    ]
    for name, frames in smaller + sets:
        yield "{}, {}×{}".format(name, *frames[0].shape[::-1]), frames


def print_table(columns: list[tuple[str, Callable[[Path], Calls]]], args: argparse.Namespace) -> None:
    """A column is a heading, and a function that prepares its calls in an empty folder."""
    rows: dict[str, list[str]] = {}
    for index, (_, prepare) in enumerate(columns):
        with tempfile.TemporaryDirectory() as folder:
            for name, work in prepare(Path(folder)).items():
                if any(fnmatchcase(name, pattern) for pattern in args.only):
                    ms = median_ms(work, args.runs, cpu_time if args.cpu else time.perf_counter)
                    rows.setdefault(name, [""] * len(columns))[index] = (
                        f"{ms:.1f}" if ms < 100 else f"{ms:.0f}"
                    )
    if rows:
        print("| ms of CPU |" if args.cpu else "| ms |", " | ".join(heading for heading, _ in columns), "|")
        print("|---" * (len(columns) + 1) + "|")
        print("".join(f"| {name} | {' | '.join(cells)} |\n" for name, cells in rows.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    paths = {"type": Path, "nargs": "+", "default": []}
    parser.add_argument(
        "--scenes", **paths, metavar="SET", help="with depth and a camera (default: rendered)"
    )
    parser.add_argument("--plants", **paths, metavar="SET", help="pictures of plants (default: rendered)")
    parser.add_argument("--bags", **paths, metavar="BAG", help="ROS bags")
    parser.add_argument("--example", type=Path, metavar="PROGRAM", help="examples/cpp's segment_files")
    parser.add_argument(
        "--widths", type=int, nargs="*", default=[320, 640], help="also reduce the first sets to these"
    )
    parser.add_argument(
        "--only", nargs="+", default=["*"], metavar="PATTERN", help="the rows with such names"
    )
    parser.add_argument("--runs", type=int, default=9, help="the most calls of a feature")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    args = parser.parse_args()
    for folders, render, calls in (
        (args.scenes, synthetic.table, partial(scene_calls, example=args.example)),
        (args.plants, synthetic.plant, plant_calls),
    ):
        print_table(
            [(name, partial(calls, frames)) for name, frames in inputs(folders, render, args.widths)], args
        )
    print_table([(bag.name, partial(bag_calls, bag.resolve())) for bag in args.bags], args)


if __name__ == "__main__":
    main()
