"""Render a scene as a Kinect would see it, segment it, and write the result.

The input is saved too, in the folder "scene", as an example of what `rgbdseg segment` reads.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rgbdseg import metrics, synthetic
from rgbdseg.cli import options
from rgbdseg.cli.report import describe_frame, describe_result
from rgbdseg.io.frames import read_frame, write_frame
from rgbdseg.methods.settings_files import name_of
from rgbdseg.pipeline import segment
from rgbdseg.results.inventory import Inventory
from rgbdseg.results.saving import check_result_folder, result_names
from rgbdseg.results.segmentation import Segmentation

_SCENES: dict[str, Callable[[int], synthetic.Scene]] = {"table": synthetic.table, "plant": synthetic.plant}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scene", choices=_SCENES, help="default: plant for the methods made for leaves, else table"
    )
    options.add_output(parser)
    options.add_method(parser)


def run(args: argparse.Namespace) -> None:
    method = options.chosen_method(args)
    names = result_names(of_leaves=method.finds_leaves, export=(), keep_frame=True)
    inputs = options.method_files(args, method)
    check_result_folder(args.output, dict.fromkeys(names), inputs=inputs, overwrite=args.overwrite)
    scene = _SCENES[args.scene or ("plant" if name_of(method) in ("leaves", "potts") else "table")](args.seed)
    print(describe_frame(scene.frame))
    start = time.perf_counter()
    result = segment(scene.frame, method=method, seed=args.seed, threads=args.threads)
    print(describe_result(result, time.perf_counter() - start))
    consensus = metrics.consensus(result.labels, scene.truth)
    print(f"score: consensus {100 * consensus:.1f} against the scene's true labels")
    overwrite = args.overwrite or _has_unsealed_scene(args.output)
    write_frame(args.output / "scene", "demo", scene.frame, scene.truth, overwrite=overwrite)
    result.save(args.output, overwrite=args.overwrite)
    print(f"wrote: {args.output}; open {args.output / 'overlay.png'}")


def _has_unsealed_scene(output: Path) -> bool:
    """0.1.0 did not mark its scene, which is known by being the frame of the result beside it."""
    saved, scene = Inventory.find(output), output / "scene"
    if saved is None or "crc32" in saved.index or len(list(scene.glob("color/*"))) != 1:
        return False
    try:
        kept = Segmentation.load(output).frame
        frame = read_frame(scene / "color/demo.png", scene / "depth/demo.png", scene / "camera.json")
    except (OSError, ValueError):
        return False
    return frame.camera == kept.camera and np.array_equal(frame.color, kept.color)
