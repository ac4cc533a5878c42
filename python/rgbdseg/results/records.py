"""One record of measurements for each object."""

from __future__ import annotations

import math
from itertools import chain
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Doubles, Floats, Labels, Mask
from rgbdseg._base.threads import choose_threads
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane
from rgbdseg.geometry.poses import checked_pose
from rgbdseg.geometry.undistortion import pinhole_view

Record = dict[str, Any]


def _xyz(pattern: str) -> tuple[str, ...]:
    return tuple(pattern.format(axis) for axis in "xyz")


CENTROID, _NORMAL = _xyz("centroid_{}_m"), _xyz("normal_{}")
_BOX_CENTRE, _BOX_ROTATION = _xyz("box_centre_{}_m"), _xyz("box_rotation_{}_rad")
_BOX_SIDES = ("box_length_m", "box_width_m", "box_thickness_m")
BOUNDS, _COLOR = ("left_px", "top_px", "right_px", "bottom_px"), ("mean_red", "mean_green", "mean_blue")
COLUMNS = (
    "id", "plant_id", "confidence", "area_px", *BOUNDS, *CENTROID, "area_m2", "length_m", "width_m",
    "height_m", *_NORMAL, "inclination_deg", *_BOX_CENTRE, *_BOX_SIDES, *_BOX_ROTATION, *_COLOR,
    "valid_depth_share", "occluded_outline_share", "touches_border",
)  # fmt: skip


def survey_objects(
    frame: Frame,
    labels: Labels,
    is_object: Mask,
    confidence: Floats,
    support: Plane | None,
    *,
    plant_of: Labels | None,
    pose: ArrayLike | None,
    threads: int | None,
) -> list[Record]:
    """The `COLUMNS` of each object and, where known, the pixel_m, footprint_m2 and volume_m3 for plants."""
    ids = np.flatnonzero(is_object)
    height, width = frame.shape
    motion = checked_pose(pose)
    threads = choose_threads(threads, height * width)

    def surveyed(color: Bytes, depth: Floats, camera: Camera, labels: Labels) -> list[_core.Survey]:
        return _core.survey(
            color, depth, camera.intrinsics, labels, is_object, support, plant_of is None, threads
        )

    # Pixels are counted on the image itself, and metres on its view without distortion.
    depth = frame.depth_or_missing()
    surveys = shapes = surveyed(frame.color, depth, frame.camera_or_typical(), labels)
    if view := pinhole_view(frame):
        straight = view.labels(labels)
        shapes = surveyed(np.zeros((*straight.shape, 3), np.uint8), view.depth(depth), view.camera, straight)
    up = None if support is None else np.array(support[:3])
    if pose is not None:
        up = motion[2, :3]  # the world's z axis is taken to point up
    records = []
    for number, survey, shape in zip(ids.tolist(), surveys, shapes, strict=True):
        left, top, right, bottom = survey.bounds
        record: Record = dict.fromkeys(COLUMNS)
        record.update(zip(BOUNDS + _COLOR, (left, top, right + 1, bottom + 1, *survey.color), strict=True))
        record.update(
            id=number,
            plant_id=None if plant_of is None else int(plant_of[number]),
            confidence=float(confidence[number]),
            area_px=survey.pixels,
            valid_depth_share=survey.with_depth / max(survey.pixels, 1),
            occluded_outline_share=survey.occluded if survey.with_depth else None,
            touches_border=min(left, top) == 0 or right == width - 1 or bottom == height - 1,
        )
        if shape.with_depth and frame.camera is not None and _is_finite(shape):
            record.update(_geometry(shape, motion, up), height_m=shape.top if support else None)
            pixel = shape.centroid[2] / math.sqrt(frame.camera.fx * frame.camera.fy)
            record.update(pixel_m=pixel, footprint_m2=shape.footprint, volume_m3=shape.volume)
        elif frame.mm_per_pixel and survey.pixels:
            own = labels[top : bottom + 1, left : right + 1] == number
            record.update(_flat_sizes(own, frame.mm_per_pixel / 1000))
        records.append(record)
    return records


def _flat_sizes(own: Mask, pixel: float) -> Record:
    """As if the thing lay flat before the camera, with pixels of this many metres."""
    width, length = sorted(cv2.minAreaRect(cv2.findNonZero(own.view(np.uint8)))[1])
    return {
        "area_m2": int(own.sum()) * pixel**2,
        "length_m": (length + 1) * pixel,
        "width_m": (width + 1) * pixel,
        "pixel_m": pixel,
    }


def _is_finite(survey: _core.Survey) -> bool:
    """False where absurd depths or lenses overflow the core's single precision."""
    sizes = survey.area, survey.volume, survey.length, survey.width, survey.top
    return math.isfinite(
        sum(chain(sizes, survey.centroid, survey.normal, *survey.box_axes, *survey.box_ends))
    )


def box_fields(axes: Doubles, low: Doubles, high: Doubles, motion: Doubles) -> Record:
    """The columns of a box, from its axes as rows and its ends along them, after a 3×4 rigid motion."""
    turn, shift = motion[:, :3], motion[:, 3]
    order = np.argsort(low - high, kind="stable")
    rotation = turn @ axes[order].T
    rotation[:, 2] *= np.sign(np.linalg.det(rotation))
    centre = turn @ ((low + high) / 2 @ axes) + shift
    values = np.concatenate([centre, (high - low)[order], cv2.Rodrigues(rotation)[0].ravel()])
    return dict(zip(_BOX_CENTRE + _BOX_SIDES + _BOX_ROTATION, values.tolist(), strict=True))


def _geometry(survey: _core.Survey, motion: Doubles, up: Doubles | None) -> Record:
    turn, shift = motion[:, :3], motion[:, 3]
    low, high = np.array(survey.box_ends)
    values = np.concatenate([turn @ survey.centroid + shift, turn @ survey.normal])
    return {
        **dict(zip(CENTROID + _NORMAL, values.tolist(), strict=True)),
        **box_fields(np.array(survey.box_axes), low, high, motion),
        "area_m2": survey.area,
        "length_m": survey.length,
        "width_m": survey.width,
        "inclination_deg": None
        if up is None
        else float(np.degrees(np.arccos(np.abs(up @ survey.normal).clip(max=1)))),
    }
