"""Folders of frames: ours and BOP's, paired by file stem, and TUM's, paired by time."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base.arrays import Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io import tum
from rgbdseg.io.cameras import StatedCamera, read_camera_file
from rgbdseg.io.frames import check_options, load_calibration, read_frame
from rgbdseg.io.images import IMAGE_SUFFIXES, image_shape
from rgbdseg.io.labels import read_ids
from rgbdseg.io.timestamps import TIMESTAMPS_FILE, read_timestamps
from rgbdseg.registration.rig import Calibration

UNSCORED_IN_8_BITS = 255
_COLOR_FOLDERS = ("color", "rgb", "gray", "image")
_CAMERA_FILES = ("camera.json", "scene_camera.json", "camera_intrinsic.json", "intrinsic.json")


@dataclass(frozen=True)
class FrameFiles:
    """Where one frame is kept. Nothing is read until asked for, so it is cheap to send to a worker.

    `depth` and `labels` are None if the set has no such folder. If the folder lacks this frame, they
    name the file that was expected, so that one gap fails that frame and not the whole set.
    `stated_scale` is the set's own unit of integer depth, which `depth_scale` overrides.
    """

    name: str
    color: Path
    depth: Path | None = None
    labels: Path | None = None
    camera: Camera | None = None
    depth_scale: float | None = None
    depth_format: str | None = None
    calibration: Calibration | None = None
    timestamp: float | None = None
    metadata: tuple[Path, ...] = ()
    stated_scale: float | None = None

    @property
    def sources(self) -> list[Path]:
        """Every file that the frame comes from: its images, then the `metadata` that described them."""
        return [path for path in (self.color, self.depth, self.labels, *self.metadata) if path is not None]

    def read(self) -> Frame:
        if self.depth is not None:
            self._check_present(self.depth, "depth map")
        camera = StatedCamera(self.camera, self.stated_scale)
        return read_frame(
            self.color,
            self.depth,
            camera,
            depth_scale=self.depth_scale,
            depth_format=self.depth_format,
            calibration=self.calibration,
            name=self.name,
            timestamp=self.timestamp,
        )

    def read_truth(self) -> tuple[Labels, Mask]:
        """The int32 object ids, with 0 for background, and the mask of unscored pixels, whose id is 0."""
        if self.labels is None:
            raise ValueError(f"frame {self.name!r} has no labels: its set needs a labels/ folder")
        self._check_present(self.labels, "labels")
        ids = read_ids(self.labels)
        height, width = image_shape(self.color)
        if ids.shape != (height, width):
            raise ValueError(
                f"{self.labels} is {ids.shape[1]}x{ids.shape[0]}, but {self.color} is {width}x{height}: "
                "labels must have the size of the colour image"
            )
        void = ids == UNSCORED_IN_8_BITS if ids.dtype == np.uint8 else np.zeros(ids.shape, bool)
        return np.where(void, 0, ids).astype(np.int32), void

    def _check_present(self, path: Path, what: str) -> None:
        if not path.exists():
            raise FileNotFoundError(
                f"frame {self.name!r} has no {what}: add {path}, in any image format, or remove {self.color}"
            )


def list_frames(
    folder: PathLike,
    *,
    depth_scale: float | None = None,
    camera: Camera | PathLike | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
) -> list[FrameFiles]:
    """The frames of a folder, in natural order: "2" comes before "10".

    Only color/ is required. A TUM sequence or a BOP scene is known by its files. The options are those of
    `read_frame`, and override what the folder states.
    """
    root = Path(folder)
    if not root.exists():
        raise FileNotFoundError(f"{root} does not exist")
    if not root.is_dir():
        raise NotADirectoryError(f"{root} is a file, but a folder of color/ and depth/ is needed")
    check_options(camera, depth_scale, depth_format, calibration)
    color_folder = _first_present(root, _COLOR_FOLDERS) or root / "color"
    colors, depths, labels = map(images_by_stem, (color_folder, root / "depth", root / "labels"))
    if not colors:
        raise ValueError(f"{root} has no frames: put the colour images in {color_folder}")
    if camera is None and calibration is None:
        camera = _first_present(root, _CAMERA_FILES)
    cameras = read_camera_file(camera) if isinstance(camera, str | os.PathLike) else None
    fallback = StatedCamera(camera if isinstance(camera, Camera) else None)

    pairs: Sequence[tuple[float | None, Path, Path | None]]
    if color_folder.name == "rgb" and tum.is_tum(root, colors):
        pairs, lists = tum.pair_by_time(root, colors, depths or {}), [root / name for name in tum.LISTS]
        sized = image_shape(next(iter(colors.values()))) == (tum.CAMERA.height, tum.CAMERA.width)
        fallback = StatedCamera(
            fallback.camera or (tum.CAMERA if sized and calibration is None else None), tum.DEPTH_SCALE
        )
    else:
        lists = [root / TIMESTAMPS_FILE]
        times = read_timestamps(lists[0]) if lists[0].exists() else {}
        if times and times.keys().isdisjoint(colors):
            raise ValueError(f"{lists[0]} names none of the frames: give file stems, with any leading zeros")
        names = sorted(colors, key=_natural_order)
        pairs = [(times.get(name), colors[name], _expected(root / "depth", depths, name)) for name in names]

    given = [Path(path) for path in (camera, calibration) if isinstance(path, str | os.PathLike)]
    metadata = (*given, *filter(Path.exists, lists))
    rig = load_calibration(calibration)
    frames = []
    for time, color, depth in pairs:
        view = cameras.view(color.stem) if cameras else fallback
        frames.append(
            FrameFiles(
                color.stem, color, depth, _expected(root / "labels", labels, color.stem), view.camera,
                depth_scale, depth_format, rig, time, metadata, view.depth_scale or fallback.depth_scale,
            )
        )  # fmt: skip
    return frames


def labelled_frames(folder: PathLike, **options: Any) -> list[FrameFiles]:
    """As `list_frames`, but a set without labels is refused."""
    frames = list_frames(folder, **options)
    if not any(files.labels is not None and files.labels.exists() for files in frames):
        raise ValueError(
            f"{folder} has no labels: put an image of object ids for each frame in "
            f"{Path(folder) / 'labels'}, named like its colour image"
        )
    return frames


def _first_present(root: Path, names: Sequence[str]) -> Path | None:
    return next((root / name for name in names if (root / name).exists()), None)


def _expected(folder: Path, images: dict[str, Path] | None, name: str) -> Path | None:
    return None if images is None else images.get(name, folder / f"{name}.png")


def images_by_stem(folder: Path) -> dict[str, Path] | None:
    if not folder.is_dir():
        return None
    images: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix.lower() not in IMAGE_SUFFIXES or path.is_dir():
            continue
        if images.setdefault(path.stem, path) != path:
            raise ValueError(f"{images[path.stem]} and {path} are both frame {path.stem!r}: remove one")
    return images


def _natural_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
