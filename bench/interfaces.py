"""Time each feature through Python and the command line, on small and large rendered frames."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.frames import write_frame
from rgbdseg.methods import METHODS
from rgbdseg.registration import Lens, Registration

SIZES = ((320, 240), (640, 480), (1920, 1080))
SEED = 500  # used for nothing else


def median_ms(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times[1:]))


def python_features(folder: Path, size: tuple[int, int]) -> dict[str, Callable[[], object]]:
    files = folder / "color/a.png", folder / "depth/a.png", folder / "camera.json"
    table, plant = rgbdseg.read_frame(*files), synthetic.plant(SEED, size=size).frame
    objects, leaves, tracker = (
        rgbdseg.segment(table),
        rgbdseg.segment(plant, method="leaves"),
        rgbdseg.Tracker(),
    )
    camera = rgbdseg.Camera(*table.camera.intrinsics, *size)
    turn = cv2.Rodrigues(np.array([0.005, 0.01, 0.005]))[0]
    register = Registration(Lens(camera, (-0.1, 0.3)), Lens(camera, (0.1, -0.2)), turn, (0.025, 0, 0))
    objects.save(folder / "saved")
    return {
        "read_frame": partial(rgbdseg.read_frame, *files),
        "Registration": partial(register, table.depth),
        **{
            f"segment, {name}": partial(rgbdseg.segment, plant if name == "leaves" else table, method=name)
            for name in METHODS
        },
        "Tracker.update": partial(tracker.update, table),
        "measure": objects.measure,
        "plants": leaves.plants,
        "overlay": objects.overlay,
        "save": partial(objects.save, folder / "saved"),
        "Segmentation.load": partial(rgbdseg.Segmentation.load, folder / "saved"),
        "to_coco": objects.to_coco,
        "save_ply": partial(objects.save_ply, folder / "cloud.ply"),
        "metrics.score_frame": partial(
            rgbdseg.metrics.score_frame, objects.labels, objects.objects, leaves.objects
        ),
    }


def commands(folder: Path) -> dict[str, Callable[[], object]]:
    def run(*words: object) -> Callable[[], object]:
        return partial(
            subprocess.run, [sys.executable, *map(str, words)], check=True, capture_output=True, cwd=folder
        )

    segment = "-m", "rgbdseg", "segment", "color/a.png", "depth/a.png", "--camera", "camera.json"
    return {
        "python -c 'import numpy, cv2'": run("-c", "import numpy, cv2"),
        "rgbdseg segment": run(*segment),
        "rgbdseg segment --method game --export coco ply": run(
            *segment, "--method", "game", "--export", "coco", "ply"
        ),
        "rgbdseg evaluate, one frame": run("-m", "rgbdseg", "evaluate", "."),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    rows: dict[str, list[float]] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            scene = synthetic.table(SEED, size=size)
            write_frame(name, "a", scene.frame, scene.truth)
            for feature, work in (python_features(Path(name), size) | commands(Path(name))).items():
                rows.setdefault(feature, []).append(median_ms(work, args.runs))
    print("| ms |", " | ".join(f"{width}×{height}" for width, height in SIZES), "|\n|---|---|---|---|")
    for feature, times in rows.items():
        print(f"| `{feature}` |", " | ".join(f"{ms:.1f}" if ms < 100 else f"{ms:.0f}" for ms in times), "|")


if __name__ == "__main__":
    main()
