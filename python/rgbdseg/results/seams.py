"""Where a region parts most easily, given a pixel or two.

A current flows through the region, and the line of equal potential that conducts least is the seam.
"""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Mask
from rgbdseg.geometry.frame import Frame
from rgbdseg.results.conduction import LEAK, Gaze, Pixel, Sheet

# Between two pixels there is sure to be a seam, so a faint one counts.
_SPLITTING, _FINDING = Gaze(4000, 0.1, 2), Gaze(2000, 1, 1.5)
_ROUNDS = 3
_REACHES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of the frame's shorter side
_MOST_CONDUCTANCE = 0.4  # on average, across the outline of a thing
_OUTLINE_PRICE = 2  # so that a speck is no thing
_LIKE_LAB = np.array([45, 10, 14])  # how far a leaf's colours stray, in OpenCV's 8-bit Lab


def part_between(frame: Frame, region: Mask, first: Pixel, second: Pixel) -> Mask:
    """The part of `region` that goes with the `second` of two pixels in it."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    sheet = Sheet.of(frame, region, np.s_[top : top + height, left : left + width], _SPLITTING)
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
        sheet = Sheet.of(frame, region, (window[0], window[1]), _FINDING)
        ground = np.zeros(sheet.inside.shape, bool)
        for lines, span, side in zip((ground, ground.T), window, frame.shape, strict=True):
            lines[0] |= span.start > 0  # a thing may run out of the frame, but not out of the window
            lines[-1] |= span.stop < side
        if not (ground & sheet.inside).any():
            continue
        rank = sheet.solver(ground)(sheet.only(sheet.cell_at(pixel)).astype(float))
        lengths = sheet.cuts(rank, [values > LEAK for values in sheet.conductances])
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
