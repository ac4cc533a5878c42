"""Where a region parts most easily, given a pixel or two.

The region is a sheet that conducts badly across edges of colour and depth. A current flows through it, and
the best line of equal potential is the seam.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Doubles, Floats, Mask
from rgbdseg.geometry.frame import Frame

Pixel = tuple[int, int]  # x, y
Window = tuple[slice, slice]


class _Gaze(NamedTuple):
    """How closely to look. Contrast is divided by `calm` plus `texture` times its median in the region."""

    cells: int
    calm: float
    texture: float


# Between two pixels there is sure to be a seam, so a faint one counts.
_SPLITTING, _FINDING = _Gaze(4000, 0.1, 2), _Gaze(2000, 1, 1.5)
# A link conducts exp(-edge), where these are the weights of the differences that make an edge.
_LAB_WEIGHTS, _STEP_WEIGHT, _VALLEY_WEIGHT = np.array([0.1, 0.15, 0.15], np.float32), 2.5, 7.5
_ROUGHNESS_WEIGHT = 5  # of the region's median bend, which makes its valleys count less
_ROUNDS = 3
_SLOPE_BLUR = 0.7  # cells
_LEAST_CONDUCTANCE = 3e-4
_LEAK = 1e-6  # beyond the region, so that its loose pieces go with what is near them
_REACHES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of the frame's shorter side
_MOST_CONDUCTANCE = 0.4  # on average, across the outline of a thing
_OUTLINE_PRICE = 2  # so that a speck is no thing
_LIKE_LAB = np.array([45, 10, 14])  # how far a leaf's colours stray, in OpenCV's 8-bit Lab


def part_between(frame: Frame, region: Mask, first: Pixel, second: Pixel) -> Mask:
    """The part of `region` that goes with the `second` of two pixels in it."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    sheet = _Sheet.of(frame, region, np.s_[top : top + height, left : left + width], _SPLITTING)
    start, end = sheet.cell_at(second), sheet.cell_at(first)
    if start == end:
        rows, columns = np.ogrid[: region.shape[0], : region.shape[1]]
        near, far = ((columns - x) ** 2 + (rows - y) ** 2 for x, y in (second, first))
        return np.asarray(region & (near < far))
    ground, chosen = sheet.only(end), sheet.only(start)
    ranks, current, least = sheet.solver(ground), chosen.astype(float), np.inf
    for _ in range(_ROUNDS):
        rank = ranks(current)
        sizes = np.cumsum(np.bincount(rank.ravel(), sheet.inside.ravel()))
        cost = sheet.cuts(rank, sheet.conductances) / np.sqrt((sizes + 1) * (sizes[-1] - sizes + 1))
        cost = cost[rank[start] : rank[end]]
        if not cost.size or cost.min() >= least:
            break
        chosen, least = rank <= rank[start] + cost.argmin(), cost.min()
        # From a point, lines of equal potential are round. From whole parts, they follow the seam further.
        one, other = chosen & sheet.inside, ~chosen & sheet.inside
        current = one / one.sum() - other / other.sum()
    part = sheet.sharpened(chosen)
    part[first[::-1]], part[second[::-1]] = False, True
    return part


def thing_at(frame: Frame, region: Mask, pixel: Pixel) -> Mask:
    """The part of `region` that stands out around a pixel in it, or all of it if none does."""
    best, least = None, _MOST_CONDUCTANCE
    for share in _REACHES:
        reach = max(round(share * min(frame.shape)), 4)
        window = tuple(slice(max(at - reach, 0), at + reach + 1) for at in pixel[::-1])
        sheet = _Sheet.of(frame, region, (window[0], window[1]), _FINDING)
        ground = np.zeros(sheet.inside.shape, bool)
        for lines, span, side in zip((ground, ground.T), window, frame.shape, strict=True):
            lines[0] |= span.start > 0  # a thing may run out of the frame, but not out of the window
            lines[-1] |= span.stop < side
        if not (ground & sheet.inside).any():
            continue
        rank = sheet.solver(ground)(sheet.only(sheet.cell_at(pixel)).astype(float))
        lengths = sheet.cuts(rank, [values > _LEAK for values in sheet.conductances])
        cost = (sheet.cuts(rank, sheet.conductances) + _OUTLINE_PRICE) / np.maximum(lengths, 1)
        cost = cost[: max(rank[ground & sheet.inside].min(), 1)]
        if cost.min() < least:
            best, least = (sheet, rank <= cost.argmin()), cost.min()
    if best is None:
        return region
    thing = best[0].sharpened(best[1])
    return _piece_at(thing, pixel)


def like_colored(color: Bytes, region: Mask, pixel: Pixel) -> Mask:
    """The piece of `region` around a pixel that has about its colour, with any holes filled."""
    x, y = pixel
    lab = cv2.medianBlur(cv2.cvtColor(color, cv2.COLOR_RGB2Lab), 3)
    own = np.median(lab[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3], axis=(0, 1))
    piece = _piece_at(region & (cv2.inRange(lab, own - _LIKE_LAB, own + _LIKE_LAB) > 0), pixel).view(np.uint8)
    outline = cv2.findContours(piece, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return region & (cv2.drawContours(piece, outline, -1, 1, cv2.FILLED) > 0)


def _piece_at(mask: Mask, pixel: Pixel) -> Mask:
    pieces = cv2.connectedComponents(cv2.circle(mask.astype(np.uint8), pixel, 0, 1))[1]
    return np.asarray(pieces == pieces[pixel[::-1]])


@dataclass(frozen=True)
class _Sheet:
    """A window of a region, as a coarse grid. `conductances` lead to the cell below, and to the right."""

    frame: Frame
    region: Mask
    window: Window
    inside: Mask
    conductances: list[Doubles]

    @classmethod
    def of(cls, frame: Frame, region: Mask, window: Window, gaze: _Gaze) -> _Sheet:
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
        bands[0] = 1e3 * ground + _LEAK**2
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


def _conductances(lab: NDArray[Any], heights: Floats, share: Floats, gaze: _Gaze) -> Doubles:
    """Between each cell and the one below it."""
    overlap = np.minimum(share[1:], share[:-1])
    if not overlap.any():
        return np.full(overlap.shape, _LEAK)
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
    return np.asarray(np.maximum(overlap * (np.exp(-edge.astype(float)) + _LEAST_CONDUCTANCE), _LEAK))
