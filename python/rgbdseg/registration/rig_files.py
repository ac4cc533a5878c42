"""Calibration files: our JSON, and OpenCV's storage with the names that RGBDemo gives two cameras."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.documents import find_numbers, parse_document
from rgbdseg._base.seals import read_unedited, seal_document
from rgbdseg._base.versions import check_version
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.lens import Lens, lens_from_matrix

FORMAT_VERSION = 1
_OPENCV_SUFFIXES = (".yml", ".yaml", ".xml")


def check_name(path: PathLike) -> None:
    if _is_opencv(path):
        raise ValueError(f"a calibration is saved as JSON: end the name {path} in .json")


def encode(
    color: Lens,
    depth: Lens,
    rotation: Doubles,
    translation: Doubles,
    disparity: tuple[float, float] | None,
    report: Mapping[str, object] | None,
) -> bytes:
    fields = {
        "color": _lens_fields(color),
        "depth": _lens_fields(depth),
        "rotation": rotation.tolist(),
        "translation": translation.tolist(),
        "disparity": disparity,
    }
    return seal_document(FORMAT_VERSION, fields if report is None else {**fields, "report": report})


def encode_lens(lens: Lens, report: Mapping[str, object]) -> bytes:
    """One camera alone, as a camera file."""
    return seal_document(lens.as_camera().format_version, {**_lens_fields(lens), "report": report})


def is_our_calibration(path: Path) -> bool:
    """Of two cameras, or of one alone."""
    fields = set(read_unedited(path) or ())
    return {"color", "depth", "rotation"} <= fields or {"distortion", "report"} <= fields


def read(path: PathLike) -> dict[str, Any]:
    """The arguments of a Calibration. A KeyError names what the file lacks."""
    fields = parse_document(Path(path))
    return _from_opencv(fields) if _is_opencv(path) else from_json(fields)


def _lens_fields(lens: Lens) -> dict[str, object]:
    return {**lens.camera.fields(), "distortion": lens.distortion}


def _is_opencv(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _OPENCV_SUFFIXES


def from_json(fields: Any) -> dict[str, Any]:
    check_version(fields["version"], FORMAT_VERSION)
    lenses = {
        name: Lens(
            Camera(*(fields[name][key] for key in ("fx", "fy", "cx", "cy", "width", "height"))),
            fields[name]["distortion"],
        )
        for name in ("color", "depth")
    }
    pose = {name: fields[name] for name in ("rotation", "translation")}
    return {**lenses, **pose, "disparity": fields.get("disparity")}


def _from_opencv(fields: Any) -> dict[str, Any]:
    def numbers(name: str, count: int | None = None) -> Doubles:
        return np.array(find_numbers(name, fields[name], count))

    color, depth = (
        lens_from_matrix(
            numbers(f"{name}_intrinsics", 9).reshape(3, 3),
            numbers(f"{name}_distortion"),
            numbers(f"{name}_size", 2),
        )
        for name in ("rgb", "depth")
    )
    # These files hold the opposite motion to ours: X_depth = R · X_colour + T.
    rotation = numbers("R", 9).reshape(3, 3).T
    return {"color": color, "depth": depth, "rotation": rotation, "translation": -rotation @ numbers("T", 3)}
