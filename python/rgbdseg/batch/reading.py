"""A batch's input and the options that it was read with, in the form that batch.json keeps them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg.geometry.camera import Camera
from rgbdseg.io.cameras import StatedCamera
from rgbdseg.io.frames import as_stated
from rgbdseg.registration import rig_files
from rgbdseg.registration.rig import Calibration

_FILE_OPTIONS = ("camera", "calibration")


def paths_to(target: Path, root: Path) -> dict[str, str]:
    """Its whole path, and the path from the output, so that the two can be moved together."""
    target, start = target.resolve(), root.resolve()
    relative = os.path.relpath(target, start) if target.drive == start.drive else target
    return {"absolute": target.as_posix(), "relative": Path(relative).as_posix()}


def follow_paths(paths: Mapping[str, str], root: Path) -> Path:
    """The inverse of `paths_to`."""
    beside = root.resolve() / paths["relative"]
    return beside if beside.exists() else Path(paths["absolute"])


def encode_reading(reading: Mapping[str, Any], root: Path) -> dict[str, Any]:
    """From the keywords of `list_frames`."""
    return {name: _encoded(name, value, root) for name, value in reading.items() if value is not None}


def decode_reading(stored: Mapping[str, Any], root: Path) -> dict[str, Any]:
    """The keywords of `list_frames`."""
    return {name: _decoded(name, value, root) for name, value in stored.items()}


def _encoded(name: str, value: Any, root: Path) -> Any:
    if isinstance(value, os.PathLike) or (name in _FILE_OPTIONS and isinstance(value, str)):
        return paths_to(Path(value), root)
    if isinstance(value, Calibration):
        parts = value.color, value.depth, value.rotation, value.translation, value.disparity
        return json.loads(rig_files.encode(*parts, None))
    if name == "camera":
        camera, depth_scale = as_stated(value)
        return {"intrinsics": camera and camera.fields(), "depth_scale": depth_scale}
    return (
        np.array(list(value)).tolist()
        if isinstance(value, Iterable) and not isinstance(value, str)
        else value
    )


def _decoded(name: str, value: Any, root: Path) -> Any:
    if not isinstance(value, dict):
        return value
    if "absolute" in value:
        return follow_paths(value, root)
    if name == "calibration":
        return Calibration(**rig_files.from_json(value))
    return StatedCamera(value["intrinsics"] and Camera(**value["intrinsics"]), value["depth_scale"])
