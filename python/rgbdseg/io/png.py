"""PNG of the two kinds that a depth camera's frames and our results have: 8-bit RGB and 16-bit grey.

With OpenCV's codec they take half of a batch's time. ISA-L packs and unpacks them two or three times as fast.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from rgbdseg import _core

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB, _GREY = b"\x08\x02\0\0\0", b"\x10\0\0\0\0"  # the header's last fields; neither is interlaced
_UP_FILTER = 2


class DamagedPng(ValueError):
    pass


def is_camera_png(data: bytes) -> bool:
    return data.startswith(SIGNATURE) and data[12:16] == b"IHDR" and data[24:29] in (_RGB, _GREY)


def decode_png(data: bytes) -> NDArray[Any]:
    """uint8 (H, W, 3) or uint16 (H, W), for a file that `is_camera_png`."""
    width, height = struct.unpack_from(">II", data, 16)
    pixel_bytes = 3 if data[24:29] == _RGB else 2
    size = height * (1 + width * pixel_bytes)
    try:
        # Room for one more byte lets it read on to the stream's checksum.
        rows = isal_zlib.decompressobj().decompress(b"".join(_image_data(memoryview(data))), size + 1)
        pixels = _core.unfilter_png(np.frombuffer(rows, np.uint8, size).reshape(height, -1), pixel_bytes)
    except (ValueError, struct.error, isal_zlib.error) as error:  # type: ignore[misc]  # its stub errs
        raise DamagedPng(error) from None
    return pixels.reshape(height, width, 3) if pixel_bytes == 3 else pixels.view(">u2").astype(np.uint16)


def encode_png(image: NDArray[Any]) -> bytes:
    """From uint8 (H, W, 3), or from (H, W) integers under 65,536."""
    height, width = image.shape[:2]
    values = (
        np.ascontiguousarray(image, np.uint8 if image.ndim == 3 else ">u2").view(np.uint8).reshape(height, -1)
    )
    rows = np.empty((height, 1 + values.shape[1]), np.uint8)
    rows[:, 0], rows[0, 1:] = _UP_FILTER, values[0]
    np.subtract(values[1:], values[:-1], out=rows[1:, 1:])
    header = struct.pack(">II", width, height) + (_RGB if image.ndim == 3 else _GREY)
    parts = [SIGNATURE]
    for kind, body in ((b"IHDR", header), (b"IDAT", isal_zlib.compress(rows.data, 1)), (b"IEND", b"")):
        checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
        parts += [struct.pack(">I4s", len(body), kind), body, struct.pack(">I", checksum)]
    return b"".join(parts)


def _image_data(data: memoryview) -> Iterator[memoryview]:
    start, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        (checksum,) = struct.unpack_from(">I", data, end)
        if kind in (b"IHDR", b"IDAT") and checksum != isal_zlib.crc32(data[start + 4 : end]):
            raise ValueError("a chunk has the wrong checksum")
        if kind == b"IDAT":
            yield data[start + 8 : end]
        start = end + 4
