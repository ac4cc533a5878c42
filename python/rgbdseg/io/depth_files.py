"""What the values of a depth file mean: which unit they are in, or which encoding."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry import depth_encodings
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.depth_units import FAR_MEDIAN_METRES, PLAUSIBLE_MEDIAN_METRES, median_value
from rgbdseg.io.images import pfm_factor
from rgbdseg.io.middlebury_calib import read_calibration
from rgbdseg.io.words import DEPTH_WORDS, words_of

_DISPARITY_WORDS = {"disp", "disparity", "disparities"}
_NEAREST_SCENE_METRES = 0.1


def decoded(
    values: NDArray[Any], depth_scale: float | None, depth_format: str | None, stated_scale: float | None
) -> tuple[NDArray[Any], float | None]:
    """The values and their metres per unit, or None for the default. Raw Kinect values stay disparity."""
    if depth_format == "sunrgbd":
        return depth_encodings.sunrgbd_millimetres(values), 0.001
    if depth_format == "kinect-raw":
        return depth_encodings.kinect_disparity(values), 1.0
    if depth_scale is None and stated_scale is not None and _is_in_unit(values, stated_scale):
        depth_scale = stated_scale
    if depth_scale is None:
        depth_encodings.refuse_encoded(values)
        if values.dtype == np.uint8 and values.any():
            raise ValueError(
                "depth has 8 bits, so it is a picture of depth and not millimetres: use the 16-bit or "
                "float map, or give depth_scale if its values are distances"
            )
    return values, depth_scale


def _is_in_unit(values: NDArray[Any], unit: float) -> bool:
    """Floats beside a stated unit are often metres already. They are not if that puts the scene far off."""
    if values.dtype.kind != "f":
        return True
    median = median_value(values)
    return median > PLAUSIBLE_MEDIAN_METRES[1] or (
        median > FAR_MEDIAN_METRES and median * unit >= _NEAREST_SCENE_METRES
    )


def is_disparity(path: PathLike) -> bool:
    """By its name, as Middlebury's disp0.pfm."""
    words = set(words_of(Path(path).stem))
    return bool(words & _DISPARITY_WORDS) and not words & DEPTH_WORDS


def from_disparity(
    values: NDArray[Any], path: PathLike, camera_file: Path | None
) -> tuple[NDArray[Any], Camera]:
    """Metres and their camera, by the calib.txt that was given as the camera or that lies beside the map."""
    is_given = camera_file is not None and camera_file.suffix.lower() == ".txt"
    calib = camera_file if camera_file and is_given else Path(path).with_name("calib.txt")
    if values.dtype.kind != "f" or not calib.exists():
        raise ValueError(
            f"{Path(path).name} is disparity by its name, not distance: give a PFM with its calib.txt, "
            "use rgbdseg stereo, or give depth_scale if it does hold distances"
        )
    camera, baseline, offset, _ = read_calibration(calib)
    if Path(path).stem.startswith("disp1"):  # the right view
        camera = Camera(**{**camera.fields(), "cx": camera.cx + offset})
    shift = np.where(values > 0, values * pfm_factor(path) + offset, np.nan)
    return camera.fx * baseline / np.where(shift > 0, shift, np.nan), camera
