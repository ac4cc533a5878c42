"""Organised point clouds in PCL's format, in all three encodings."""

from __future__ import annotations

import struct
import warnings
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import check_size

_MOST_LZF_RATIO = 88  # three bytes stand for at most 264
_MOST_FIT_ERROR = 0.02  # of the image's side: room for lens distortion, but not for a moved cloud


class Cloud(NamedTuple):
    """`color` is None if the points have none, and `camera` if too few of them are valid."""

    color: Bytes | None
    depth: Floats
    camera: Camera | None


class _Header(NamedTuple):
    width: int
    height: int
    fields: list[str]
    record: np.dtype[np.void]
    encoding: str


def is_pcd(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".pcd"


def read_pcd(path: PathLike) -> Cloud:
    with Path(path).open("rb") as file:
        header = _read_header(file, path)
        try:
            columns = dict(zip(header.fields, _DECODERS[header.encoding](file, header), strict=True))
        except (ValueError, struct.error):
            raise ValueError(
                f"{path} is truncated, or its points do not match its header: save it again"
            ) from None
    shape = header.height, header.width
    x, y, z = (columns[axis][:, 0].reshape(shape).astype(np.float32) for axis in "xyz")
    packed = columns.get("rgb", columns.get("rgba"))
    color = None if packed is None else _unpacked(packed[:, 0]).reshape(*shape, 3)
    return Cloud(color, z, _fitted_camera(x, y, z, path))


def _read_header(file: BinaryIO, path: PathLike) -> _Header:
    lines: dict[str, list[str]] = {}
    for line in file:
        key, *words = line.decode("utf-8-sig", "replace").split() or [""]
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
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is not a PCD file, or its header is truncated: save it again") from None
    if encoding not in _DECODERS:
        raise ValueError(f"{path} has DATA {encoding}: save it as one of {', '.join(_DECODERS)}")
    if min(width, height) <= 1:
        raise ValueError(
            f"{path} is an unorganised cloud ({width}x{height}), not an image: "
            "save it with one point a pixel, keeping the invalid ones"
        )
    if not {"x", "y", "z"} <= set(fields) or any(record[index].shape == (0,) for index in range(len(fields))):
        raise ValueError(f"{path} has the fields {' '.join(fields)}: it needs x, y and z, and none empty")
    check_size(width, height, str(path))
    return _Header(width, height, fields, record, encoding)


def _ascii(file: BinaryIO, header: _Header) -> list[NDArray[Any]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy's remark on an empty table
        table = np.loadtxt(file, ndmin=2)
    ends = np.cumsum([header.record[index].shape[0] for index in range(len(header.fields))])
    if table.shape != (header.width * header.height, ends[-1]):
        raise ValueError
    return np.split(table, ends[:-1], axis=1)


def _binary(file: BinaryIO, header: _Header) -> list[NDArray[Any]]:
    points = np.frombuffer(file.read(), header.record, header.width * header.height)
    return [points[name] for name in header.record.names or ()]


def _compressed(file: BinaryIO, header: _Header) -> list[NDArray[Any]]:
    import lzf

    count = header.width * header.height
    packed_size, size = struct.unpack("<II", file.read(8))
    packed = file.read()[:packed_size]
    if (
        len(packed) != packed_size
        or size != count * header.record.itemsize
        or size > _MOST_LZF_RATIO * packed_size
    ):
        raise ValueError
    data = lzf.decompress(packed, size) or b""
    # Stored field by field, not point by point.
    return [
        np.frombuffer(data, kind, count, start * count)
        for kind, start, *_ in (header.record.fields or {}).values()
    ]


_DECODERS = {"ascii": _ascii, "binary": _binary, "binary_compressed": _compressed}


def _unpacked(packed: NDArray[Any]) -> Bytes:
    if packed.dtype == np.float64:
        # From text, where writers print the 32 bits as an integer or as a float, whatever TYPE says.
        whole = ((packed == np.rint(packed)) & (np.abs(packed) < 2**32)).all()
        packed = packed.astype(np.int64) if whole else packed.astype(np.float32)
    bits = packed.view(np.uint32) if packed.dtype == np.float32 else packed.astype(np.uint32)
    return np.stack([bits >> 16, bits >> 8, bits], axis=-1).astype(np.uint8)


def _fitted_camera(x: Floats, y: Floats, z: Floats, path: PathLike) -> Camera | None:
    """Least squares on column = fx x/z + cx and row = fy y/z + cy."""
    rows, columns = np.nonzero(np.isfinite(x) & np.isfinite(y) & np.isfinite(z) & (z != 0))
    if not rows.size or np.ptp(rows) == 0 or np.ptp(columns) == 0:
        return None
    height, width = z.shape
    depth = z[rows, columns].astype(np.float64)
    fits = []
    for across, pixels, side in ((x, columns, width), (y, rows, height)):
        terms = np.column_stack([across[rows, columns] / depth, np.ones_like(depth)])
        focal, centre = np.linalg.lstsq(terms, pixels, rcond=None)[0]
        error = np.sqrt(np.mean((terms @ (focal, centre) - pixels) ** 2))
        if focal <= 0 or error > _MOST_FIT_ERROR * side or np.median(depth) < 0:
            raise ValueError(
                f"the points of {path} fit no pinhole camera: save the cloud as it was captured, in the "
                "camera's axes (x right, y down, z forward)"
            )
        fits.append((float(focal), float(centre)))
    (fx, cx), (fy, cy) = fits
    return Camera(fx, fy, cx, cy, width, height)
