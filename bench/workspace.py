"""What a workspace that is learned from the empty cell gains on rendered bins, and what it costs."""

import argparse
from collections import defaultdict

import cv2
import numpy as np

import rgbdseg
from common import least_cpu_time
from rgbdseg import synthetic
from rgbdseg.metrics.summary import score_frame

SENSORS = ("kinect", "stereo", "tof", "sparse")


def false_objects(result: rgbdseg.Segmentation, truth: np.ndarray) -> int:
    """Those that lie mostly on background."""
    votes = np.bincount(result.labels.ravel(), np.where(truth > 0, -1, 1).ravel())
    return int((result.is_object & (votes > 0)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--scenes", type=int, default=20)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    rows = defaultdict(list)
    for seed in range(args.first, args.first + args.scenes):
        (*learned, empty), scene = synthetic.picking_cell(seed, sensor=SENSORS[seed % 4], empty_views=4)
        cells = {
            f"{n} empty view(s)": rgbdseg.Workspace.from_empty(s.frame for s in learned[:n]) for n in (1, 3)
        }
        for name, cell in {"no workspace": None, **cells}.items():
            seconds, result = least_cpu_time(rgbdseg.segment, scene.frame, workspace=cell, threads=1)
            scores = score_frame(result.labels, result.objects, scene.truth, scene.truth < 0)
            ghosts = rgbdseg.segment(empty.frame, workspace=cell).is_object.sum()
            rows[name].append((scores["overlap_f"], false_objects(result, scene.truth), ghosts, seconds))
    for name, values in rows.items():
        overlap, false, ghosts, seconds = np.transpose(values)
        print(
            f"{name}: overlap F {100 * overlap.mean():.1f}, {false.sum():.0f} false objects, "
            f"{ghosts.sum():.0f} in the empty cell, {1000 * np.median(seconds):.1f} ms"
        )


if __name__ == "__main__":
    main()
