"""Image files to arrays and back."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import check_size
from rgbdseg.io.array_files import is_image_shape, read_npy
from rgbdseg.io.bundles import read_bundle
from rgbdseg.io.exr import read_exr
from rgbdseg.io.grids import GRID_SUFFIXES, read_grid
from rgbdseg.io.headers import Header, is_whole, open_with_pillow, read_header
from rgbdseg.io.png import DamagedPng, decode_png, encode_png, is_camera_png
from rgbdseg.io.realsense_viewer import read_raw
from rgbdseg.io.unread_formats import why_unread

MOST_PNG_IDS = 65535
_MOST_BYTES_A_PIXEL, _MOST_OTHER_BYTES = 32, 256 * 2**20
IMAGE_SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".pnm", ".pfm", ".exr", ".npy",
    ".pcd",
)  # fmt: skip


def read_image(path: PathLike, *, indices: bool = False, alpha: bool = False) -> NDArray[Any]:
    """The pixels as stored, whatever an orientation tag says, with colour channels in RGB order.

    With `indices`, a palette image gives those and not its colours. With `alpha`, transparency is kept.
    """
    if reader := _ARRAY_READERS.get(Path(path).suffix.lower()):
        return reader(path)
    header = _checked_header(path)
    data = Path(path).read_bytes()
    if not is_whole(data):
        raise _unreadable(path)
    try:
        if indices and header.palette:
            image = np.array(open_with_pillow(data))
        elif header.format == "JPEG":  # OpenCV may fill the rest of a truncated one with grey
            picture = open_with_pillow(data)
            image = np.array(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))
        elif is_camera_png(data) and not alpha:
            image = decode_png(data)
        else:
            decoded = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
            if decoded is None:
                raise _unreadable(path)
            image = _rgb_order(decoded) if decoded.ndim == 3 and decoded.shape[2] > 2 else decoded
            if alpha and decoded.shape[2:] == (4,):
                image = np.dstack([image, decoded[..., 3]])
    except (OSError, SyntaxError, cv2.error, DamagedPng):
        raise _unreadable(path) from None
    return _turned_back(image, header.orientation) if header.format == "TIFF" else image


def image_shape(path: PathLike) -> tuple[int, int]:
    """(height, width); a picture is not decoded for it."""
    parts = read_bundle(path)
    if parts is not None or Path(path).suffix.lower() in _ARRAY_READERS:
        image = read_image(path) if parts is None else parts.depth if parts.color is None else parts.color
        height, width = np.asarray(image).shape[:2]
        return height, width
    header = _checked_header(path)
    return header.height, header.width


def is_shown_sideways(path: PathLike) -> bool:
    """Whether viewers give the image a quarter turn."""
    return orientation_of(path) > 4


def orientation_of(path: PathLike) -> int:
    """The EXIF tag by which viewers turn the image: 1, for not at all, to 8."""
    if not Path(path).is_file():
        return 1
    with Path(path).open("rb") as file:
        header = read_header(file)
    return header.orientation if header is not None and header.orientation in range(1, 9) else 1


def pfm_factor(path: PathLike) -> float:
    """OpenCV divides a PFM's values by a number in its header, but disparity is stored as it is."""
    with Path(path).open("rb") as file:
        words = file.read(128).split()
    return abs(float(words[3])) if words[0] in (b"Pf", b"PF") else 1.0


def _rgb_order(bgr: NDArray[Any]) -> NDArray[Any]:
    # Copying a reversed view is many times slower, but OpenCV converts only some types.
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB) if bgr.dtype == np.uint8 else bgr[..., 2::-1]


def _checked_header(path: PathLike) -> Header:
    with Path(path).open("rb") as file:
        header = read_header(file)
    if header is None:
        raise _unreadable(path)
    check_size(header.width, header.height, str(path))
    length = Path(path).stat().st_size
    if length > header.width * header.height * _MOST_BYTES_A_PIXEL + _MOST_OTHER_BYTES:
        raise ValueError(
            f"{path} has {length >> 20} MB, over the limit for an image of {header.width}x{header.height}: "
            "save one image in each file"
        )
    return header


def _unreadable(path: PathLike) -> ValueError:
    with Path(path).open("rb") as file:
        return ValueError(f"{path} {why_unread(file.read(64))}")


def _turned_back(image: NDArray[Any], orientation: int) -> NDArray[Any]:
    """TIFF decoders obey the orientation tag even when asked not to."""
    image = image[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    return image.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else image


def _read_npy(path: PathLike) -> NDArray[Any]:
    array = read_npy(path)
    if not is_image_shape(array.shape):
        raise ValueError(f"{path} has the shape {array.shape}: save one image, as (H, W) or (H, W, 3)")
    return array


_ARRAY_READERS = {
    ".exr": read_exr,
    ".npy": _read_npy,
    ".raw": read_raw,
    **dict.fromkeys(GRID_SUFFIXES, read_grid),
}


def read_mask(path: PathLike) -> Mask:
    """True where the image is not black. What is transparent is left out."""
    image = np.atleast_3d(read_image(path, alpha=True))
    has_alpha = image.shape[2] in (2, 4)
    mask = (image[..., :-1] if has_alpha else image).any(axis=2)
    if has_alpha and not (opaque := image[..., -1] > image[..., -1].max() / 2).all():
        mask = opaque & mask if (opaque & mask).any() else opaque  # the paint may be black
    if not mask.any():
        raise ValueError(f"{path} is all black or transparent, so as a mask it leaves out every pixel")
    return np.asarray(mask)


def encode_depth(depth: Floats, *, exact: bool = False) -> tuple[str, bytes]:
    """A file suffix and contents: a 16-bit PNG of millimetres, or else a float TIFF of metres.

    The TIFF is for depth past 65 m and, with `exact`, for any that millimetres would round.
    """
    millimetres = np.nan_to_num(depth) * 1000
    whole = np.rint(millimetres)
    rounded = exact and (np.abs(millimetres - whole) > 3e-7 * millimetres).any()  # beyond float32's own error
    if rounded or whole.max() >= 2**16 - 1:
        return ".tiff", cv2.imencode(".tiff", depth)[1].tobytes()
    return ".png", encode_png(whole)


def encode_color(color: Bytes) -> bytes:
    return encode_png(color)


def encode_labels(labels: Labels) -> bytes:
    """A 16-bit PNG."""
    if labels.max() > MOST_PNG_IDS:
        raise ValueError(f"ids up to {labels.max()} do not fit a 16-bit PNG: raise the method's min_size")
    return encode_png(labels)
