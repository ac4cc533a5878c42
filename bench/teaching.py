"""Measure what a few corrected frames do for a set's other frames, in percent.

The frames are segmented, the true labels are painted into their results, and `rgbdseg train` learns from
those. Give it a set that the starting model never saw.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

import rgbdseg
from rgbdseg import cli
from rgbdseg.io.folders import FrameFiles, labelled_frames
from rgbdseg.io.images import encode_color, encode_labels
from rgbdseg.methods import build_method
from rgbdseg.methods.base import Method

SCORES = ("overlap_f", "boundary_f", "found_75", "symmetric_best_dice")
PICTURED = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `rgbdseg train`.")
    parser.add_argument("set", type=Path)
    parser.add_argument("--method", choices=("objects", "leaves"), default="objects")
    parser.add_argument("--start", type=Path, help="default: the shipped model")
    parser.add_argument("--count", type=int, default=5, help="how many frames to correct, evenly spread")
    parser.add_argument("--among", metavar="PATTERN", help="correct such frames, and score only the others")
    parser.add_argument("--clicks", action="store_true", help="only merge, remove and add whole segments")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="write overlays, before beside after")
    args, options = parser.parse_known_args()
    frames = list(labelled_frames(args.set))
    pool = [files for files in frames if fnmatchcase(files.name, args.among or "*")]
    corrected = [pool[index] for index in np.linspace(0, len(pool) - 1, args.count).round().astype(int)]
    others = [files for files in frames if files not in (pool if args.among else corrected)]
    before = build_method(args.method, {"model": args.start})
    with tempfile.TemporaryDirectory() as folder:
        for files in corrected:
            correct(files, before, Path(folder, files.name), args.clicks)
        wall, cpu = time.perf_counter(), time.process_time()
        status = cli.main(["train", folder, "--start", str(args.start or "shipped"), *options])
        print(f"{time.perf_counter() - wall:.0f} s, and {time.process_time() - cpu:.0f} s of CPU time")
        if status:
            raise SystemExit(status)
        if not others:
            return
        after = build_method(args.method, {"model": Path(folder, "model.npz")})
        print(f"{len(others):3} other frames" + "".join(f"{score:>21}" for score in SCORES))
        for name, method in (("before", before), ("after", after)):
            mean = rgbdseg.evaluate(others, method, strict=True).mean
            print(f"{name:16}" + "".join(f"{100 * mean[score]:21.1f}" for score in SCORES))
        if args.pictures:
            args.pictures.mkdir(parents=True, exist_ok=True)
            for files in others[:: len(others) // PICTURED + 1]:
                pair = [rgbdseg.segment(files.read(), method=each).overlay(None) for each in (before, after)]
                (args.pictures / f"{files.name}.png").write_bytes(encode_color(np.hstack(pair)))


def correct(files: FrameFiles, method: Method, folder: Path, by_clicks: bool) -> None:
    """Unscored pixels are masked out, since a result has no other way to leave them open."""
    result, (truth, void) = rgbdseg.segment(files.read(), method=method), files.read_truth()
    if by_clicks:
        table = np.zeros((result.is_object.size, truth.max() + 1), int)
        np.add.at(table, (result.labels[~void], truth[~void]), 1)
        truth = table.argmax(axis=1)[result.labels] * ~void
    labels = result.labels * ~void
    is_left = np.bincount(labels.ravel(), minlength=result.is_object.size) > 0
    replace(result, labels=labels, is_object=result.is_object & is_left).save(folder)
    (folder / "objects.png").write_bytes(encode_labels(np.where(truth > 0, truth + result.is_object.size, 0)))


if __name__ == "__main__":
    main()
