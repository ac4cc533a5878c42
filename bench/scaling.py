"""Time and peak memory of each method, and of `measure`, at VGA and at ten times VGA.

Each figure comes from a fresh process. Time is the least of a few calls; memory is the first call's
peak beyond the imports and the frame. Needs Linux. Exits non-zero if a figure is over its limit.
"""

import argparse
import multiprocessing
import re
import time
from functools import partial
from pathlib import Path

import numpy as np

from rgbdseg import Camera, Frame, segment, synthetic
from rgbdseg.methods import METHODS

SIZES = (640, 480), (2024, 1518)
MOST_GROWTH = 13
MOST_MEGABYTES_AT_VGA = {"objects": 60, "leaves": 60, "potts": 150, "game": 150, "measure": 60}


def noise(size: tuple[int, int]) -> Frame:
    rng, shape = np.random.default_rng(0), size[::-1]
    return Frame(
        rng.integers(0, 256, (*shape, 3), np.uint8), rng.uniform(0.5, 2, shape), Camera.typical(*size)
    )


SCENES = {
    "table": lambda size: synthetic.table(0, size=size).frame,
    "plant": lambda size: synthetic.plant(0, size=size).frame,
    "noise": noise,
}


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def cost(call: partial, repeats: int, cpu: bool) -> tuple[float, float]:
    """Milliseconds and megabytes."""
    clock = time.process_time if cpu else time.perf_counter
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, times, peaks = megabytes("VmRSS"), [], []
    for _ in range(repeats):
        start = clock()
        call()
        times.append(clock() - start)
        peaks.append(megabytes("VmHWM") - before)
    return 1000 * min(times), peaks[0]


def prepared(name: str, scene: str, frame: Frame, threads: int) -> partial:
    if name == "measure":
        result = segment(frame, method="leaves" if scene == "plant" else "objects")
        return partial(result.measure, threads=threads)
    return partial(segment, frame, method=name, threads=threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", choices=[*METHODS, "measure"], default=[*METHODS, "measure"])
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--cpu", action="store_true", help="count CPU time, which a busy machine changes less"
    )
    args = parser.parse_args()

    print("| scene | call | VGA, ms | 10× VGA, ms | growth | VGA, MB | 10× VGA, MB | growth |")
    print("|---" * 8 + "|")
    failures = []
    for scene in args.scenes:
        frames = [SCENES[scene](size) for size in SIZES]
        for name in args.calls:
            costs = []
            for frame in frames:
                call = prepared(name, scene, frame, args.threads)
                with multiprocessing.get_context("spawn").Pool(1) as fresh:
                    costs.append(fresh.apply(cost, (call, args.repeats, args.cpu)))
            times, memory = zip(*costs, strict=True)
            # Under a millisecond or a megabyte, a ratio says nothing.
            growths = [large / max(small, 1) for small, large in (times, memory)]
            cells = [f"{value:.1f}" for value in (*times, growths[0], *memory, growths[1])]
            print("|", " | ".join([scene, name, *cells]), "|", flush=True)
            if max(growths) > MOST_GROWTH or memory[0] > MOST_MEGABYTES_AT_VGA[name]:
                failures.append(f"{name} on {scene}")
    if failures:
        raise SystemExit(f"over a limit: {', '.join(failures)}")


if __name__ == "__main__":
    main()
