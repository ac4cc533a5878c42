"""From the name of a source to the source."""

from __future__ import annotations

import os
from pathlib import Path

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.frames import as_stated, check_options, load_calibration
from rgbdseg.registration.rig import Calibration
from rgbdseg.sensors.base import Source
from rgbdseg.sensors.folder import Folder
from rgbdseg.sensors.kinect import Kinect
from rgbdseg.sensors.realsense import RealSense, RealSenseRecording

SOURCE_NAMES = "kinect, kinect:N, realsense, realsense:SERIAL, a .bag or .db3 recording, or a folder"


def open_source(
    name: PathLike,
    *,
    camera: Camera | PathLike | None = None,
    depth_scale: float | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
) -> Source:
    """Open "kinect", "kinect:N", "realsense", "realsense:SERIAL", a .bag or .db3 recording, or a folder.

    A folder that is named like a camera is given as "./kinect", or as a `Path`. The options are those of
    `read_frame`: `camera` suits any source, `calibration` a Kinect or a folder, and the rest a folder.
    """
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"a source is {SOURCE_NAMES}, not {name!r}")
    check_options(camera, depth_scale, depth_format, calibration)
    kind, colon, which = name.partition(":") if isinstance(name, str) else ("", "", "")
    if kind not in ("kinect", "realsense"):
        if Path(name).is_dir():
            return Folder(
                name,
                camera=camera,
                depth_scale=depth_scale,
                depth_format=depth_format,
                calibration=calibration,
            )
        if Path(name).suffix.lower() not in (".bag", ".db3"):
            problem = "is not a source" if Path(name).exists() else "does not exist"
            raise ValueError(f"{name} {problem}: give {SOURCE_NAMES}")
    if depth_scale is not None or depth_format is not None:
        raise ValueError(f"{name} states its own depth unit: leave out the depth scale and format")
    camera = as_stated(camera).camera
    if kind == "kinect":
        if colon and not which.isdecimal():
            raise ValueError(f"{name} names no Kinect: give its number, as in kinect:0")
        return Kinect(int(which or 0), camera=camera, calibration=load_calibration(calibration))
    if calibration is not None:
        raise ValueError(f"{name} is aligned by the RealSense's own calibration: leave out yours")
    if kind != "realsense":
        return RealSenseRecording(name, camera=camera)
    if colon and not which:
        raise ValueError(f"{name} names no camera: add its serial number, or leave out the colon")
    return RealSense(which or None, camera=camera)
