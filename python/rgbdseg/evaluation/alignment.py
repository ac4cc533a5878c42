"""Whether a frame's depth edges lie on its colour edges."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats, Mask
from rgbdseg.geometry.frame import Frame

# Lengths are pixels of the frame reduced to this longer side.
_SIDE = 160
_MOST_SHIFT, _TOLERATED_SHIFT, _WIDEST_SHADOW = 14, 1, 4
_ZOOMS = 1.04 ** np.arange(-13, 14)
_LEAST_STEP = 0.025  # of the depth
_LEAST_EDGE_PIXELS, _LEAST_PIECE = 60, 8
_MOST_PARALLEL = 0.8
_LEAST_AGREEMENT, _LEAST_GAIN = 0.3, 1.8


@dataclass(frozen=True)
class EdgeFit:
    """How well the depth edges run along colour edges, from about 0 for chance to 1.

    `agreement` is for the depth as it lies. `best_agreement` is for the depth enlarged by `zoom` about
    the centre and then moved by `shift`, (x, y) in pixels.
    """

    agreement: float
    best_agreement: float
    zoom: float
    shift: tuple[float, float]

    @property
    def is_off(self) -> bool:
        """Whether the edges fit clearly better somewhere else."""
        return self.best_agreement >= max(_LEAST_AGREEMENT, _LEAST_GAIN * self.agreement)


def measure_alignment(frame: Frame) -> EdgeFit | None:
    """None if the frame has too few depth edges to tell."""
    height, width = frame.shape
    scale = _SIDE / max(height, width)
    size = round(width * scale), round(height * scale)
    if frame.depth is None or scale > 1.5 or min(size) < 4 * _MOST_SHIFT:
        return None
    edges, across = depth_edges(cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT))
    # Edges that all run one way would fit any straight line in the picture.
    if edges.sum() < _LEAST_EDGE_PIXELS or abs(across[edges].mean()) > _MOST_PARALLEL:
        return None
    field = _color_directions(cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA))
    padded = [cv2.getOptimalDFTSize(side + _MOST_SHIFT) for side in field.shape]
    spectrum = _spectrum(
        np.pad(field, [(0, side - old) for side, old in zip(padded, field.shape, strict=True)])
    )
    points, centre = np.argwhere(edges), (np.array(field.shape) - 1) / 2
    directions = across[edges]
    shifts = np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
    scores = np.zeros((_ZOOMS.size, shifts.size, shifts.size))
    for index, zoom in enumerate(_ZOOMS):
        moved = np.rint((points - centre) * zoom + centre).astype(int)
        inside = ((moved >= 0) & (moved < field.shape)).all(axis=1)
        drawn = np.zeros(padded, np.complex64)
        np.add.at(drawn, tuple(moved[inside].T), directions[inside])
        matches = cv2.idft(cv2.mulSpectrums(spectrum, _spectrum(drawn), 0, conjB=True), flags=cv2.DFT_SCALE)
        scores[index] = matches[shifts][:, shifts, 0] / max(inside.sum(), 0.7 * len(points))
    near = np.abs(shifts) <= _TOLERATED_SHIFT
    index, row, column = np.unravel_index(scores.argmax(), scores.shape)  # type: ignore[assignment]
    return EdgeFit(
        float(scores[_ZOOMS.size // 2][np.ix_(near, near)].max()),
        float(scores.max()),
        float(_ZOOMS[index]),
        (float(shifts[column] / scale), float(shifts[row] / scale)),
    )


def _spectrum(field: NDArray[Any]) -> NDArray[Any]:
    """In OpenCV's form, with the real and the imaginary part as two channels."""
    return cv2.dft(field.astype(np.complex64, copy=False)[..., None].view(np.float32))


def depth_edges(depth: NDArray[Any], widest_shadow: int = _WIDEST_SHADOW) -> tuple[Mask, NDArray[Any]]:
    """The near side of each step, and its direction as a unit complex number of twice the angle."""
    square = np.ones((3, 3), np.uint8)
    filled: NDArray[Any] = np.nan_to_num(depth)
    for _ in range(widest_shadow):  # a shadow belongs to what lies behind
        filled = np.where(filled > 0, filled, cv2.dilate(filled, square))
    filled = cv2.medianBlur(filled, 3)
    known = cv2.erode(filled, square) > 0
    inverse: Floats = np.divide(1, filled, out=np.zeros_like(filled), where=filled > 0)
    # Inverse depth is linear on a plane, however steep.
    bend = -cv2.Laplacian(inverse, cv2.CV_32F, borderType=cv2.BORDER_REPLICATE)
    edges = known & ~np.isnan(depth) & (bend > _LEAST_STEP * inverse)
    edges[[0, -1]] = edges[:, [0, -1]] = False
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(edges.astype(np.uint8))
    edges &= (sizes[:, cv2.CC_STAT_AREA] >= _LEAST_PIECE)[pieces]  # noise makes only specks
    slope = cv2.Sobel(inverse, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(inverse, cv2.CV_32F, 0, 1)
    return edges, np.exp(2j * np.angle(slope))


def _color_directions(color: NDArray[Any] | Bytes) -> NDArray[Any]:
    """As for depth, with a length that tends to 1 on any clear edge."""
    slopes = cv2.Sobel(color, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(color, cv2.CV_32F, 0, 1)
    field = (slopes**2).sum(axis=2)
    strength = np.abs(field)
    upper_quartile = np.sort(strength, axis=None)[strength.size * 3 // 4]  # np.percentile imports numpy.ma
    return np.asarray(field / (strength + upper_quartile + 100))
