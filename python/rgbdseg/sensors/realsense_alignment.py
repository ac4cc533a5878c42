"""Moving a RealSense's depth onto its colour image, by the device's own calibration."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg.geometry.camera import Camera
from rgbdseg.registration import Lens, Registration

_SATURATED = np.iinfo(np.uint16).max


class Alignment:
    """Stands in for librealsense's `align`, which on x86 ignores the distortion that a D400 reports.

    `color` and `depth` are stream profiles, and `unit` is the depth's, in metres.
    """

    def __init__(self, color: Any, depth: Any, unit: float) -> None:
        color_lens = _lens(color)
        self.unit, self.camera = unit, color_lens.as_camera()
        pose = depth.get_extrinsics_to(color)
        rotation = np.reshape(pose.rotation, (3, 3), order="F")
        self._register = Registration(_lens(depth), color_lens, rotation, pose.translation)

    def __call__(self, depth: NDArray[np.uint16]) -> NDArray[np.uint16]:
        """Depth at each colour pixel, in the device's unit, with 0 for missing."""
        metres = np.where(depth == _SATURATED, 0, depth) * np.float32(self.unit)
        units = np.rint(self._register(metres, threads=1) / np.float32(self.unit))
        return np.where(units < _SATURATED, units, 0).astype(np.uint16)


def _lens(profile: Any) -> Lens:
    stated = profile.as_video_stream_profile().get_intrinsics()
    camera = Camera(stated.fx, stated.fy, stated.ppx, stated.ppy, stated.width, stated.height)
    if stated.model.name == "none":
        return Lens(camera)
    # librealsense projects points alike under all three of its Brown-Conrady names, and as OpenCV does.
    if not stated.model.name.endswith("brown_conrady"):
        raise ValueError(f"the {profile.stream_name()} stream has a fisheye lens ({stated.model.name})")
    return Lens(camera, tuple(stated.coeffs))
