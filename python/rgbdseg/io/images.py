"""Image files to arrays and back."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import check_size
from rgbdseg.io.exr import read_exr
from rgbdseg.io.headers import Header, open_with_pillow, read_header
from rgbdseg.io.pcd import is_pcd, read_pcd

MOST_PNG_IDS = 65535
IMAGE_SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".pnm", ".pfm", ".exr", ".npy",
    ".pcd",
)  # fmt: skip


def read_image(path: PathLike, *, indices: bool = False) -> NDArray[Any]:
    """The pixels as stored, whatever an orientation tag says, with colour channels in RGB order.

    With `indices`, a palette image gives those and not its colours.
    """
    if reader := _ARRAY_READERS.get(Path(path).suffix.lower()):
        return reader(path)
    data = Path(path).read_bytes()
    header = _checked_header(data, path)
    try:
        if indices and header.palette:
            image = np.array(open_with_pillow(data))
        elif header.format == "JPEG":  # OpenCV may fill the rest of a truncated one with grey
            picture = open_with_pillow(data)
            image = np.array(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))
        else:
            decoded = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
            if decoded is None:
                raise _unreadable(path)
            image = _rgb_order(decoded) if decoded.ndim == 3 and decoded.shape[2] > 2 else decoded
    except (OSError, SyntaxError, cv2.error):
        raise _unreadable(path) from None
    return _turned_back(image, header.orientation) if header.format == "TIFF" else image


def image_shape(path: PathLike) -> tuple[int, int]:
    """(height, width); a picture is not decoded for it."""
    if is_pcd(path) or Path(path).suffix.lower() in _ARRAY_READERS:
        height, width = (read_pcd(path).depth if is_pcd(path) else read_image(path)).shape[:2]
        return height, width
    header = _checked_header(Path(path).read_bytes(), path)
    return header.height, header.width


def is_shown_sideways(path: PathLike) -> bool:
    """Whether viewers give the image a quarter turn."""
    header = read_header(Path(path).read_bytes())
    return header is not None and header.orientation in (5, 6, 7, 8)


def _rgb_order(bgr: NDArray[Any]) -> NDArray[Any]:
    # Copying a reversed view is many times slower, but OpenCV converts only some types.
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB) if bgr.dtype == np.uint8 else bgr[..., 2::-1]


def _checked_header(data: bytes, path: PathLike) -> Header:
    header = read_header(data)
    if header is None:
        raise _unreadable(path)
    check_size(header.width, header.height, str(path))
    return header


def _unreadable(path: PathLike) -> ValueError:
    return ValueError(f"{path} is not an image, or is truncated: copy it again, or export it as PNG")


def _turned_back(image: NDArray[Any], orientation: int) -> NDArray[Any]:
    """TIFF decoders obey the orientation tag even when asked not to."""
    image = image[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    return image.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else image


def _read_npy(path: PathLike) -> NDArray[Any]:
    try:
        array = np.lib.format.open_memmap(path, "r")  # reads only the header, and never unpickles
    except (ValueError, SyntaxError, TokenError):
        raise ValueError(
            f"{path} is not an array of numbers, or is truncated: write it with np.save"
        ) from None
    if array.ndim not in (2, 3) or array.size == 0 or (array.ndim == 3 and array.shape[2] > 4):
        raise ValueError(f"{path} has the shape {array.shape}: save one image, as (H, W) or (H, W, 3)")
    check_size(array.shape[1], array.shape[0], str(path))
    return np.array(array, array.dtype.newbyteorder("="))


_ARRAY_READERS = {".exr": read_exr, ".npy": _read_npy}


def read_mask(path: PathLike) -> Mask:
    """True where the image is not black."""
    return np.asarray(np.atleast_3d(read_image(path)).any(axis=2))


def encode_depth(depth: Floats, *, exact: bool = False) -> tuple[str, bytes]:
    """A file suffix and contents: a 16-bit PNG of millimetres, or else a float TIFF of metres.

    The TIFF is for depth past 65 m and, with `exact`, for any that millimetres would round.
    """
    millimetres = np.nan_to_num(depth) * 1000
    whole = np.rint(millimetres)
    rounded = exact and (np.abs(millimetres - whole) > 3e-7 * millimetres).any()  # beyond float32's own error
    suffix, values = (
        (".tiff", depth) if rounded or whole.max() >= 2**16 - 1 else (".png", whole.astype(np.uint16))
    )
    return suffix, cv2.imencode(suffix, values)[1].tobytes()


def encode_color(color: Bytes) -> bytes:
    # A photograph has no runs worth looking for.
    strategy = (cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY)
    return cv2.imencode(".png", cv2.cvtColor(color, cv2.COLOR_RGB2BGR), strategy)[1].tobytes()


def encode_labels(labels: Labels) -> bytes:
    """A 16-bit PNG."""
    if labels.max() > MOST_PNG_IDS:
        raise ValueError(f"ids up to {labels.max()} do not fit a 16-bit PNG: raise the method's min_size")
    return cv2.imencode(".png", labels.astype(np.uint16))[1].tobytes()
