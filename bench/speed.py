"""Time our methods beside their peers on the frames of a set: arrays in, labels out."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import rgbdseg


def median_ms(
    works: dict[str, Callable[[rgbdseg.Frame], object]], frames: list[rgbdseg.Frame]
) -> dict[str, float]:
    """The rivals take turns on each frame, so that a busy moment slows them alike."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for frame in frames:
        for name, work in works.items():
            start = time.perf_counter()
            work(frame)
            times[name].append(time.perf_counter() - start)
    return {name: 1000 * float(np.median(values)) for name, values in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of color/, depth/ and camera.json")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    frames = [
        rgbdseg.read_frame(path, args.set / "depth" / path.name, args.set / "camera.json")
        for path in sorted((args.set / "color").iterdir())
    ]
    graph = cv2.ximgproc.segmentation.createGraphSegmentation(0.5, 500, 20)
    times = median_ms(
        {
            "OpenCV graph": lambda frame: graph.processImage(frame.color),
            "potts": lambda f: rgbdseg.segment(
                f.color, f.depth, f.camera, method="potts", threads=args.threads
            ),
        },
        frames,
    )
    for name, ms in times.items():
        print(f"{name:14} {ms:7.1f} ms  {times['OpenCV graph'] / ms:5.1f}x OpenCV's speed")


if __name__ == "__main__":
    main()
