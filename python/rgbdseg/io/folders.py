"""Folders of color/, depth/, labels/ and camera.json, paired by file stem."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rgbdseg.arrays import Labels, Mask
from rgbdseg.camera import Camera
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import PathLike
from rgbdseg.io.cameras import read_camera
from rgbdseg.io.frames import check_options, load_calibration, read_frame
from rgbdseg.io.images import IMAGE_SUFFIXES, image_shape, read_ids
from rgbdseg.io.timestamps import TIMESTAMPS_FILE, read_timestamps

if TYPE_CHECKING:
    from rgbdseg.calibration import Calibration

UNSCORED_IN_8_BITS = 255


@dataclass(frozen=True)
class FrameFiles:
    """Where one frame is kept. Nothing is read until asked for, so it is cheap to send to a worker.

    `depth` and `labels` are None if the set has no such folder. If the folder lacks this frame, they
    name the file that was expected, so that one gap fails that frame and not the whole set.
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

    @property
    def sources(self) -> list[Path]:
        """Every file that the frame comes from: its images, then the `metadata` that described them."""
        return [path for path in (self.color, self.depth, self.labels, *self.metadata) if path is not None]

    def read(self) -> Frame:
        if self.depth is not None:
            self._check_present(self.depth, "depth map")
        return read_frame(
            self.color,
            self.depth,
            self.camera,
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

    Only color/ is required. `camera` overrides camera.json, and `depth_scale` is metres per unit.
    """
    root = Path(folder)
    if not root.exists():
        raise FileNotFoundError(f"{root} does not exist")
    if not root.is_dir():
        raise NotADirectoryError(f"{root} is a file, but a folder of color/ and depth/ is needed")
    colors, depths, labels = (_images_by_stem(root / part) for part in ("color", "depth", "labels"))
    if not colors:
        raise ValueError(f"{root} has no frames: put the colour images in {root / 'color'}")
    check_options(camera, depth_scale, depth_format, calibration)
    if camera is None and calibration is None and (root / "camera.json").exists():
        camera = root / "camera.json"
    times = read_timestamps(root / TIMESTAMPS_FILE) if (root / TIMESTAMPS_FILE).exists() else {}
    metadata = tuple(Path(path) for path in (camera, calibration) if isinstance(path, str | Path))
    rig = load_calibration(calibration)
    if camera is not None and not isinstance(camera, Camera):
        camera = read_camera(camera)
    return [
        FrameFiles(
            name,
            colors[name],
            None if depths is None else depths.get(name, root / "depth" / f"{name}.png"),
            None if labels is None else labels.get(name, root / "labels" / f"{name}.png"),
            camera,
            depth_scale,
            depth_format,
            rig,
            times.get(name),
            metadata,
        )
        for name in sorted(colors, key=_natural_order)
    ]


def labelled_frames(folder: PathLike, **options: Any) -> list[FrameFiles]:
    """As `list_frames`, but a set without labels is refused."""
    frames = list_frames(folder, **options)
    if not any(files.labels is not None and files.labels.exists() for files in frames):
        raise ValueError(
            f"{folder} has no labels: put an image of object ids for each frame in "
            f"{Path(folder) / 'labels'}, named like its colour image"
        )
    return frames


def _images_by_stem(folder: Path) -> dict[str, Path] | None:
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
