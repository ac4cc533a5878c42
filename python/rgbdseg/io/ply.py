"""Organised point clouds in PLY files, whose header states a width and a height."""

from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from rgbdseg._base.atomic import PathLike
from rgbdseg.io import point_lists
from rgbdseg.io.clouds import Parts, from_points

_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4",
    "double": "f8",
}  # fmt: skip
_SIDES = {"num_cols": 0, "width": 0, "cols": 0, "num_rows": 1, "height": 1, "rows": 1}
_COLORS = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))


class _Header(NamedTuple):
    size: list[int]
    vertices: int
    fields: list[str]
    record: np.dtype[np.void]
    is_text: bool


def read_ply(path: PathLike) -> Parts:
    with Path(path).open("rb") as file:
        try:
            header = _read_header(file)
        except (KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is not a PLY file, or its header is truncated: save it again") from None
        width, height = (
            header.size if header.size[0] * header.size[1] == header.vertices else (header.vertices, 1)
        )
        point_lists.check_organised(width, height, header.record, path)
        if not {"x", "y", "z"} <= set(header.fields):
            raise ValueError(f"{path} has the properties {' '.join(header.fields)}: it needs x, y and z")
        read = point_lists.read_text_points if header.is_text else point_lists.read_binary_points
        try:
            columns = dict(zip(header.fields, read(file, header.record, header.vertices), strict=True))
        except ValueError:
            raise point_lists.mismatch(path) from None
    points, *colors = (
        np.hstack([columns[name] for name in names]).reshape(height, width, 3)
        for names in ("xyz", *_COLORS)
        if columns.keys() >= set(names)
    )
    return from_points(points.astype(np.float32), path)._replace(color=colors[0] if colors else None)


def _read_header(file: BinaryIO) -> _Header:
    size, encoding = [0, 0], ""
    counts: dict[str, int] = {}
    types: dict[str, str] = {}
    for words in point_lists.header_lines(file):
        match words:
            case ["format", name, _]:
                encoding = name
            case ["obj_info" | "comment", name, value] if name in _SIDES and value.isdecimal():
                size[_SIDES[name]] = int(value)
            case ["element", name, value]:
                counts[name] = int(value)
            case ["property", kind, name] if list(counts) == ["vertex"]:
                types[name] = _TYPES.get(kind, kind)
            case ["end_header"]:
                order = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}[encoding]
                record = np.dtype([("", order + np.dtype(kind).str[1:], (1,)) for kind in types.values()])
                return _Header(size, counts["vertex"], list(types), record, encoding == "ascii")
    raise ValueError
