"""Folders of color/, depth/, labels/ and camera.json, paired by file stem."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rgbdseg.arrays import Labels, Mask
from rgbdseg.camera import Camera
from rgbdseg.checks import check_number
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import PathLike
from rgbdseg.io.cameras import read_camera
from rgbdseg.io.frames import read_frame
from rgbdseg.io.images import IMAGE_SUFFIXES, image_shape, read_ids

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

    def read(self) -> Frame:
        if self.depth is not None:
            self._check_present(self.depth, "depth map")
        return read_frame(self.color, self.depth, self.camera, depth_scale=self.depth_scale)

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
    folder: PathLike, *, depth_scale: float | None = None, camera: Camera | PathLike | None = None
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
    if depth_scale is not None:
        depth_scale = check_number("depth_scale", depth_scale, positive=True)
    if camera is None and (root / "camera.json").exists():
        camera = root / "camera.json"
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
        )
        for name in sorted(colors, key=_natural_order)
    ]


def labelled_frames(
    folder: PathLike, *, depth_scale: float | None = None, camera: Camera | PathLike | None = None
) -> list[FrameFiles]:
    """As `list_frames`, but a set without labels is refused."""
    frames = list_frames(folder, depth_scale=depth_scale, camera=camera)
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
