"""Choosing what the network looks at: a glance finds the foliage and its size, and then it looks closer."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from rgbdseg._base.arrays import Floats, Mask
from rgbdseg.methods.leaves import channels

LEAF_SIZE = 34  # the root of a typical leaf's area, in pixels, at which the network does best
_GLANCE_PIXELS = 192 * 160  # for a 640×480 frame, and it grows with the frame's side
_LARGEST_ZOOM = 4.0  # beyond this, training shows nothing so blurred
_CLOSE_ENOUGH = 1.35  # the factor by which a scale may be off before another look pays
_MOST_LOOKS = 3
_SURE_SIZE = 10  # in the network's pixels; with smaller leaves, or none, the whole frame gets a second glance
_SECOND_GLANCE = 3.5  # its pixels over those of the first
_FAINT_LOGIT = -1.5  # foliage as faint as this still gets a closer look
_SMALLEST_SIDE = 128  # in the network's pixels; it needs some surroundings


class Crop(NamedTuple):
    """A part of the frame, in pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


Look = Callable[[Crop, tuple[int, int]], Floats]  # the answers for a window, resized to (width, height)


def focus(look: Look, shape: tuple[int, int], most_pixels: float) -> tuple[Crop, Floats]:
    """The answers at the scale that suits the leaves, for a window that holds them all."""
    whole = Crop(0, 0, shape[1], shape[0])
    glance = min(_GLANCE_PIXELS * max(shape[0] * shape[1] / (640 * 480), 1) ** 0.5, most_pixels)
    glance_zoom = _zoom_for(whole, glance)
    window, zoom = whole, glance_zoom
    closer = _zoom_for(whole, min(_SECOND_GLANCE * glance, most_pixels))
    for looks in range(1, _MOST_LOOKS + 1):
        answers = look(window, _input_size(window, zoom, most_pixels))
        foliage = answers[channels.FOLIAGE].max(axis=0)
        found = foliage > _FAINT_LOGIT
        size = _leaf_size(answers, foliage, found, window) if found.any() else 0.0
        if looks == 1 and size * zoom < _SURE_SIZE and closer > _CLOSE_ENOUGH * zoom:
            zoom = closer  # plants that small may have been missed, so nothing is cropped yet
            continue
        if not size or looks == _MOST_LOOKS:
            break
        wanted = min(LEAF_SIZE / size, _LARGEST_ZOOM)
        around = _around(found, window, whole, wanted)
        wanted = max(min(wanted, _zoom_for(around, most_pixels)), min(glance_zoom, zoom) / 2)
        tolerance = _CLOSE_ENOUGH if looks > 1 else _CLOSE_ENOUGH**0.5
        if 1 / tolerance < wanted / zoom < tolerance:
            break
        window, zoom = around, wanted
    return window, answers


def _zoom_for(window: Crop, pixels: float) -> float:
    return float(min((pixels / (window.width * window.height)) ** 0.5, _LARGEST_ZOOM))


def _input_size(window: Crop, zoom: float, most_pixels: float) -> tuple[int, int]:
    """The picture is stretched a little to fit; a ribbon of one, a lot."""
    step = channels.SIDE_MULTIPLE
    longest = max(int(most_pixels / step**2), 1)
    width, height = (step * min(max(round(side * zoom / step), 1), longest) for side in window[2:])
    return width, height


def _leaf_size(answers: Floats, foliage: Floats, found: Mask, window: Crop) -> float:
    """In the frame's pixels. Doubtful foliage counts for little."""
    weights = np.exp(-3 * np.logaddexp(0, -foliage[found]))
    log_size = np.average(answers[channels.LOG_SIZE][found], weights=weights)
    cells = np.exp(np.clip(np.nan_to_num(log_size) + channels.LOG_SIZE_SHIFT, 0, 6))
    return float(cells * (window.width * window.height / foliage.size) ** 0.5)


def _around(found: Mask, window: Crop, whole: Crop, zoom: float) -> Crop:
    """The found cells with a margin, grown to sides that the network takes without stretching."""
    left, top, width, height = cv2.boundingRect(found.view(np.uint8))
    spans = []
    for start, length, cells, origin, extent, limit in (
        (left, width, found.shape[1], window.left, window.width, whole.width),
        (top, height, found.shape[0], window.top, window.height, whole.height),
    ):
        cell, step = extent / cells, channels.SIDE_MULTIPLE
        side = max(np.ceil(((length + 4) * cell * zoom + LEAF_SIZE / 2) / step) * step, _SMALLEST_SIDE)
        side = min(max(round(side / zoom), 1), limit)
        spans.append((int(np.clip(origin + (start + length / 2) * cell - side / 2, 0, limit - side)), side))
    return Crop(spans[0][0], spans[1][0], spans[0][1], spans[1][1])
