"""The checkerboard, and finding its corners."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.checks import check_integer, check_number

_SEARCH = cv2.CALIB_CB_ADAPTIVE_THRESH
_REFINEMENT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
_SMALL_IMAGE = 1000  # pixels; up to this width, squares may be too small to find without enlarging


@dataclass(frozen=True)
class Board:
    """A checkerboard: its inner corners along each side, and the side of a square in metres."""

    columns: int
    rows: int
    square: float

    def __post_init__(self) -> None:
        for count in (self.columns, self.rows):
            check_integer("the number of inner corners along a side", count, 3, 100)
        check_number("the side of a square, in metres,", self.square, 0.001, 0.5)

    @property
    def points(self) -> Doubles:
        """(N, 3): the corners on the board's plane, row by row."""
        rows, columns = np.indices((self.rows, self.columns)).reshape(2, -1)
        return np.asarray(np.column_stack([columns, rows, np.zeros(rows.size)]) * self.square, np.float64)

    def find(self, image: NDArray[Any]) -> Doubles | None:
        """(N, 2) pixels, or None unless the whole board shows in this grey or RGB image of any depth."""
        grey = image.astype(np.float32)
        if grey.ndim == 3:
            grey = grey[..., :3].mean(axis=2)
        for cleaned, zoom in _attempts(np.nan_to_num(grey, posinf=0, neginf=0)):
            low, high = np.percentile(cleaned[::2, ::2], (1, 99))
            bright = np.clip((cleaned - low) * (255 / max(high - low, 1e-6)), 0, 255).astype(np.uint8)
            search = cv2.resize(bright, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            found, corners = cv2.findChessboardCorners(search, (self.columns, self.rows), flags=_SEARCH)
            if found:
                return self._refined(cleaned, (corners.reshape(-1, 2) + 0.5) / zoom - 0.5)
        return None

    def ordered_like(self, corners: Doubles, other: Doubles) -> Doubles:
        """`corners`, numbered as `other` are in a camera that is the same way up.

        A board looks the same after a half turn, and a square one after a quarter turn, so the
        detector may start from different ends in two images of one view.
        """
        grid = corners.reshape(self.rows, self.columns, 2)
        turns = range(4) if self.rows == self.columns else (0, 2)
        orders = [np.rot90(grid, turn).reshape(-1, 2) for turn in turns]
        return max(orders, key=lambda order: float(np.sum(order * (other - other.mean(axis=0)))))

    def same_place(self, corners: Doubles, other: Doubles, squares: float = 0.5) -> bool:
        """Whether no corner has moved, between two images, by as much as this many squares."""
        moves = np.linalg.norm(self.ordered_like(corners, other) - other, axis=1)
        return bool(moves.max() < squares * self._spacing(other))

    def _spacing(self, corners: NDArray[Any]) -> float:
        grid = corners.reshape(self.rows, self.columns, 2)
        return float(min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1)))

    def _refined(self, image: NDArray[Any], corners: NDArray[Any]) -> Doubles:
        reach = int(np.clip(0.6 * self._spacing(corners), 2, 15))  # short of the neighbouring corners
        smooth = cv2.GaussianBlur(image, (0, 0), 1.0)
        refined = cv2.cornerSubPix(smooth, corners.astype(np.float32), (reach, reach), (-1, -1), _REFINEMENT)
        return refined.reshape(-1, 2).astype(np.float64)


def _attempts(grey: NDArray[Any]) -> Iterator[tuple[NDArray[Any], int]]:
    """Images to search, each with its enlargement."""
    yield grey, 1
    # A projector's dots are small and bright: an opening removes them, and a closing undoes its bias.
    square = np.ones((3, 3), np.uint8)
    plain = cv2.morphologyEx(cv2.morphologyEx(grey, cv2.MORPH_OPEN, square), cv2.MORPH_CLOSE, square)
    yield plain, 1
    if grey.shape[1] <= _SMALL_IMAGE:
        yield from ((grey, 2), (plain, 2))
