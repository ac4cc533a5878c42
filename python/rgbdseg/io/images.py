"""Image files to arrays and back."""

from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.io.atomic import PathLike

MOST_PNG_IDS = 65535
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".pnm", ".pfm")
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_HEADER_SIZE = 26  # ends with width, height, bit depth and colour type
_PNG_PALETTE = b"\x03"


def read_image(path: PathLike) -> NDArray[Any]:
    """The pixels as stored, with colour channels in RGB order."""
    data = np.frombuffer(Path(path).read_bytes(), np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
    if image is None:
        raise ValueError(f"{path} is not an image, or is truncated")
    return image[..., 2::-1] if image.ndim == 3 else image


def image_shape(path: PathLike) -> tuple[int, int]:
    """(height, width); a PNG is not decoded for it."""
    header = _png_header(path)
    if header:
        return int.from_bytes(header[20:24], "big"), int.from_bytes(header[16:20], "big")
    height, width = read_image(path).shape[:2]
    return height, width


def read_ids(path: PathLike) -> NDArray[np.integer]:
    """An (H, W) image of ids, in the file's own integer type. A palette PNG gives its indices."""
    if Path(path).suffix.lower() in (".jpg", ".jpeg"):
        raise ValueError(f"{path} is a JPEG, whose compression changes ids: save labels as PNG")
    ids = _palette_indices(path) if _png_header(path).endswith(_PNG_PALETTE) else read_image(path)
    if ids.ndim == 3:
        if (ids != ids[..., :1]).any():
            raise ValueError(f"{path} holds colours, not ids: save labels as a grey or palette PNG")
        ids = ids[..., 0]
    if ids.dtype.kind not in "ui" or ids.min() < 0 or ids.max() > np.iinfo(np.int32).max:
        raise ValueError(f"{path} must hold integer ids from 0 to 2**31 - 1: save labels as a 16-bit PNG")
    return ids


def _png_header(path: PathLike) -> bytes:
    """Empty if the file is not a PNG."""
    with Path(path).open("rb") as file:
        header = file.read(_PNG_HEADER_SIZE)
    return header if header.startswith(_PNG_START) and len(header) == _PNG_HEADER_SIZE else b""


def _palette_indices(path: PathLike) -> Bytes:
    # OpenCV would replace the indices by their colours.
    from PIL import Image

    data = BytesIO(Path(path).read_bytes())
    try:
        return np.array(Image.open(data))
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError(f"{path} is not an image, or is truncated") from None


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
