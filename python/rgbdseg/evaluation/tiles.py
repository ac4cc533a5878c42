"""Rows of small titled pictures, of which sheets are made."""

from __future__ import annotations

from collections.abc import Mapping

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Labels, Mask
from rgbdseg.results import drawing

Size = tuple[int, int]
PAPER = 32
_CAPTION, _GAP = 26, 12
_INK = 255, 255, 255
_LONGEST_CAPTION = 90


def draw_tile(panels: Mapping[str, Bytes], caption: str, cell: Size, columns: int) -> Bytes:
    """The pictures side by side, each under its title in a cell of (width, height)."""
    tile = np.full((_CAPTION + cell[1] + _GAP, columns * cell[0] + _GAP, 3), PAPER, np.uint8)
    for index, (title, picture) in enumerate(panels.items()):
        left = _GAP // 2 + index * cell[0]
        tile[_CAPTION : _CAPTION + picture.shape[0], left : left + picture.shape[1]] = picture
        length = cv2.getTextSize(title, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)[0][0]
        tile[_CAPTION : _CAPTION + 20, left : left + length + 8] = PAPER
        _write(tile, title, left + 4, _CAPTION + 15)
    _write(tile, caption, _GAP // 2, _CAPTION - 8)
    return tile


def fitted_size(shape: tuple[int, int], cell: Size) -> Size:
    """The (width, height) at which an image of this shape fills the cell."""
    zoom = min(cell[0] / shape[1], cell[1] / shape[0])
    return max(round(shape[1] * zoom), 1), max(round(shape[0] * zoom), 1)


def draw_truth(color: Bytes, truth: Labels, void: Mask) -> Bytes:
    """At the size of `color`. The labels are shrunk before drawing, or the outlines would vanish."""
    size = color.shape[1], color.shape[0]
    small = shrunk_ids(truth, size)
    picture = drawing.overlay(color, small, small)
    picture[shrunk_ids(void.astype(np.int32), size) > 0] = 0
    return picture


def shrunk_color(color: Bytes, size: Size) -> Bytes:
    return np.asarray(cv2.resize(color, size, interpolation=cv2.INTER_AREA), np.uint8)


def shrunk_ids(ids: Labels, size: Size) -> Labels:
    """Renumbered too, since the palette is as long as the largest id."""
    small = cv2.resize(ids.astype(np.int32), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.searchsorted(np.union1d(small, [0]), small).astype(np.int32)


def _write(picture: Bytes, text: str, x: int, y: int) -> None:
    text = text.encode("ascii", "backslashreplace").decode()  # OpenCV 4's fonts have nothing else
    if len(text) > _LONGEST_CAPTION:  # the ends hold the score and the frame's number
        text = f"{text[: _LONGEST_CAPTION // 2]}...{text[-_LONGEST_CAPTION // 2 :]}"
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)
