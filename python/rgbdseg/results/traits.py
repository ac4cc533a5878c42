"""One record of traits for each plant."""

from __future__ import annotations

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats, Labels
from rgbdseg.geometry.frame import Frame
from rgbdseg.methods.plants import LEAST_LEAF_AREA, are_resolved
from rgbdseg.results.records import BOUNDS, CENTROID, Record

PLANT_COLUMNS = (
    "plant_id", "leaves", "area_px", "area_m2", "height_m", *CENTROID, "centre_x_px", "centre_y_px",
    "hull_area_px", "solidity", "perimeter_px", "diameter_px", "hull_area_m2", "perimeter_m", "diameter_m",
    "hue_deg", "mean_height_m", "volume_m3", "touches_border",
)  # fmt: skip
_STAIRS = 0.9  # in pixels; an outline is straightened by this much, or its steps would lengthen it by 5%
_HUES = np.exp(2j * np.pi * np.arange(256) / 256)


def plant_traits(frame: Frame, labels: Labels, plant_of: Labels, records: list[Record]) -> list[Record]:
    """`records` are those of the leaves, as `survey_objects` gives them."""
    plants: dict[int, list[Record]] = {}
    for record in records:
        if record["area_px"]:
            plants.setdefault(record["plant_id"], []).append(record)
    is_resolved = are_resolved(_column(records, "area_px"), _column(records, "confidence"))
    traits = []
    for number, leaves in sorted(plants.items()):
        bounds = np.array([[leaf[key] for key in BOUNDS] for leaf in leaves])
        left, top, right, bottom = map(int, np.append(bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)))
        own = (plant_of == number)[labels[top:bottom, left:right]].view(np.uint8)
        is_counted = is_resolved and np.median(_column(leaves, "area_px")) >= LEAST_LEAF_AREA
        plant: Record = dict.fromkeys(PLANT_COLUMNS)
        plant.update(
            _shape(own, left, top),
            plant_id=number,
            leaves=len(leaves) if is_counted else None,
            hue_deg=_hue(frame.color[top:bottom, left:right], own),
            touches_border=any(leaf["touches_border"] for leaf in leaves),
        )
        traits.append(plant | _in_metres(plant, [leaf for leaf in leaves if leaf["area_m2"]]))
    return traits


def _column(records: list[Record], key: str) -> Floats:
    return np.array([record[key] for record in records], np.float32)


def _shape(own: Bytes, left: int, top: int) -> Record:
    moments = cv2.moments(own, binaryImage=True)
    area = round(moments["m00"])
    outlines = cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(np.vstack(outlines))
    corners = hull[:, 0]
    # Pick's theorem counts the pixels within the hull, so a convex plant has a solidity of exactly 1.
    on_hull = np.gcd.reduce(corners - np.roll(corners, 1, axis=0), axis=1).sum()
    hull_area = round(cv2.contourArea(hull) + on_hull / 2 + 1)
    places = corners @ (1, 1j)
    return {
        "area_px": area,
        "centre_x_px": left + moments["m10"] / area,
        "centre_y_px": top + moments["m01"] / area,
        "hull_area_px": hull_area,
        "solidity": area / hull_area,
        # An outline runs through the pixels' centres, half a pixel inside the edge.
        "perimeter_px": sum(
            cv2.arcLength(cv2.approxPolyDP(line, _STAIRS, True), True) + np.pi for line in outlines
        ),
        "diameter_px": float(np.abs(places[:, None] - places).max()) + 1,
    }


def _hue(color: Bytes, own: Bytes) -> float | None:
    """The circular mean. Grey pixels have no hue."""
    hsv = cv2.cvtColor(color, cv2.COLOR_RGB2HSV_FULL)
    counts = cv2.calcHist([hsv], [0, 1], own, [256, 1], [0, 256, 1, 256]).ravel()
    return float(np.angle(counts @ _HUES, deg=True) % 360) if counts.any() else None


def _in_metres(plant: Record, leaves: list[Record]) -> Record:
    """From the leaves that have a size. The others count at their scale."""

    def total(key: str, weight: str | None = None) -> float:
        return float(sum(leaf[key] * (leaf[weight] if weight else 1) for leaf in leaves))

    if not leaves:
        return {}
    leaves = [leaf for leaf in leaves if leaf[CENTROID[0]] is not None] or leaves
    whole, pixel = plant["area_px"] / total("area_px"), total("pixel_m", "area_px") / total("area_px")
    sizes = {
        "area_m2": whole * total("area_m2"),
        "hull_area_m2": plant["hull_area_px"] * pixel**2,
        "perimeter_m": plant["perimeter_px"] * pixel,
        "diameter_m": plant["diameter_px"] * pixel,
    }
    if leaves[0][CENTROID[0]] is not None:
        sizes |= {key: total(key, "area_m2") / total("area_m2") for key in CENTROID}
    if leaves[0]["height_m"] is not None:
        sizes["height_m"] = max(leaf["height_m"] for leaf in leaves)
        sizes["mean_height_m"] = total("volume_m3") / max(total("footprint_m2"), 1e-30)
        sizes["volume_m3"] = whole * total("volume_m3")
    return sizes
