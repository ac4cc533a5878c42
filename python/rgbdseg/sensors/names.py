"""From the name of a source to the source."""

from __future__ import annotations

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.frames import as_stated, check_options, load_calibration
from rgbdseg.io.ros.storage import Bag, is_bag
from rgbdseg.io.ros.topics import check_unused
from rgbdseg.registration.rig import Calibration
from rgbdseg.sensors.base import Source
from rgbdseg.sensors.folder import Folder
from rgbdseg.sensors.kinect import Kinect
from rgbdseg.sensors.realsense import RealSense, RealSenseRecording

SOURCE_NAMES = "kinect, kinect:N, realsense, realsense:SERIAL, a .bag, .db3 or .mcap file, or a folder"


def open_source(
    name: PathLike,
    *,
    camera: Camera | PathLike | None = None,
    depth_scale: float | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
    **ros: Any,
) -> Source:
    """Open "kinect", "kinect:N", "realsense", "realsense:SERIAL", a recording, a ROS bag or a folder.

    A folder that is named like a camera is given as "./kinect", or as a `Path`. The options are those of
    `read_frame`: `camera` suits any source, `calibration` any but a RealSense, and the rest a folder.
    A bag also takes `depth_scale`, and `color_topic`, `depth_topic`, `info_topic`, `world_frame` and
    `registered`.
    """
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"a source is {SOURCE_NAMES}, not {name!r}")
    check_options(camera, depth_scale, depth_format, calibration)
    kind, colon, which = name.partition(":") if isinstance(name, str) else ("", "", "")
    if kind not in ("kinect", "realsense"):
        if not Path(name).is_dir() and not is_bag(Path(name)):
            problem = "is not a source" if Path(name).exists() else "does not exist"
            raise ValueError(f"{name} {problem}: give {SOURCE_NAMES}")
        if not _is_for_librealsense(Path(name)):
            return Folder(
                name,
                camera=camera,
                depth_scale=depth_scale,
                depth_format=depth_format,
                calibration=calibration,
                **ros,
            )
    check_unused(ros, name)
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


def _is_for_librealsense(path: Path) -> bool:
    """Its recordings end as ROS's do. Without `rosbags` to tell them apart, it may try them all."""
    if path.is_dir() or path.suffix.lower() == ".mcap" or find_spec("pyrealsense2") is None:
        return False
    try:
        return Bag(path).is_by_librealsense
    except ImportError:
        return True
