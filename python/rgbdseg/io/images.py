"""Image files to arrays and back."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.io.atomic import PathLike

MOST_PNG_IDS = 65535


def read_image(path: PathLike) -> NDArray[Any]:
    """The pixels as stored, with colour channels in RGB order."""
    data = np.frombuffer(Path(path).read_bytes(), np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
    if image is None:
        raise ValueError(f"{path} is not an image, or is truncated")
    return image[..., 2::-1] if image.ndim == 3 else image


def read_mask(path: PathLike) -> Mask:
    """True where the image is not black."""
    return np.asarray(np.atleast_3d(read_image(path)).any(axis=2))


def encode_depth(depth: Floats) -> tuple[str, bytes]:
    """A file suffix and contents: a 16-bit PNG of millimetres, or a float TIFF of metres past 65 m."""
    millimetres = np.rint(np.nan_to_num(depth) * 1000)
    suffix, values = (
        (".png", millimetres.astype(np.uint16)) if millimetres.max() < 2**16 else (".tiff", depth)
    )
    return suffix, cv2.imencode(suffix, values)[1].tobytes()


def encode_color(color: Bytes) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(color, cv2.COLOR_RGB2BGR))[1].tobytes()


def encode_labels(labels: Labels) -> bytes:
    """A 16-bit PNG."""
    if labels.max() > MOST_PNG_IDS:
        raise ValueError(f"ids up to {labels.max()} do not fit a 16-bit PNG: raise the method's min_size")
    return cv2.imencode(".png", labels.astype(np.uint16))[1].tobytes()
