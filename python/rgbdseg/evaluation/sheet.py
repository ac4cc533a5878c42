"""A sheet of pictures that shows results beside the truth."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Labels
from rgbdseg.evaluation.scoring import Segmenter
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results import drawing

MOST_FRAMES = 24
_WIDTH, _HEIGHT, _CAPTION, _GAP = 320, 240, 26, 12
_PAPER, _INK = 32, (255, 255, 255)
_PANELS = ("image", "truth", "result")
_LONGEST_CAPTION = 90


def draw_sheet(entries: Sequence[tuple[FrameFiles, str]], run: Segmenter) -> Bytes:
    """The first `MOST_FRAMES` frames with their captions, in reading order, two to a row.

    They are segmented anew, so that scoring a large set need keep no pictures.
    """
    tiles = [_tile(files, caption, run) for files, caption in entries[:MOST_FRAMES]]
    columns = min(len(tiles), 2)
    tiles += [np.full_like(tiles[0], _PAPER)] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])


def _tile(files: FrameFiles, caption: str, run: Segmenter) -> Bytes:
    frame, (truth, void) = files.read(), files.read_truth()
    height, width = frame.shape
    zoom = min(_WIDTH / width, _HEIGHT / height)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    # Shrunk before drawing, or the outlines would vanish.
    color = np.asarray(cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA), np.uint8)
    truth, unscored, labels, objects = (
        _shrunk(ids, size) for ids in (truth, void.astype(np.int32), *run(frame))
    )
    true_picture = drawing.overlay(color, truth, truth)
    true_picture[unscored > 0] = 0

    tile = np.full((_CAPTION + _HEIGHT + _GAP, len(_PANELS) * _WIDTH + _GAP, 3), _PAPER, np.uint8)
    for index, picture in enumerate((color, true_picture, drawing.overlay(color, labels, objects))):
        left = _GAP // 2 + index * _WIDTH
        tile[_CAPTION : _CAPTION + size[1], left : left + size[0]] = picture
        tile[_CAPTION : _CAPTION + 20, left : left + 60] = _PAPER
        _write(tile, _PANELS[index], left + 4, _CAPTION + 15)
    _write(tile, caption, _GAP // 2, _CAPTION - 8)
    return tile


def _shrunk(ids: Labels, size: tuple[int, int]) -> Labels:
    """Renumbered too, since the palette is as long as the largest id."""
    small = cv2.resize(ids.astype(np.int32), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.searchsorted(np.union1d(small, [0]), small).astype(np.int32)


def _write(picture: Bytes, text: str, x: int, y: int) -> None:
    text = text.encode("ascii", "backslashreplace").decode()  # OpenCV 4's fonts have nothing else
    if len(text) > _LONGEST_CAPTION:  # the ends hold the score and the frame's number
        text = f"{text[: _LONGEST_CAPTION // 2]}...{text[-_LONGEST_CAPTION // 2 :]}"
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)
