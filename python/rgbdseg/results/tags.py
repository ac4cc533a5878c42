"""Writing each object's id on a picture, so that no id hides another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Labels
from rgbdseg._base.pixels import sample_step

Box = tuple[int, int, int, int]  # left, top, and one past the right and the bottom

_SEARCH_CELLS = 160 * 120
_SMALL, _LARGE = 7, 10  # heights of the digits, in pixels at 640×480
_MOST_TAGS = 2000  # more could not be read
# Where a tag may go, nearest first, in halves of its own size.
_SHIFTS = sorted(
    ((x, y) for x in (0, -1, 1, -2, 2, -4, 4) for y in (0, -1, 1, -2, 2, -4, 4, -6, 6)),
    key=lambda at: np.hypot(1.4 * at[0], at[1]),
)


def draw_ids(picture: Bytes, objects: Labels, ids: Iterable[int], keep_clear: Iterable[Box] = ()) -> None:
    """Tag the objects with these ids in white on black. A tag off its object gets a line to it."""
    height, width = objects.shape
    unit, taken = max(min(height, width) / 480, 1), np.zeros(objects.shape, np.uint8)
    for left, top, right, bottom in keep_clear:
        taken[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = 1
    tags, placed = [], []
    for id, x, y, room, area in sorted(anchors(objects, ids, taken), key=lambda at: at[4])[-_MOST_TAGS:]:
        tag = _tag(id, round(unit * (_LARGE if room >= 1.6 * _LARGE * unit else _SMALL)))[:height, :width]
        tags.append((id, x, y, tag))
        if area < 2 * tag.shape[0] * tag.shape[1]:  # it would hide its object
            reach = int(area**0.5 / 3)
            taken[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = 1
    for id, x, y, tag in tags:
        rows, columns = tag.shape[:2]
        left, top = _free_place(taken, x, y, columns, rows)
        place = np.s_[top : top + rows, left : left + columns]
        taken[place] = 1
        middle = left + columns // 2, top + rows // 2
        if objects[middle[::-1]] != id:
            cv2.line(picture, (x, y), middle, (0, 0, 0), round(unit))
        placed.append((place, tag))
    for place, tag in placed:
        picture[place] = tag


def _free_place(taken: Bytes, x: int, y: int, columns: int, rows: int) -> tuple[int, int]:
    """The left and the top of a tag of this size, as near to the pixel as there is room."""
    last_left, last_top = taken.shape[1] - columns, taken.shape[0] - rows
    x, y = min(max(x - columns // 2, 0), last_left), min(max(y - rows // 2, 0), last_top)
    half_width, half_height, pixels = columns // 2 + 1, rows // 2 + 1, taken.data
    for across, down in _SHIFTS:
        left, top = x + across * half_width, y + down * half_height
        if (
            0 <= left <= last_left
            and 0 <= top <= last_top
            and not (pixels[top, left] or pixels[top + rows - 1, left + columns - 1])  # a quick first look
            and not cv2.countNonZero(taken[top : top + rows, left : left + columns])
        ):
            return left, top
    return x, y


def anchors(
    objects: Labels, ids: Iterable[int], taken: Bytes, search_cells: int = _SEARCH_CELLS
) -> Iterator[tuple[int, int, int, int, int]]:
    """Each id with its innermost free pixel's x and y, the room around that, and roughly its area."""
    step = sample_step(objects.size, search_cells)
    coarse = np.ascontiguousarray(objects[::step, ::step])
    free = taken[::step, ::step] == 0
    for ahead, behind in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        same = coarse[ahead] == coarse[behind]
        free[ahead] &= same
        free[behind] &= same
    free[[0, -1]] = free[:, [0, -1]] = False
    cells = np.flatnonzero(coarse > 0)
    owners, rooms = (
        coarse.take(cells),
        cv2.distanceTransform(free.view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U),
    )
    counts = np.bincount(owners)
    best = np.zeros(counts.size, np.intp)
    np.maximum.at(best, owners, rooms.take(cells).astype(np.intp) * coarse.size + cells)
    between = []
    for id in ids:
        if id < counts.size and counts[id]:
            room, cell = divmod(int(best[id]), coarse.size)
            row, column = divmod(cell, coarse.shape[1])
            yield id, column * step, row * step, (room + 1) * step, int(counts[id]) * step**2
        else:
            between.append(id)
    if between:  # so small that they fell between the cells
        table = np.zeros(max(counts.size, *between, int(objects.max())) + 1, np.int32)
        table[between] = 1
        pixels = np.flatnonzero(_core.relabel(objects, table) > 0)
        for id, first, area in zip(
            *np.unique(objects.take(pixels), return_index=True, return_counts=True), strict=True
        ):
            row, column = divmod(int(pixels[first]), objects.shape[1])
            yield int(id), column, row, 0, int(area)


@lru_cache(maxsize=4096)
def _tag(id: int, height: int) -> Bytes:
    """Drawn large and then shrunk, since OpenCV's releases differ in their small type."""
    text = str(id)
    canvas = np.zeros((80, 50 * len(text) + 20), np.uint8)
    cv2.putText(canvas, text, (10, 60), cv2.FONT_HERSHEY_SIMPLEX, 2, 255, 6)
    left, top, columns, rows = cv2.boundingRect(canvas)
    size = max(round(columns * height / rows), 1), height
    digits = cv2.resize(canvas[top : top + rows, left : left + columns], size, interpolation=cv2.INTER_AREA)
    return np.asarray(
        cv2.cvtColor(np.pad(digits, max(height // 5, 1) + (height < _LARGE)), cv2.COLOR_GRAY2RGB), np.uint8
    )
