"""A region as a sheet that conducts badly across edges of colour and depth."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles, Floats, Mask
from rgbdseg.geometry.frame import Frame

Pixel = tuple[int, int]  # x, y
Window = tuple[slice, slice]


class Gaze(NamedTuple):
    """How closely to look. Contrast is divided by `calm` plus `texture` times its median in the region."""

    cells: int
    calm: float
    texture: float


# A link conducts exp(-edge), where these are the weights of the differences that make an edge.
_LAB_WEIGHTS, _STEP_WEIGHT, _VALLEY_WEIGHT = np.array([0.1, 0.15, 0.15], np.float32), 2.5, 7.5
_ROUGHNESS_WEIGHT = 5  # of the region's median bend, which makes its valleys count less
_SLOPE_BLUR = 0.7  # cells
_LEAST_CONDUCTANCE = 3e-4
LEAK = 1e-6  # beyond the region, so that its loose pieces go with what is near them


@dataclass(frozen=True)
class Sheet:
    """A window of a region, as a coarse grid. `conductances` lead to the cell below, and to the right."""

    frame: Frame
    region: Mask
    window: Window
    inside: Mask
    conductances: list[Doubles]

    @classmethod
    def of(cls, frame: Frame, region: Mask, window: Window, gaze: Gaze) -> Sheet:
        own = region[window]
        shrink = max((own.size / gaze.cells) ** 0.5, 1)
        size = max(round(own.shape[1] / shrink), 1), max(round(own.shape[0] / shrink), 1)
        color, share = _means(frame.color[window], own, size)
        lab = cv2.cvtColor(color / np.float32(255), cv2.COLOR_RGB2Lab)
        inside = share > 0
        heights = np.full(inside.shape, np.nan, np.float32)
        if frame.depth is not None:
            depth, seen = _means(np.nan_to_num(frame.depth[window]), own & (frame.depth[window] > 0), size)
            # Its differences between cells are then the slopes of the surface.
            np.log(depth, out=heights, where=seen > 0)
            heights *= frame.camera_or_typical().fx / shrink
        down = _conductances(lab, heights, share, gaze)
        right = _conductances(lab.swapaxes(0, 1), heights.T, share.T, gaze).T
        return cls(frame, region, window, inside, [down, right])

    def cell_at(self, pixel: Pixel) -> tuple[int, int]:
        row, column = (
            int((at - span.start + 0.5) * cells / side)
            for at, span, cells, side in zip(
                pixel[::-1], self.window, self.inside.shape, self.region[self.window].shape, strict=True
            )
        )
        return row, column

    def only(self, cell: tuple[int, int]) -> Mask:
        chosen = np.zeros_like(self.inside)
        chosen[cell] = True
        return chosen

    def solver(self, ground: Mask) -> Callable[[Doubles], NDArray[np.intp]]:
        """A function from the current fed into each cell to its place in the order of falling potential."""
        from scipy.linalg import cho_solve_banded, cholesky_banded

        down, right = self.conductances
        is_wide = ground.shape[1] > ground.shape[0]
        if is_wide:  # the matrix's band is as wide as the grid
            down, right, ground = right.T, down.T, ground.T
        height, width = ground.shape
        bands = np.zeros((width + 1, height, width))
        bands[1, :, :-1] -= right
        bands[width, :-1] -= down
        bands[0] = 1e3 * ground + LEAK**2
        for ahead, behind, values in ((np.s_[1:], np.s_[:-1], down), (np.s_[:, 1:], np.s_[:, :-1], right)):
            bands[0][ahead] += values
            bands[0][behind] += values
        factor = cholesky_banded(bands.reshape(width + 1, -1), lower=True, check_finite=False)

        def ranks(current: Doubles) -> NDArray[np.intp]:
            potential = cho_solve_banded(
                (factor, True), (current.T if is_wide else current).ravel(), check_finite=False
            )
            rank = np.empty(ground.shape, np.intp)
            rank.flat[np.argsort(-potential, kind="stable")] = np.arange(rank.size)
            return rank.T if is_wide else rank

        return ranks

    @staticmethod
    def cuts(rank: NDArray[np.intp], weights: list[NDArray[Any]]) -> Doubles:
        """For each rank, the weight of the links between the cells up to it and all the others."""
        changes = np.zeros(rank.size)
        for one, other, weight in (
            (rank[1:], rank[:-1], weights[0]),
            (rank[:, 1:], rank[:, :-1], weights[1]),
        ):
            changes += np.bincount(np.minimum(one, other).ravel(), weight.ravel(), rank.size)
            changes -= np.bincount(np.maximum(one, other).ravel(), weight.ravel(), rank.size)
        return np.cumsum(changes)

    def sharpened(self, chosen: Mask) -> Mask:
        """The chosen cells as pixels of the frame, with their edge moved onto the nearest edge of colour."""
        own = self.region[self.window]
        part = cv2.resize(chosen.astype(np.float32), own.shape[::-1]) > 0.5
        if (reach := round((own.size / chosen.size) ** 0.5)) > 1:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
            ours, theirs = (cv2.dilate((side & own).view(np.uint8), disc) for side in (part, ~part))
            markers = np.where((ours > 0) & (theirs > 0), 0, part + np.int32(1)).astype(np.int32)
            flooded = cv2.watershed(np.ascontiguousarray(self.frame.color[self.window]), markers)
            part = np.where(flooded > 0, flooded == 2, part)
        whole = np.zeros_like(self.region)
        whole[self.window] = part & own
        return whole


def _means(image: NDArray[Any], counted: Mask, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Each cell's mean over the pixels that count, and their share of the cell."""
    sums, share = (
        cv2.resize(values.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        for values in (cv2.copyTo(image, counted.view(np.uint8)), counted)
    )
    sums = sums.reshape(share.shape + image.shape[2:])
    return np.asarray(sums.T / np.maximum(share.T, 1e-6), np.float32).T, np.asarray(share, np.float32)


def _conductances(lab: NDArray[Any], heights: Floats, share: Floats, gaze: Gaze) -> Doubles:
    """Between each cell and the one below it."""
    overlap = np.minimum(share[1:], share[:-1])
    if not overlap.any():
        return np.full(overlap.shape, LEAK)
    contrast = np.linalg.norm(np.diff(lab, axis=0) * _LAB_WEIGHTS, axis=2)
    edge = contrast / (gaze.calm + gaze.texture * np.median(contrast[overlap > 0]))
    if not np.isnan(heights).all():
        slopes = np.diff(heights, axis=0)
        known = np.isfinite(slopes)
        slopes = np.where(known, slopes, np.float32(0))
        weight = cv2.GaussianBlur(known.astype(np.float32), (0, 0), _SLOPE_BLUR) + 1e-6
        angles = np.pad(
            cv2.GaussianBlur(np.arctan(slopes), (0, 0), _SLOPE_BLUR) / weight, ((1, 1), (0, 0)), "edge"
        )
        bend = (angles[2:] - angles[:-2]) * known
        bend = bend / (1 + _ROUGHNESS_WEIGHT * np.median(np.abs(bend[known]))) if known.any() else bend
        steps = np.abs(slopes - cv2.medianBlur(slopes, 5))
        edge += _STEP_WEIGHT * np.log1p(steps) + _VALLEY_WEIGHT * np.maximum(-bend, 0)
    edge = np.maximum(edge - np.median(edge[overlap > 0]), 0)
    return np.asarray(np.maximum(overlap * (np.exp(-edge.astype(float)) + _LEAST_CONDUCTANCE), LEAK))
