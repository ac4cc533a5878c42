"""What an image file says of itself, read without decoding it."""

from __future__ import annotations

import os
import re
import struct
import warnings
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from rgbdseg.io import png

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_START_BYTES, _MOST_TAG_BYTES, _MOST_WEBP_BYTES = 4096, 4 * 2**20, 128 * 2**20
_PNG_PALETTE = 3
_NETPBM = re.compile(rb"P[1-6fF](?:\s|#[^\r\n]*[\r\n])+(\d+)(?:\s|#[^\r\n]*[\r\n])+(\d+)\s")
_TIFF_STARTS = {b"II*\0": 8, b"MM\0*": 8, b"II+\0": 16}  # and the length of the header
_TIFF_PALETTE = 3
_WIDTH, _HEIGHT, _PHOTOMETRIC = 256, 257, 262
_STRIPS, _TILES = (273, 279), (324, 325)  # offsets and lengths
ORIENTATION = 274
_EXIF, _TIME_TAGS = 0x8769, (36867, 36868, 306)  # when it was taken, digitised and last saved


class Header(NamedTuple):
    format: str
    width: int
    height: int
    palette: bool = False
    orientation: int = 1


def read_header(file: BinaryIO) -> Header | None:
    """None if the file is no image that we read, or is plainly cut short. Only its start is read."""
    start, length = file.read(_START_BYTES), os.fstat(file.fileno()).st_size
    try:
        if start.startswith(png.SIGNATURE):
            width, height, _, kind = struct.unpack_from(">IIBB", start, 16)
            return Header("PNG", width, height, kind == _PNG_PALETTE)
        if match := _NETPBM.match(start):
            return Header("NETPBM", int(match[1]), int(match[2]))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's remarks on damaged tags
            if start[:4] in _TIFF_STARTS:
                return _tiff_header(start, file, length)
            # Pillow opens only a whole WebP.
            image = open_with_pillow(
                start + file.read(_MOST_WEBP_BYTES if start[:2] == b"RI" else _MOST_TAG_BYTES)
            )
            orientation = image.getexif().get(ORIENTATION, 1)
            return Header(str(image.format), *image.size, image.mode == "P", orientation)
    except (OSError, SyntaxError, KeyError, TypeError, ValueError, OverflowError, struct.error):
        return None


def read_exif_time(path: Path) -> str:
    """Such as "2024:03:13 14:17:28", or empty. No pixels are decoded."""
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = file.read(_START_BYTES)
            if not start.startswith((b"\xff\xd8", b"RIFF", *_TIFF_STARTS)) and b"eXIf" not in start:
                return ""  # without the time that Pillow takes to load
            file.seek(0)
            image = _pillow_readers()[start[:2]](file)
            if image.format == "PNG" and "exif" not in image.info:
                return ""  # Pillow would decode it all, to look behind the pixels
            exif = image.getexif()
            tags = {**exif, **exif.get_ifd(_EXIF)}
    except Exception:  # Pillow's errors share no base, and reading the pixels names the fault
        return ""
    return next((str(tags[tag]) for tag in _TIME_TAGS if tags.get(tag)), "")


def is_whole(data: bytes) -> bool:
    """False for a PNG without its end, which OpenCV may decode in part."""
    return not data.startswith(png.SIGNATURE) or data.rfind(b"\0\0\0\0IEND\xaeB`\x82") > 0


def open_with_pillow(data: bytes) -> ImageFile:
    """As `Image.open`, without its size limit, which is not ours, and for our formats only."""
    return _pillow_readers()[data[:2]](BytesIO(data))


def _pillow_readers() -> dict[bytes, type[ImageFile]]:
    """By a file's first two bytes."""
    from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, WebPImagePlugin

    return {
        b"\xff\xd8": JpegImagePlugin.JpegImageFile,
        b"BM": BmpImagePlugin.BmpImageFile,
        b"RI": WebPImagePlugin.WebPImageFile,
        b"\x89P": PngImagePlugin.PngImageFile,
        b"II": TiffImagePlugin.TiffImageFile,
        b"MM": TiffImagePlugin.TiffImageFile,
    }


def _tiff_header(start: bytes, file: BinaryIO, length: int) -> Header | None:
    # Only the tags: Pillow cannot open a TIFF of doubles, or of three floats a pixel.
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    tags = ImageFileDirectory_v2(start[: _TIFF_STARTS[start[:4]]])
    file.seek(tags.next)
    tags.load(file)
    starts, lengths = (tags[tag] for tag in (_TILES if _TILES[0] in tags else _STRIPS))
    if max(map(sum, zip(starts, lengths, strict=True))) > length:
        return None
    palette = tags.get(_PHOTOMETRIC) == _TIFF_PALETTE
    return Header("TIFF", int(tags[_WIDTH]), int(tags[_HEIGHT]), palette, tags.get(ORIENTATION, 1))
