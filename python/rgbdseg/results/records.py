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
_BOUNDS, _COLOR = ("left_px", "top_px", "right_px", "bottom_px"), ("mean_red", "mean_green", "mean_blue")
COLUMNS = (
    "id", "plant_id", "confidence", "area_px", *_BOUNDS, *CENTROID, "area_m2", "length_m", "width_m",
    "height_m", *_NORMAL, "inclination_deg", *_BOX_CENTRE, *_BOX_SIDES, *_BOX_ROTATION, *_COLOR,
    "valid_depth_share", "occluded_outline_share", "touches_border",
)  # fmt: skip
PLANT_COLUMNS = ("plant_id", "leaves", "area_px", "area_m2", "height_m", *CENTROID)


def measure(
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
        shapes = surveyed(view.color(frame.color), view.depth(depth), view.camera, view.labels(labels))
    up = None if support is None else np.array(support[:3])
    if pose is not None:
        up = motion[2, :3]  # the world's z axis is taken to point up
    records = []
    for number, survey, shape in zip(ids.tolist(), surveys, shapes, strict=True):
        left, top, right, bottom = survey.bounds
        record: Record = dict.fromkeys(COLUMNS)
        record.update(zip(_BOUNDS + _COLOR, (left, top, right + 1, bottom + 1, *survey.color), strict=True))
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
        records.append(record)
    return records


def plant_totals(records: list[Record]) -> list[Record]:
    totals = []
    plants: dict[int, list[Record]] = {}
    for record in records:
        plants.setdefault(record["plant_id"], []).append(record)
    for number, leaves in sorted(plants.items()):
        total: Record = dict.fromkeys(PLANT_COLUMNS)
        total.update(plant_id=number, leaves=len(leaves), area_px=sum(leaf["area_px"] for leaf in leaves))
        if measured := [leaf for leaf in leaves if leaf["area_m2"]]:
            area = sum(leaf["area_m2"] for leaf in measured)
            total.update(
                {key: sum(leaf[key] * leaf["area_m2"] for leaf in measured) / area for key in CENTROID}
            )
            # A leaf without depth counts at the scale of the others.
            total["area_m2"] = area * total["area_px"] / sum(leaf["area_px"] for leaf in measured)
            total["height_m"] = max((leaf["height_m"] for leaf in measured if leaf["height_m"]), default=None)
        totals.append(total)
    return totals


def _is_finite(survey: _core.Survey) -> bool:
    """False where absurd depths or lenses overflow the core's single precision."""
    sizes = survey.area, survey.length, survey.width, survey.top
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
