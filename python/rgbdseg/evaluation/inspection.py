"""Reading a few frames, to say how they were understood and what looks wrong with them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from rgbdseg._base.arrays import Labels, Mask
from rgbdseg._base.errors import one_line
from rgbdseg.evaluation.alignment import measure_alignment
from rgbdseg.geometry.depth_units import median_value
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.frame_files import FrameFiles

_LEAST_VALID = 0.05
_USUAL_MEDIAN_METRES = (0.08, 20.0)
_LEAST_SUPPORT_SHARE, _PLANE_TOLERANCE = 0.15, 0.02  # of the image; of the depth


@dataclass(frozen=True)
class Reading:
    """What one frame turned out to be. `doubts` are sentences by their kind, which frames may share.

    `depths` are the least, median and greatest in metres, if any is valid.
    """

    files: FrameFiles
    error: str | None = None
    size: tuple[int, int] = (0, 0)
    focal_length: float | None = None
    depth_scale: float | None = None
    depths: tuple[float, float, float] | None = None
    valid: float = 0.0
    objects: int | None = None
    doubts: dict[str, str] = field(default_factory=dict)


def inspect_frame(files: FrameFiles, *, with_labels: bool = False) -> Reading:
    """A frame that cannot be read gives its `error`. Bad labels are only a doubt."""
    try:
        frame = files.read()
    except (ValueError, TypeError, OSError, MemoryError) as error:
        return Reading(files, one_line(error))
    doubts, objects = frame_doubts(frame), None
    if with_labels and (files.labels or files.labels_fault):
        objects = _count_objects(files.read_truth, frame, doubts)
    valid = valid_depths(frame)
    return Reading(
        files, None, (frame.shape[1], frame.shape[0]), frame.camera.fx if frame.camera else None,
        None if frame.depth is None else frame.depth_scale,
        (float(valid.min()), float(np.median(valid)), float(valid.max())) if valid.size else None,
        valid.size / (frame.shape[0] * frame.shape[1]), objects, doubts,
    )  # fmt: skip


def valid_depths(frame: Frame) -> np.ndarray:
    """(N,) metres."""
    return np.zeros(0) if frame.depth is None else frame.depth[~np.isnan(frame.depth)]


def frame_doubts(frame: Frame) -> dict[str, str]:
    """What looks wrong with a frame, by its kind."""
    if frame.depth is None:
        return {}
    valid = valid_depths(frame)
    if not valid.size:
        return {"empty": "no valid depth, so only colour is used and nothing is measured"}
    doubts = {}
    if valid.size < _LEAST_VALID * frame.depth.size:
        doubts["sparse"] = f"only {valid.size / frame.depth.size:.1%} of the pixels have depth"
    median = median_value(frame.depth)
    if not _USUAL_MEDIAN_METRES[0] <= median <= _USUAL_MEDIAN_METRES[1]:
        doubts["unit"] = (
            f"the median depth is {median:.3g} m: if that is not so, give the metres per unit with "
            "--depth-scale (0.001 for millimetres, 0.01 for centimetres)"
        )
    if (fit := measure_alignment(frame)) and fit.is_off:
        doubts["alignment"] = (
            "depth edges do not follow colour edges, so the depth seems not to be registered (aligned) to "
            f"the colour image: they fit when scaled by {fit.zoom:.2f} and moved by ({fit.shift[0]:.0f}, "
            f"{fit.shift[1]:.0f}) px. Save aligned depth, or give --calibration"
        )
    return doubts


def _count_objects(
    read: Callable[[], tuple[Labels, Mask]], frame: Frame, doubts: dict[str, str]
) -> int | None:
    try:
        truth, void = read()
    except (ValueError, OSError) as error:
        doubts["labels"] = one_line(error)
        return None
    doubts.update(_label_doubts(frame, truth, void))
    return np.unique(truth[truth > 0]).size


def _label_doubts(frame: Frame, truth: Labels, void: Mask) -> Iterator[tuple[str, str]]:
    has_background = ((truth == 0) & ~void).any()
    if void.any() and not truth.any():
        yield "binary", "the labels hold only 0 and 255, and 255 means unscored, so they show no object"
    elif void.mean() > 0.5 and not has_background:
        yield "unscored", (
            f"{void.mean():.0%} of the image is unscored (255) and no pixel is background (0), so false "
            "objects cost nothing: if 255 is the background, give --background 255"
        )  # fmt: skip
    elif truth.any():
        ids, areas = np.unique(truth[truth > 0], return_counts=True)
        largest, share = int(ids[areas.argmax()]), areas.max() / truth.size
        name = f"0x{largest:06X}" if largest > 0xFFFF else str(largest)
        if share > _LEAST_SUPPORT_SHARE and _is_support(frame, truth == largest, truth > 0):
            yield "support", (
                f"label {name} covers {share:.0%} of the image and is flat, as the support is, but counts "
                f"as an object: if it is background, give --background {name}"
            )  # fmt: skip
        elif share > 0.5 and not has_background:
            yield "background", (
                f"no pixel is background (0 or black), so label {name}, on {share:.0%} of the image, counts "
                f"as an object: if it is background, give --background {name}"
            )  # fmt: skip


def _is_support(frame: Frame, region: Mask, objects: Mask) -> bool:
    """Whether the region is a plane on which the other objects stand."""
    depth = frame.depth_or_missing()

    def sample(mask: Mask) -> tuple[np.ndarray, np.ndarray]:
        pixels = np.argwhere(mask & ~np.isnan(depth))
        pixels = pixels[:: len(pixels) // 5000 + 1]
        return np.column_stack([pixels, np.ones(len(pixels))]), depth[tuple(pixels.T)]

    (pixels, z), (other_pixels, other_z) = sample(region), sample(objects & ~region)
    if len(z) < 50 or not len(other_z):
        return False
    plane = np.linalg.lstsq(pixels, 1 / z, rcond=None)[0]  # inverse depth is linear on a plane
    flat = np.mean(np.abs(pixels @ plane * z - 1) < _PLANE_TOLERANCE) > 0.8
    return bool(flat and np.mean(other_pixels @ plane * other_z < 1) > 0.8)
