"""Views of the board: their images, and the corners found in them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg.calibration.board import Board
from rgbdseg.io.images import IMAGE_SUFFIXES, read_image
from rgbdseg.io.layout.walking import list_folder

Image = NDArray[Any] | PathLike
Size = tuple[int, int]
PARTS = ("color", "ir", "raw")


@dataclass(frozen=True, eq=False)
class View:
    """One position of the board, as arrays or files. `raw` is a Kinect v1's 11-bit disparity."""

    name: str
    color: Image | None = None
    ir: Image | None = None
    raw: Image | None = None


@dataclass(frozen=True)
class Sightings:
    """By camera ("color" or "ir"): the image size, and the corners in each view that shows them."""

    sizes: dict[str, Size]
    corners: dict[str, dict[str, Doubles]]
    rejected: dict[str, str]


def list_views(folder: PathLike) -> list[View]:
    """The images in color/, ir/ and raw/, in any letter case, paired by file stem."""
    root = Path(folder)
    folders = {name.lower(): root / name for name in list_folder(root)[1]} if root.is_dir() else {}
    parts = [_images_by_stem(folders[part]) if part in folders else {} for part in PARTS]
    if not parts[0]:
        raise ValueError(f"{folder} has no views: put the images in color/ and ir/ there, under equal names")
    return [View(name, *(part.get(name) for part in parts)) for name in sorted({*parts[0], *parts[1]})]


def _images_by_stem(folder: Path) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for path, stem, suffix, _ in list_folder(folder)[0]:
        if suffix in IMAGE_SUFFIXES and images.setdefault(stem, path) != path:
            raise ValueError(f"{images[stem]} and {path} are both view {stem!r}: remove one")
    return images


def pixels(image: Image) -> NDArray[Any]:
    return image if isinstance(image, np.ndarray) else read_image(image)


def detect(views: Iterable[View], board: Board, cameras: Sequence[str]) -> Sightings:
    """Keep the views in which all of `cameras` show the board, in a position not seen before."""
    seen = Sightings({}, {camera: {} for camera in cameras}, {})
    kept = seen.corners[cameras[0]]
    for view in views:
        if view.name in kept or view.name in seen.rejected:
            raise ValueError(f"two views are named {view.name!r}: rename one")
        found = {camera: _find(view, camera, board, seen) for camera in cameras}
        corners = [points for points in found.values() if points is not None]
        if len(corners) < len(cameras):
            continue
        if twin := next((name for name in kept if board.same_place(kept[name], corners[0])), None):
            seen.rejected[view.name] = f"nearly the same as {twin}"
            continue
        for camera, points in zip(cameras, corners, strict=True):
            seen.corners[camera][view.name] = board.ordered_like(points, corners[0])
    return seen


def _find(view: View, camera: str, board: Board, seen: Sightings) -> Doubles | None:
    """Notes in `seen` the image's size, and the reason if there are no corners."""
    if getattr(view, camera) is None:
        seen.rejected.setdefault(view.name, f"no {camera} image")
        return None
    image = pixels(getattr(view, camera))
    size = image.shape[1], image.shape[0]
    if (first := seen.sizes.setdefault(camera, size)) != size:
        raise ValueError(
            f"the {camera} image of view {view.name} is {size[0]}x{size[1]}, but earlier ones are "
            f"{first[0]}x{first[1]}: give views of one resolution"
        )
    corners = board.find(image)
    if corners is None:
        seen.rejected.setdefault(view.name, f"no board found in the {camera} image")
    return corners
