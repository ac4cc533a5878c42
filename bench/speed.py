"""Time our methods beside their peers on the frames of a set: arrays in, labels out."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice

import numpy as np

import rgbdseg
from common import chosen_frames, limit_threads, make_parser
from peers import PEERS, SLOW_PEERS
from peers.graph import Graph
from peers.lccp import Lccp
from rgbdseg._base.threads import available_cores
from rgbdseg.methods import METHODS

Work = Callable[[rgbdseg.Frame], object]

# The peers are timed without their background rules, which are this project's code.
REFERENCES: dict[str, Work] = {"lccp-fast": Lccp(), "opencv-color": Graph()}
TUNED: dict[str, Work] = {name: peer.segmenter for name, peer in PEERS.items()}


def run_ours(method: str, threads: int, frame: rgbdseg.Frame) -> object:
    """From plain arrays, so that checking the input and making `objects` are timed too."""
    return rgbdseg.segment(frame.color, frame.depth, frame.camera, method=method, threads=threads).objects


def times_ms(works: dict[str, Work], frames: list[rgbdseg.Frame]) -> dict[str, list[float]]:
    """The rivals take turns on each frame, so that a busy moment slows them alike."""
    for work in works.values():
        work(frames[0])  # loads libraries and models
    times: dict[str, list[float]] = {name: [] for name in works}
    for frame in frames:
        for name, work in works.items():
            start = time.perf_counter()
            work(frame)
            times[name].append(1000 * (time.perf_counter() - start))
    return times


@contextmanager
def other_cores_busy() -> Iterator[None]:
    """A process spins on each core but one, for no longer than this one lives."""
    code = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    spinners = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(available_cores() - 1)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def print_ratios(works: dict[str, Work], frames: list[rgbdseg.Frame]) -> None:
    medians = {name: np.median(times) for name, times in times_ms(works, frames).items()}
    references = [name for name in REFERENCES if name in medians]
    print(f"{'':20}{'ms':>8}" + "".join(f"{'vs ' + name:>17}" for name in references))
    for name, ms in medians.items():
        print(f"{name:20}{ms:8.1f}" + "".join(f"{medians[other] / ms:16.2f}x" for other in references))


def print_percentiles(works: dict[str, Work], frames: list[rgbdseg.Frame]) -> None:
    """Each method runs alone here, as it would on a robot."""
    print(
        f"{'':20}{'other cores idle':>20}{'other cores busy':>20}\n{'':20}" + 2 * f"{'median':>10}{'99%':>10}"
    )
    for name, work in works.items():
        idle = times_ms({name: work}, frames)[name]
        with other_cores_busy():
            busy = times_ms({name: work}, frames)[name]
        figures = np.percentile([idle, busy], [50, 99], axis=1).T.ravel()
        print(f"{name:20}" + "".join(f"{ms:10.1f}" for ms in figures), flush=True)


def main() -> None:
    parser = make_parser(__doc__)
    peers = REFERENCES | TUNED
    names = [*peers, *METHODS]
    parser.add_argument(
        "--methods", nargs="+", choices=names, default=[n for n in names if n not in SLOW_PEERS]
    )
    parser.add_argument(
        "--calls", type=int, default=1000, metavar="N", help="for each percentile; 0 leaves them out"
    )
    args = parser.parse_args()
    limit_threads(args.threads)
    frames = [files.read() for files in chosen_frames(args, labelled=False)]
    ours = {
        name if threads == args.threads else f"{name}, 1 thread": partial(run_ours, name, threads)
        for threads in (args.threads, 1)  # outermost, or a method would warm the caches for its twin
        for name in args.methods
        if name in METHODS
    }
    print(f"median of {len(frames)} frames, --threads {args.threads}; ratios are speeds, so higher is faster")
    print_ratios({name: peers[name] for name in args.methods if name in peers} | ours, frames)
    if ours and args.calls > 0:
        print(f"\nms, over {args.calls} calls each, on {available_cores()} cores")
        print_percentiles(ours, list(islice(cycle(frames), args.calls)))


if __name__ == "__main__":
    main()
