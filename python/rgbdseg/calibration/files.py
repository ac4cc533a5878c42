"""Calibration files: our JSON, and OpenCV's storage with the names that RGBDemo gives two cameras."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2

from rgbdseg.arrays import Doubles
from rgbdseg.camera import Camera
from rgbdseg.io.atomic import PathLike
from rgbdseg.io.documents import encode_document
from rgbdseg.registration import Lens

if TYPE_CHECKING:
    from rgbdseg.calibration.rig import Calibration

VERSION = 1
_OPENCV_SUFFIXES = (".yml", ".yaml", ".xml")


def lens_from_matrix(matrix: Any, distortion: Any, size: Any) -> Lens:
    """From OpenCV's 3x3 camera matrix, its distortion vector, and (width, height)."""
    (fx, _, cx), (_, fy, cy), _ = matrix
    width, height = map(int, size)
    return Lens(Camera(fx, fy, cx, cy, width, height), distortion)


def check_name(path: PathLike) -> None:
    if _is_opencv(path):
        raise ValueError(f"a calibration is saved as JSON: end the name {path} in .json")


def encode(calibration: Calibration, report: Mapping[str, object] | None) -> bytes:
    fields = {
        "color": _lens_fields(calibration.color),
        "depth": _lens_fields(calibration.depth),
        "rotation": calibration.rotation.tolist(),
        "translation": calibration.translation.tolist(),
        "disparity": calibration.disparity,
    }
    return encode_document(VERSION, fields if report is None else {**fields, "report": report})


def encode_lens(lens: Lens, report: Mapping[str, object]) -> bytes:
    """One camera alone, as a camera file."""
    return encode_document(VERSION, {**_lens_fields(lens), "report": report})


def read(path: PathLike) -> dict[str, Any]:
    """The arguments of a Calibration. A KeyError names what the file lacks."""
    text = Path(path).read_text("utf-8-sig")
    return _from_opencv(text) if _is_opencv(path) else _from_json(text)


def _lens_fields(lens: Lens) -> dict[str, object]:
    return {**asdict(lens.camera), "distortion": lens.distortion}


def _is_opencv(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _OPENCV_SUFFIXES


def _from_json(text: str) -> dict[str, Any]:
    fields = json.loads(text)
    if fields["version"] != VERSION:
        raise ValueError(f"its version is {fields['version']!r}, not {VERSION}; upgrade rgbdseg")
    lenses = {
        name: Lens(
            Camera(*(fields[name][key] for key in ("fx", "fy", "cx", "cy", "width", "height"))),
            fields[name]["distortion"],
        )
        for name in ("color", "depth")
    }
    pose = {name: fields[name] for name in ("rotation", "translation")}
    return {**lenses, **pose, "disparity": fields.get("disparity")}


def _from_opencv(text: str) -> dict[str, Any]:
    def matrix(name: str) -> Doubles:
        try:
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            values = storage.getNode(name).mat()
        except (cv2.error, SystemError):  # a constructor's failure arrives as SystemError
            raise ValueError(f"OpenCV cannot read the matrix {name} in it; save it again") from None
        if values is None:
            raise KeyError(name)
        return values.astype(float)

    color, depth = (
        lens_from_matrix(
            matrix(f"{name}_intrinsics"), matrix(f"{name}_distortion"), matrix(f"{name}_size").ravel()
        )
        for name in ("rgb", "depth")
    )
    # These files hold the opposite motion to ours: X_depth = R · X_colour + T.
    rotation = matrix("R").T
    return {"color": color, "depth": depth, "rotation": rotation, "translation": -rotation @ matrix("T")}
