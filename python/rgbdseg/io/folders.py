"""Folders of frames, flat or nested, however their files are named."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_integer
from rgbdseg._base.sequences import shared_start
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import checked_pixel_size
from rgbdseg.io.cameras import CameraFile, read_camera_file
from rgbdseg.io.dates import DATE_ORDERS
from rgbdseg.io.frame_files import FrameFiles as FrameFiles
from rgbdseg.io.frames import as_stated, check_options, load_calibration
from rgbdseg.io.layout.assembly import Assembly
from rgbdseg.io.layout.dating import dated
from rgbdseg.io.layout.pairing import two_readings
from rgbdseg.io.layout.scanning import scan
from rgbdseg.io.layout.shots import Notes, choose_scenes
from rgbdseg.io.ros.bags import list_bag
from rgbdseg.io.ros.storage import is_bag
from rgbdseg.io.ros.topics import RosOptions, check_unused
from rgbdseg.registration.rig import Calibration


class Listing(list[FrameFiles]):
    """The frames of a folder. Its `notes` have the files that were `left_out`, and `warnings`."""

    def __init__(self, frames: Iterable[FrameFiles], notes: Notes) -> None:
        super().__init__(frames)
        self.notes = notes


def list_frames(
    folder: PathLike,
    *,
    depth_scale: float | None = None,
    camera: Camera | PathLike | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
    mm_per_pixel: float | None = None,
    date_order: str | None = None,
    ignore: str | Iterable[str] = (),
    background: Iterable[int] = (),
    **ros: Any,
) -> Listing:
    """The frames of a folder, or else of its subfolders, by their dates or in natural order: 2 before 10.

    Files pair by what their names have in common once the words for colour, depth and labels are taken
    out. The first five options are those of `read_frame`, and override what the folder states. A ROS
    bag, as a file or a folder, gives its frames in the order of their stamps.

    Args:
        date_order: "dmy", "mdy" or "ymd", for names such as 03-04-2024; "none" reads no dates in names.
        ignore: names of files and subfolders to pass over, which may have the wildcards * and ?.
        background: label ids other than 0 that are background; a colour's id is 0xRRGGBB.
        ros: for a bag, `color_topic`, `depth_topic`, `info_topic`, `world_frame` and `registered`.
    """
    root = Path(folder)
    if not root.exists():
        raise FileNotFoundError(f"{root} does not exist")
    if date_order is not None:
        check_choice("date_order", date_order, DATE_ORDERS)
    if is_bag(root):
        files, given = _from_options(root, camera, depth_scale, depth_format, calibration, mm_per_pixel)
        return Listing(list_bag(root, _with_camera(files, given), RosOptions(**ros), notes := Notes()), notes)
    check_unused(ros, root)
    if not root.is_dir():
        raise NotADirectoryError(f"{root} is a file, but a folder of frames is needed")
    template, given = _from_options(root, camera, depth_scale, depth_format, calibration, mm_per_pixel)
    ids = tuple(check_integer("a background id", one, 0, 2**31 - 1) for one in background)

    notes = Notes()
    scenes = scan(root, [ignore] if isinstance(ignore, str) else list(ignore))
    chosen = list(choose_scenes(scenes, notes))
    if not chosen:
        raise ValueError(f"{root} has no frames: put the colour images in {root / 'color'}")
    assembly = Assembly(root, scenes, replace(template, background=ids), given, notes)
    shared = shared_start(chosen)
    frames = [files for parts in chosen for files in assembly.frames(parts, parts[shared:])]
    first_of: dict[str, FrameFiles] = {}
    for files in frames:
        if (first := first_of.setdefault(files.name, files)) is not files:
            raise two_readings(f"frame {files.name!r}", first.color, files.color)
    return Listing(dated(frames, date_order, notes), notes)


def list_one_frame(
    color: PathLike,
    depth: PathLike | None = None,
    *,
    depth_scale: float | None = None,
    camera: Camera | PathLike | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
) -> Listing:
    """The files that `read_frame` would be given, in the form of a folder's."""
    for path in map(Path, filter(None, (color, depth))):
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist")
    files, given = _from_options(Path(color), camera, depth_scale, depth_format, calibration)
    files = replace(files, depth=None if depth is None else Path(depth))
    return Listing([_with_camera(files, given)], Notes())


def labelled_frames(folder: PathLike, **options: Any) -> Listing:
    """As `list_frames`, but a set is refused if it has no labels, or they show no object."""
    frames = list_frames(folder, **options)
    labelled = [files for files in frames if files.labels is not None and files.labels.exists()]
    if not labelled:
        raise ValueError(
            next((files.labels_fault for files in frames if files.labels_fault), None)
            or f"{folder} has no labels: put an image of object ids for each frame in "
            f"{Path(folder) / 'labels'}, named like its colour image, or add LabelMe or COCO files"
        )
    _check_for_objects(labelled)
    return frames


def _from_options(
    path: Path,
    camera: Camera | PathLike | None,
    depth_scale: float | None,
    depth_format: str | None,
    calibration: Calibration | PathLike | None,
    mm_per_pixel: float | None = None,
) -> tuple[FrameFiles, CameraFile | None]:
    check_options(camera, depth_scale, depth_format, calibration)
    rig = Path(calibration) if isinstance(calibration, str | os.PathLike) else None
    files = FrameFiles(
        path.stem, path, stated=as_stated(None if isinstance(camera, str | os.PathLike) else camera),
        depth_scale=depth_scale, depth_format=depth_format, calibration=load_calibration(calibration),
        metadata=(rig,) if rig else (), camera_file=rig, mm_per_pixel=checked_pixel_size(mm_per_pixel),
    )  # fmt: skip
    return files, read_camera_file(camera) if isinstance(camera, str | os.PathLike) else None


def _with_camera(files: FrameFiles, given: CameraFile | None) -> FrameFiles:
    if given is None:
        return files
    stated = given.view(files.name, files.color)
    return replace(files, stated=stated, camera_file=given.path, metadata=(given.path,))


def _check_for_objects(frames: list[FrameFiles]) -> None:
    unscored = None
    for files in frames:
        try:
            truth, void = files.read_truth()
        except (ValueError, OSError):
            return  # that frame fails by itself, with the cause
        if truth.any():
            return
        unscored = unscored or (files.labels if void.any() else None)
    if unscored:
        raise ValueError(
            f"labels such as {unscored} hold only 0 and 255, and 255 means unscored, so no frame has an "
            "object: give each object an id of its own, from 1"
        )
