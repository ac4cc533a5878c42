"""Labelled point clouds as binary PLY."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Labels
from rgbdseg.geometry.clouds import seen_points
from rgbdseg.geometry.frame import Frame

FORMAT_VERSION = 1
_TYPES = {"float": "<f4", "uchar": "u1", "int": "<i4"}
_PROPERTIES = {
    "x": "float", "y": "float", "z": "float", "red": "uchar", "green": "uchar", "blue": "uchar",
    "label": "int", "object": "int",
}  # fmt: skip
_CACHED_VERTICES = 8192
_VERTEX = np.dtype([(name, _TYPES[kind]) for name, kind in _PROPERTIES.items()])


def encode_ply(frame: Frame, labels: Labels, objects: Labels, pose: ArrayLike | None = None) -> bytes:
    """One vertex for each pixel that has depth and is not masked out, row by row."""
    pixels, points = seen_points(frame, labels > 0, pose)
    colors = frame.color.reshape(-1, 3).take(pixels, axis=0)
    columns = (*points.T, *colors.T, labels.take(pixels), objects.take(pixels))
    vertices = np.empty(len(pixels), _VERTEX)
    for start in range(0, len(pixels), _CACHED_VERTICES):
        part = slice(start, start + _CACHED_VERTICES)
        for name, values in zip(_PROPERTIES, columns, strict=True):
            vertices[name][part] = values[part]
    return b"".join([_header(len(vertices)), vertices.view(np.uint8).data])


def is_our_ply(path: Path) -> bool:
    """A program that saves a cloud again writes a header of its own."""
    with path.open("rb") as file:
        opening = file.read(1024)
    stated = re.search(rb"element vertex (\d+)", opening)
    count = int(stated[1]) if stated else 0
    header = _header(count)
    return opening.startswith(header) and path.stat().st_size == len(header) + count * _VERTEX.itemsize


def _header(count: int) -> bytes:
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment rgbdseg version {FORMAT_VERSION}, metres",
        f"element vertex {count}",
        *(f"property {kind} {name}" for name, kind in _PROPERTIES.items()),
        "end_header\n",
    ]
    return "\n".join(header).encode()
