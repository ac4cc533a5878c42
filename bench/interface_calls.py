"""The calls that interfaces.py times, by the names of their rows."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

import cv2
import numpy as np

import rgbdseg
from rgbdseg import Frame, Segmentation, Tracker, Workspace
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.registration import Lens, Registration

Calls = dict[str, Callable[[], object]]
BATCH = 8
WIDE_LENS = (-0.28, 0.09)
FILES = "one/color/0.png", "one/depth/0.png"
_outputs = count()


def scene_calls(frames: list[Frame], folder: Path, example: Path | None) -> Calls:
    frame, result = frames[0], rgbdseg.segment(frames[0])
    faces = rgbdseg.segment(
        frame, method=rgbdseg.Objects(granularity=0)
    ).objects  # they stand in for the truth
    _write_sets(frames, folder, faces)
    camera = rgbdseg.Camera(*frame.camera.intrinsics, *frame.shape[::-1])
    turn = cv2.Rodrigues(np.array([0.005, 0.01, 0.005]))[0]
    register = Registration(Lens(camera, (-0.1, 0.3)), Lens(camera, (0.1, -0.2)), turn, (0.025, 0, 0))
    distorted = Frame(frame.color, frame.depth, replace(camera, distortion=WIDE_LENS))
    empty, box = Workspace.from_empty([frame]), Workspace(up=(0, -1, 0), box=((-1, -1, 0), (1, 1, 3)))
    empty.save(folder / "cell.json")
    result.save(folder / "saved")
    write_frame(folder / "wide", "0", distorted)
    one = f"segment {' '.join(FILES)} --camera one/camera.json"
    return {
        "`read_frame`": partial(rgbdseg.read_frame, *(folder / name for name in (*FILES, "one/camera.json"))),
        "`Registration`": partial(register, frame.depth),
        **{
            f"`segment`, {name}": partial(rgbdseg.segment, frame, method=name)
            for name in ("objects", "potts", "game")
        },
        "`segment`, distorted lens": partial(rgbdseg.segment, distorted),
        "`segment`, workspace with a box": partial(rgbdseg.segment, frame, workspace=box),
        "`segment`, workspace from empty": partial(rgbdseg.segment, frames[-1], workspace=empty),
        "`Workspace.from_empty`, 3 views": partial(Workspace.from_empty, [frame] * 3),
        "`Workspace.load`": partial(Workspace.load, folder / "cell.json"),
        **_tracking(frames),
        **{
            f"`{name}`": _anew(result, name)
            for name in ("measure", "picks", "covered_by", "overlay", "to_coco")
        },
        "`measure`, distorted lens": _anew(rgbdseg.segment(distorted), "measure"),
        **_corrections(result),
        "`save`": _saving(result, "save", folder),
        "`save_ply`": _saving(result, "save_ply", folder),
        "`Segmentation.load`": partial(Segmentation.load, folder / "saved"),
        "`metrics.score_frame`": partial(rgbdseg.metrics.score_frame, result.labels, result.objects, faces),
        "`python -c 'import numpy, cv2'`": _program(folder, sys.executable, "-c", "import numpy, cv2"),
        "`rgbdseg segment`": _command(folder, one),
        "`rgbdseg segment`, distorted lens": _command(folder, one.replace("one/", "wide/")),
        "`rgbdseg segment --workspace`": _command(folder, f"{one} --workspace cell.json"),
        "`rgbdseg segment --method game --export coco ply`": _command(
            folder, f"{one} --method game --export coco ply"
        ),
        f"`rgbdseg segment`, {BATCH} frames": _command(folder, "segment many"),
        f"`rgbdseg segment --track`, {BATCH} frames": _command(folder, "segment many --track"),
        f"`rgbdseg inspect`, {BATCH} frames": _command(folder, "inspect many"),
        "`rgbdseg workspace`, one frame": _command(folder, "workspace one"),
        "`rgbdseg evaluate`, one frame": _command(folder, "evaluate one"),
        **({"C++ example, on one thread": _example(example.resolve(), frame, folder)} if example else {}),
    }


def plant_calls(frames: list[Frame], folder: Path) -> Calls:
    frame, result = frames[0], rgbdseg.segment(frames[0], method="leaves")
    _write_sets(frames, folder, result.objects)
    one = " ".join(name for name in FILES if (folder / name).exists())
    return {
        "`segment`, leaves": partial(rgbdseg.segment, frame, method="leaves"),
        "`Tracker.update`, leaves": partial(Tracker("leaves").update, frame),
        **{f"`{name}`": _anew(result, name) for name in ("measure", "plants", "overlay")},
        **_corrections(result),
        "`save`": _saving(result, "save", folder),
        "`rgbdseg segment --method leaves`": _command(folder, f"segment {one} --method leaves"),
        f"`rgbdseg segment --method leaves`, {BATCH} frames": _command(
            folder, "segment many --method leaves"
        ),
        f"`rgbdseg segment --method leaves --track`, {BATCH} frames": _command(
            folder, "segment many --method leaves --track"
        ),
    }


def bag_calls(bag: Path, folder: Path) -> Calls:
    frames = cycle(list_frames(bag))
    return {
        "`list_frames`": partial(list_frames, bag),
        "reading one frame": lambda: next(frames).read(),
        "`rgbdseg inspect`": _command(folder, "inspect", bag),
        "`rgbdseg segment`": _command(folder, "segment", bag),
    }


def _write_sets(frames: list[Frame], folder: Path, truth: np.ndarray) -> None:
    write_frame(folder / "one", "0", frames[0], truth)
    for number, frame in enumerate(islice(cycle(frames), BATCH)):
        write_frame(folder / "many", str(number), frame)


def _tracking(frames: list[Frame]) -> Calls:
    """Without poses of their own, the frames are given those of a camera that slides 1 cm each time."""
    steps, moving, fused = count(), Tracker(), Tracker()

    def move(tracker: Tracker) -> Segmentation:
        frame, pose = frames[(step := next(steps)) % len(frames)], np.eye(4)
        pose[0, 3] = 0.01 * step
        return tracker.update(frame, pose=pose if frame.pose is None else frame.pose)

    return {
        "`Tracker.update`, at rest": partial(Tracker().update, frames[0]),
        "`Tracker.update`, with poses": partial(move, moving),
        "`Tracker.update` with poses, and `measure`": lambda: (move(fused), fused.measure()),
    }


def _corrections(result: Segmentation) -> Calls:
    largest = np.argsort(np.bincount(result.objects.ravel())[1:])[::-1] + 1
    if result.is_object.sum() < 2:
        return {}
    pixels, background = (np.argwhere(result.objects == id)[:, ::-1] for id in (largest[0], 0))
    return {
        "`merge`": _anew(result, "merge", largest[:2]),
        "`split`": _anew(result, "split", pixels[len(pixels) // 5], pixels[-len(pixels) // 5]),
        "`remove`": _anew(result, "remove", largest[:1]),
        "`paint`": _anew(result, "paint", result.objects == largest[0]),
        "`add`": _anew(result, "add", background[len(background) // 2]),
    }


def _anew(result: Segmentation, method: str, *arguments: object) -> Callable[[], object]:
    """On a copy each time, since a result keeps some of what it has worked out."""
    return lambda: getattr(replace(result), method)(*arguments)


def _saving(result: Segmentation, method: str, folder: Path) -> Callable[[], object]:
    return lambda: _anew(result, method, folder / f"out-{next(_outputs)}")()


def _program(folder: Path, *words: object) -> Callable[[], object]:
    return partial(subprocess.run, list(map(str, words)), check=True, stdout=subprocess.DEVNULL, cwd=folder)


def _command(folder: Path, text: str, *paths: Path) -> Callable[[], object]:
    """Each run has a new output, or a batch would find its work done."""
    words = sys.executable, "-m", "rgbdseg", *text.split(), *paths
    return lambda: _program(folder, *words, "-o", f"out-{next(_outputs)}")()


def _example(program: Path, frame: Frame, folder: Path) -> Callable[[], object]:
    cv2.imwrite(str(folder / "color.ppm"), frame.color[..., ::-1])
    cv2.imwrite(str(folder / "depth.pgm"), np.rint(np.nan_to_num(frame.depth) * 1000).astype(np.uint16))
    files = "labels.pgm", "objects.pgm"
    return _program(folder, program, "color.ppm", "depth.pgm", *frame.camera.intrinsics, *files)
