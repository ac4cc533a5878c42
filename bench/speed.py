"""Time our methods beside their peers on the frames of a set: arrays in, labels out."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import rgbdseg
from common import chosen_frames, limit_threads, make_parser
from peers import PEERS, SLOW_PEERS
from peers.graph import Graph
from peers.lccp import Lccp
from rgbdseg.methods import METHODS

Work = Callable[[rgbdseg.Frame], object]

# The peers are timed without their background rules, which are this project's code.
REFERENCES: dict[str, Work] = {"lccp-fast": Lccp(), "opencv-color": Graph()}
TUNED: dict[str, Work] = {name: peer.segmenter for name, peer in PEERS.items()}


def run_ours(method: str, threads: int, frame: rgbdseg.Frame) -> object:
    """From plain arrays, so that checking the input and making `objects` are timed too."""
    return rgbdseg.segment(frame.color, frame.depth, frame.camera, method=method, threads=threads).objects


def median_ms(works: dict[str, Work], frames: list[rgbdseg.Frame]) -> dict[str, float]:
    """The rivals take turns on each frame, so that a busy moment slows them alike."""
    for work in works.values():
        work(frames[0])  # loads libraries and models
    times: dict[str, list[float]] = {name: [] for name in works}
    for frame in frames:
        for name, work in works.items():
            start = time.perf_counter()
            work(frame)
            times[name].append(time.perf_counter() - start)
    return {name: 1000 * float(np.median(values)) for name, values in times.items()}


def main() -> None:
    parser = make_parser(__doc__)
    names = [*REFERENCES, *TUNED, *METHODS]
    parser.add_argument(
        "--methods", nargs="+", choices=names, default=[n for n in names if n not in SLOW_PEERS]
    )
    args = parser.parse_args()
    limit_threads(args.threads)
    frames = [files.read() for files in chosen_frames(args, labelled=False)]
    works = REFERENCES | TUNED | {name: partial(run_ours, name, args.threads) for name in METHODS}
    times = median_ms({name: works[name] for name in args.methods}, frames)
    references = [name for name in REFERENCES if name in times]
    print(f"median of {len(frames)} frames, --threads {args.threads}; ratios are speeds, so higher is faster")
    print(f"{'':14}{'ms':>8}" + "".join(f"{'vs ' + name:>17}" for name in references))
    for name, ms in times.items():
        print(f"{name:14}{ms:8.1f}" + "".join(f"{times[other] / ms:16.2f}x" for other in references))


if __name__ == "__main__":
    main()
