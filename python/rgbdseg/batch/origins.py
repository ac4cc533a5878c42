"""Whether a stored result was made from a given frame."""

from __future__ import annotations

import csv

import numpy as np

from rgbdseg._base.arrays import Bytes
from rgbdseg.batch.stamps import images_digest
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import FrameFiles
from rgbdseg.io.images import read_image
from rgbdseg.io.labels import read_ids
from rgbdseg.results.inventory import OVERLAY_FILE, SEGMENTS_FILE, Inventory

_DIMMING = 0.6  # of the background, in overlays
_MOST_DEPTH_RATIO = 1.25


def check_origin(saved: Inventory, files: FrameFiles, frame: Frame) -> None:
    """Raise unless the result is of this frame. Without a digest, its picture and its table must tell."""
    if "images" in saved.index:
        if saved.index["images"] != images_digest(files):
            raise ValueError(
                f"the images of frame {files.name!r} have changed since it was segmented: run the batch again"
            )
    elif not is_drawn_on(saved, frame.color):
        raise ValueError(
            f"the result in {saved.folder} is not of {files.origin}: give the batch's own frames"
        )
    elif not _has_these_depths(saved, frame):
        raise ValueError(
            f"the result in {saved.folder} has other depths than {files.origin}: "
            "give the --depth-scale, --depth-format or --calibration that it was made with"
        )


def is_drawn_on(saved: Inventory, color: Bytes) -> bool:
    """Whether the overlay was drawn on this image, or nothing says otherwise."""
    try:
        overlay = read_image(saved.folder / OVERLAY_FILE)
        background = read_ids(saved.id_image("objects")) == 0
    except (OSError, ValueError):
        return True
    if color.shape != overlay.shape or background.shape != color.shape[:2]:
        return False
    agrees = (np.abs(color[background] * _DIMMING - overlay[background]) <= 1).all(axis=1)
    return bool(2 * agrees.sum() >= agrees.size)


def _has_these_depths(saved: Inventory, frame: Frame) -> bool:
    try:
        with (saved.folder / SEGMENTS_FILE).open(encoding="utf-8", newline="") as file:
            stated = {int(row["id"]): float(z) for row in csv.DictReader(file) if (z := row["centroid_z_m"])}
        objects, depth = read_ids(saved.id_image("objects")), frame.depth_or_missing()
        seen = {id: depth[(objects == id) & (depth > 0)] for id in stated}
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        return True
    ratios = [stated[id] / own.mean() for id, own in seen.items() if own.size]
    return not ratios or bool(1 / _MOST_DEPTH_RATIO < np.median(ratios) < _MOST_DEPTH_RATIO)
