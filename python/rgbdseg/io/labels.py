"""Files that say which object each pixel shows."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg.io.annotations import UNSCORED, read_annotations
from rgbdseg.io.images import image_shape, read_image

UNSCORED_IN_8_BITS = 255
_MOST_RARE_COLORS, _RARE_PIXELS = 16, 4


def read_ids(path: PathLike, *, colors: bool = False) -> NDArray[np.integer]:
    """An (H, W) image of ids, in the file's own integer type.

    A palette image gives its indices, and with `colors` a colour image gives each as 0xRRGGBB.
    What is transparent in it is 0.
    """
    if Path(path).suffix.lower() in (".jpg", ".jpeg"):
        raise ValueError(f"{path} is a JPEG, whose compression changes ids: save labels as PNG")
    ids = read_image(path, indices=True, alpha=colors)
    if ids.ndim == 3 and ids.shape[2] in (2, 4):
        ids = ids[..., :-1] * (ids[..., -1:] > 0)
    if ids.ndim == 3:
        grey = (ids == ids[..., :1]).all()
        if not (grey or colors):
            raise ValueError(f"{path} holds colours, not ids: save labels as a grey or palette PNG")
        ids = ids[..., 0] if grey else _from_colors(path, ids)
    if ids.dtype.kind not in "ui" or ids.min() < 0 or ids.max() > np.iinfo(np.int32).max:
        raise ValueError(f"{path} must hold integer ids from 0 to 2**31 - 1: save labels as a 16-bit PNG")
    return ids


def read_truth(
    path: Path, image: Path, masks: Sequence[Path] = (), background: Collection[int] = ()
) -> tuple[Labels, Mask]:
    """The (H, W) int32 ids of the objects in `image`, with 0 for background, and the unscored pixels.

    Args:
        path: an image of ids or colours, or a LabelMe or COCO file.
        masks: in its place, an image for each object, which get the ids from 1.
        background: other ids than 0 that are background.
    """
    shape = image_shape(image)
    ids: NDArray[Any]
    if masks:
        ids = np.zeros(shape, np.int32)
        for number, mask in enumerate(masks, 1):
            ids[_sized(read_ids(mask, colors=True), mask, image, shape) > 0] = number
    elif path.suffix.lower() == ".json":
        ids = read_annotations(path, image, shape)
    else:
        ids = _sized(read_ids(path, colors=True), path, image, shape)
    void = ids == (UNSCORED_IN_8_BITS if ids.dtype == np.uint8 else UNSCORED)
    behind = np.isin(ids, list(background))
    return np.where(void | behind, 0, ids).astype(np.int32), void & ~behind


def _from_colors(path: PathLike, colors: NDArray[Any]) -> NDArray[Any]:
    if colors.dtype != np.uint8:
        raise ValueError(f"{path} holds neither ids nor 8-bit colours: save labels as a grey or RGB PNG")
    ids = colors.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    counts = np.unique(ids, return_counts=True)[1]
    if (rare := (counts <= _RARE_PIXELS).sum()) > max(_MOST_RARE_COLORS, counts.size / 2):
        raise ValueError(
            f"{path} has {counts.size} colours, {rare} of them on a few pixels only, as a photograph or "
            "smoothed edges give: paint each object in one flat colour"
        )
    return ids


def _sized(values: NDArray[Any], path: Path, image: Path, shape: tuple[int, int]) -> NDArray[Any]:
    if values.shape != shape:
        raise ValueError(
            f"{path} is {values.shape[1]}x{values.shape[0]}, but {image} is {shape[1]}x{shape[0]}: "
            "labels must have the size of the colour image"
        )
    return values
