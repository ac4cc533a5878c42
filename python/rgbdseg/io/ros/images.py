"""The pixels of sensor_msgs' Image and CompressedImage."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg.geometry.frame import check_size
from rgbdseg.io.headers import open_with_pillow

_BAYER = {
    f"bayer_{order}{8 * size}": (f"u{size}", 1, getattr(cv2, f"COLOR_Bayer{order.upper()}2RGB"))
    for order in ("rggb", "bggr", "gbrg", "grbg")
    for size in (1, 2)
}
# The type, the number of channels and the conversion to RGB, by the encoding in lower case.
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "rgb8": ("u1", 3, None), "rgba8": ("u1", 4, None), "rgb16": ("u2", 3, None), "rgba16": ("u2", 4, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB), "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "8uc3": ("u1", 3, cv2.COLOR_BGR2RGB), "8uc4": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "bgr16": ("u2", 3, cv2.COLOR_BGR2RGB), "bgra16": ("u2", 4, cv2.COLOR_BGRA2RGB),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY), "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2RGB_YUYV), "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUYV),
    "mono8": ("u1", 1, None), "8uc1": ("u1", 1, None), "mono16": ("u2", 1, None),
    "16uc1": ("u2", 1, None), "16sc1": ("i2", 1, None), "32fc1": ("f4", 1, None), "64fc1": ("f8", 1, None),
    **_BAYER,
}  # fmt: skip
DEPTH_ENCODINGS = ("16uc1", "16sc1", "32fc1", "64fc1")
_DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: a format, and two numbers that quantise 1/z


def encoding_of(message: Any) -> str:
    """In lower case. For a compressed image, what it was before, or else the name of the file format."""
    stated: str = message.encoding if hasattr(message, "encoding") else message.format
    return stated.partition(";")[0].strip().lower()


def decode_image(message: Any) -> NDArray[Any]:
    """Colour in RGB order, or depth in the unit of REP 118: integer millimetres or float metres."""
    try:
        return _raw(message) if hasattr(message, "encoding") else _compressed(message)
    except (OSError, SyntaxError, LookupError, struct.error, cv2.error):
        raise ValueError(
            f"its {getattr(message, 'format', encoding_of(message))!r} image is damaged, or of a kind that "
            "is not read: record the raw topic, or JPEG or PNG"
        ) from None


def _raw(message: Any) -> NDArray[Any]:
    if (encoding := encoding_of(message)) not in _ENCODINGS:
        raise ValueError(f"the encoding {message.encoding!r} is not read: publish rgb8, 16UC1 or 32FC1")
    kind, channels, conversion = _ENCODINGS[encoding]
    stored = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    height, width, data = message.height, message.width, np.frombuffer(message.data, np.uint8)
    row = width * channels * stored.itemsize
    step = max(message.step, row)  # some publishers leave it at 0, or count pixels
    if not 0 < height * step <= data.size:
        raise ValueError(f"a {width}x{height} {message.encoding} image cannot have {data.size} bytes")
    rows = np.ascontiguousarray(data[: height * step].reshape(height, step)[:, :row])
    pixels = rows.view(stored).astype(kind, copy=False).reshape(height, width, channels)
    if conversion is not None:
        return cv2.cvtColor(pixels, conversion)
    return pixels[..., 0] if channels == 1 else pixels


def _compressed(message: Any) -> NDArray[Any]:
    data, stated, encoding = bytes(message.data), message.format.lower(), encoding_of(message)
    if "compresseddepth" not in stated or data.startswith(b"\x89PNG"):
        pixels = _picture(data)
        if encoding in _BAYER and pixels.ndim == 2:
            return cv2.cvtColor(pixels, _BAYER[encoding][2])
        # The format's second part names the order in which the channels went to OpenCV, which assumes BGR.
        return pixels[..., 2::-1] if "compressed rgb" in stated and pixels.ndim == 3 else pixels
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    values = (_run_lengths if "rvl" in stated else _picture)(data[_DEPTH_HEADER.size :])
    if encoding != "32fc1":
        return values
    with np.errstate(all="ignore"):
        return np.where(values > 0, np.float32(scale) / (values - np.float32(offset)), np.float32(np.nan))


def _picture(data: bytes) -> NDArray[Any]:
    picture = open_with_pillow(data)
    check_size(*picture.size)
    if picture.mode.startswith("I"):
        return np.asarray(picture).astype(np.uint16)
    return np.asarray(picture if picture.mode in ("L", "F", "RGB") else picture.convert("RGB"))


def _run_lengths(data: bytes) -> NDArray[np.uint16]:
    """Wilson's RVL: a count of zeros, a count of other pixels, the steps between those, and so on."""
    width, height = struct.unpack_from("<II", data)
    check_size(width, height)
    words = np.frombuffer(data, "<u4", len(data) // 4)[2:]
    nibbles = ((words[:, None] >> np.arange(28, -1, -4, dtype=np.uint32)) & 15).ravel().astype(np.int64)
    # A number has three bits in each nibble, the lowest first. The fourth bit says that more follow.
    starts = np.flatnonzero(np.concatenate([[True], nibbles[:-1] < 8]))
    places = np.arange(nibbles.size) - np.repeat(starts, np.diff(starts, append=nibbles.size))
    numbers = np.add.reduceat((nibbles & 7) << 3 * places.clip(max=10), starts)
    is_step, has_depth = np.zeros(numbers.size, bool), np.zeros(width * height, bool)
    read = filled = 0
    while filled < has_depth.size:
        zeros, count = int(numbers[read]), int(numbers[read + 1])
        is_step[read + 2 : read + 2 + count] = has_depth[filled + zeros : filled + zeros + count] = True
        read, filled = read + 2 + count, filled + zeros + count
    if filled > has_depth.size or read > numbers.size:
        raise IndexError
    depth, steps = np.zeros(has_depth.size, np.uint16), numbers[is_step]
    depth[has_depth] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return depth.reshape(height, width)
