"""A picture of how frames were read: colour, depth, the depth's edges on the colour, and labels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes
from rgbdseg.evaluation.alignment import depth_edges
from rgbdseg.evaluation.inspection import Reading, valid_depths
from rgbdseg.evaluation.tiles import draw_tile, draw_truth, fitted_size, shrunk_color

_PANEL = 400, 300
_EDGE_COLOR = 255, 0, 255


def draw_readings(readings: Sequence[Reading]) -> Bytes:
    """A row for each frame, which is read anew."""
    columns = 3 + any(reading.objects is not None for reading in readings)
    return np.vstack([_row(reading, columns) for reading in readings])


def _row(reading: Reading, columns: int) -> Bytes:
    frame = reading.files.read()
    size = fitted_size(frame.shape, _PANEL)
    color = shrunk_color(frame.color, size)
    panels = {"colour": color}
    if frame.depth is not None and reading.depths is not None:
        depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        valid = valid_depths(frame)
        near, far = np.percentile(valid[:: valid.size // 100_000 + 1], (1, 99))
        levels = np.nan_to_num(np.clip((far - depth) / max(far - near, 1e-6), 0, 1) * 235 + 20).astype(
            np.uint8
        )
        shaded = np.array(cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1], np.uint8)
        shaded[np.isnan(depth)] = 0
        panels[f"depth: {near:.2f} m red, {far:.2f} m blue, none black"] = shaded
        # Enlarging first would turn each pixel of a slope into a step.
        source = depth if size[0] < frame.shape[1] else frame.depth
        edges = depth_edges(source, max(source.shape) // 40)[0].astype(np.uint8)
        marked = np.array(cv2.addWeighted(color, 0.75, shaded, 0.25, 0), np.uint8)
        marked[cv2.resize(edges, size, interpolation=cv2.INTER_NEAREST_EXACT) > 0] = _EDGE_COLOR
        panels["both, with depth edges in magenta"] = marked
    if columns > 3:
        with suppress(ValueError, OSError):  # the summary has the cause
            panels["labels, unscored black"] = draw_truth(color, *reading.files.read_truth())
    doubts = f"   check: {', '.join(reading.doubts)}" if reading.doubts else ""
    return draw_tile(panels, reading.files.name + doubts, _PANEL, columns)
