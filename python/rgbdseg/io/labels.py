"""Files that say which object each pixel shows."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.io.images import read_image


def read_ids(path: PathLike) -> NDArray[np.integer]:
    """An (H, W) image of ids, in the file's own integer type. A palette image gives its indices."""
    if Path(path).suffix.lower() in (".jpg", ".jpeg"):
        raise ValueError(f"{path} is a JPEG, whose compression changes ids: save labels as PNG")
    ids = read_image(path, indices=True)
    if ids.ndim == 3:
        if (ids != ids[..., :1]).any():
            raise ValueError(f"{path} holds colours, not ids: save labels as a grey or palette PNG")
        ids = ids[..., 0]
    if ids.dtype.kind not in "ui" or ids.min() < 0 or ids.max() > np.iinfo(np.int32).max:
        raise ValueError(f"{path} must hold integer ids from 0 to 2**31 - 1: save labels as a 16-bit PNG")
    return ids
