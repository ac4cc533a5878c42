"""Which part of a frame each of the given files holds."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.colors import is_grey
from rgbdseg.geometry.depth_encodings import unpacked_bytes
from rgbdseg.geometry.depth_units import median_value
from rgbdseg.io.bundles import read_bundle
from rgbdseg.io.clouds import Parts, from_points
from rgbdseg.io.exr import read_render
from rgbdseg.io.grids import GRID_SUFFIXES
from rgbdseg.io.images import read_image
from rgbdseg.io.words import COLOR_WORDS, DEPTH_WORDS, words_of

_PHOTOGRAPH_WORDS = COLOR_WORDS | {"gray", "grey", "ir"}
_DISTANCE_WORDS = DEPTH_WORDS | {"xyz", "disp", "disparity"}
_DISTANCE_SUFFIXES = (".pfm", *GRID_SUFFIXES)


def read_parts(first: PathLike | None, second: PathLike | None, *, expects_depth: bool) -> Parts:
    """From a colour image and a depth map, or from one file that holds either or both.

    `first` alone is a photograph or a depth map. `expects_depth` settles that where the name does not.
    The camera, if any, is that of the depth.
    """
    if second is None:
        if first is None:
            raise TypeError("give a colour image, a depth map, or both")
        parts = _read_first(first)
        if parts.depth is None and parts.color is not None and _is_depth(first, parts.color, expects_depth):
            parts = parts._replace(color=None, depth=parts.color)
        return _as_depth_map(parts, first)
    parts = read_bundle(second) or Parts(depth=read_image(second))
    if parts.depth is None:
        raise ValueError(f"{second} holds no depth, so the files look swapped: give the colour image first")
    if first is not None:
        given = _read_first(first)
        if given.color is None or (given.depth is not None and parts.depth.dtype == np.uint8):
            raise ValueError(
                f"{first} holds depth, so the files look swapped: give it alone, or after the colour image"
            )
        parts = parts._replace(color=given.color)
    return _as_depth_map(parts, second)


def _read_first(path: PathLike) -> Parts:
    if Path(path).suffix.lower() == ".exr":
        return read_render(path)
    return read_bundle(path) or Parts(read_image(path))


def _as_depth_map(parts: Parts, path: PathLike) -> Parts:
    """Three channels that differ are points, or the bytes of a number."""
    depth = parts.depth
    if depth is None or depth.ndim != 3 or depth.dtype.kind not in "uif" or is_grey(depth):
        return parts
    if depth.dtype.kind == "u":
        return parts._replace(depth=unpacked_bytes(depth))
    fitted = from_points(depth[..., :3], path)
    return parts._replace(depth=fitted.depth, camera=parts.camera or fitted.camera)


def _is_depth(path: PathLike, image: NDArray[Any], expects_depth: bool) -> bool:
    if image.dtype.kind not in "uif" or image.dtype.itemsize == 1 or image.ndim not in (2, 3):
        return False
    file = Path(path)
    names = [set(words_of(name)) for name in (file.stem, file.parent.name)]
    said = next((words for words in names if words & (_DISTANCE_WORDS | _PHOTOGRAPH_WORDS)), set())
    if not is_grey(image):
        # Left of the axis, x is negative, as no colour is.
        return image.dtype.kind != "u" and (
            "xyz" in said or np.mean(image[..., 0] < 0) > np.mean(image[..., 2] < 0) + 0.05
        )
    if said:
        return bool(said & _DISTANCE_WORDS)
    return (
        expects_depth or file.suffix.lower() in _DISTANCE_SUFFIXES or _is_smooth(np.atleast_3d(image)[..., 0])
    )


def _is_smooth(grey: NDArray[Any]) -> bool:
    """Within a surface, depth changes by well under 1% a pixel. A photograph has grain and texture."""
    typical = median_value(grey)
    if not typical < 30_000:  # the upper half of 16 bits is where photographs lie, and not millimetres
        return False
    values = np.where(np.isfinite(grey) & (grey > 0), grey, np.nan)[::4].astype(np.float32)
    bends = np.abs(np.diff(values, 2))
    bends = bends[~np.isnan(bends)]
    return bool(bends.size and np.quantile(bends, 0.6) < 0.01 * typical)
