"""Organised point clouds in PCL's format, in all three encodings."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg.io import point_lists
from rgbdseg.io.clouds import Parts, from_points

_MOST_LZF_RATIO = 88  # three bytes stand for at most 264
_AT_ORIGIN = [0, 0, 0, 1, 0, 0, 0]


class _Header(NamedTuple):
    width: int
    height: int
    fields: list[str]
    record: np.dtype[np.void]
    encoding: str
    viewpoint: Doubles | None


def read_pcd(path: PathLike) -> Parts:
    with Path(path).open("rb") as file:
        header = _read_header(file, path)
        try:
            values = _DECODERS[header.encoding](file, header.record, header.width * header.height)
        except (ValueError, struct.error):
            raise point_lists.mismatch(path) from None
    columns, shape = dict(zip(header.fields, values, strict=True)), (header.height, header.width, 3)
    points = np.stack([columns[axis][:, 0] for axis in "xyz"], axis=-1).astype(np.float32).reshape(shape)
    packed = columns.get("rgb", columns.get("rgba"))
    color = None if packed is None else _unpacked(packed[:, 0]).reshape(shape)
    return from_points(points, path, header.viewpoint)._replace(color=color)


def _read_header(file: BinaryIO, path: PathLike) -> _Header:
    lines: dict[str, list[str]] = {}
    for key, *words in point_lists.header_lines(file):
        lines[key.upper()] = words
        if "DATA" in lines:
            break
    try:
        (width,), (height,), (encoding,) = map(int, lines["WIDTH"]), map(int, lines["HEIGHT"]), lines["DATA"]
        fields = lines["FIELDS"]
        layout = zip(
            fields, lines["TYPE"], lines["SIZE"], lines.get("COUNT", ["1"] * len(fields)), strict=True
        )
        # Unnamed, because every padding field is called "_".
        record = np.dtype([("", f"<{kind.lower()}{size}", (int(count),)) for _, kind, size, count in layout])
        viewpoint = _pose([float(word) for word in lines.get("VIEWPOINT", ())])
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is not a PCD file, or its header is truncated: save it again") from None
    if encoding not in _DECODERS:
        raise ValueError(f"{path} has DATA {encoding}: save it as one of {', '.join(_DECODERS)}")
    point_lists.check_organised(width, height, record, path)
    if not {"x", "y", "z"} <= set(fields) or any(record[index].shape == (0,) for index in range(len(fields))):
        raise ValueError(f"{path} has the fields {' '.join(fields)}: it needs x, y and z, and none empty")
    return _Header(width, height, fields, record, encoding, viewpoint)


def _pose(viewpoint: list[float]) -> Doubles | None:
    """From a translation and a quaternion w, x, y, z. None for a sensor at the origin."""
    if viewpoint in ([], _AT_ORIGIN) or not np.isfinite(viewpoint).all():
        return None
    x, y, z, w, *axis = viewpoint
    sine = np.linalg.norm(np.reshape(axis, 3))
    turn = np.multiply(axis, 2 * np.arctan2(sine, w) / (sine or 1))
    return np.column_stack([cv2.Rodrigues(turn)[0], (x, y, z)])


def _compressed(file: BinaryIO, record: np.dtype[np.void], count: int) -> list[NDArray[Any]]:
    import lzf

    packed_size, size = struct.unpack("<II", file.read(8))
    packed = point_lists.read_up_to(file, min(packed_size, 2 * count * record.itemsize))
    if len(packed) != packed_size or size != count * record.itemsize or size > _MOST_LZF_RATIO * packed_size:
        raise ValueError
    data = lzf.decompress(packed, size) or b""
    # Stored field by field, not point by point.
    return [
        np.frombuffer(data, kind, count, start * count) for kind, start, *_ in (record.fields or {}).values()
    ]


_DECODERS = {
    "ascii": point_lists.read_text_points,
    "binary": point_lists.read_binary_points,
    "binary_compressed": _compressed,
}


def _unpacked(packed: NDArray[Any]) -> Bytes:
    if packed.dtype == np.float64:
        # From text, where writers print the 32 bits as an integer or as a float, whatever TYPE says.
        whole = ((packed == np.rint(packed)) & (np.abs(packed) < 2**32)).all()
        packed = packed.astype(np.int64) if whole else packed.astype(np.float32)
    bits = packed.view(np.uint32) if packed.dtype == np.float32 else packed.astype(np.uint32)
    return np.stack([bits >> 16, bits >> 8, bits], axis=-1).astype(np.uint8)
