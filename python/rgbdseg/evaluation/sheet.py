"""A sheet of pictures that shows results beside the truth."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rgbdseg._base.arrays import Bytes
from rgbdseg.evaluation.scoring import Segmenter
from rgbdseg.evaluation.tiles import PAPER, draw_tile, draw_truth, fitted_size, shrunk_color, shrunk_ids
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results import drawing

MOST_FRAMES = 24
_PANEL = 320, 240


def draw_sheet(entries: Sequence[tuple[FrameFiles, str]], run: Segmenter) -> Bytes:
    """The first `MOST_FRAMES` frames with their captions, in reading order, two to a row.

    They are segmented anew, so that scoring a large set need keep no pictures.
    """
    tiles = [_tile(files, caption, run) for files, caption in entries[:MOST_FRAMES]]
    columns = min(len(tiles), 2)
    tiles += [np.full_like(tiles[0], PAPER)] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])


def _tile(files: FrameFiles, caption: str, run: Segmenter) -> Bytes:
    frame = files.read()
    size = fitted_size(frame.shape, _PANEL)
    color = shrunk_color(frame.color, size)
    labels, objects = (shrunk_ids(ids, size) for ids in run(frame))
    panels = {
        "image": color,
        "truth": draw_truth(color, *files.read_truth()),
        "result": drawing.overlay(color, labels, objects),
    }
    return draw_tile(panels, caption, _PANEL, len(panels))
