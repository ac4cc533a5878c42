"""Files to a `Frame` and back."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg._base.arrays import Labels
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_number
from rgbdseg.geometry import depth_encodings
from rgbdseg.geometry.camera import Camera, as_camera
from rgbdseg.geometry.depth_units import depth_in_metres, one_channel
from rgbdseg.geometry.frame import Frame, checked_images, checked_pixel_size
from rgbdseg.io.cameras import StatedCamera, read_camera_file
from rgbdseg.io.dates import time_of
from rgbdseg.io.depth_files import decoded, from_disparity, is_disparity
from rgbdseg.io.frame_parts import read_parts
from rgbdseg.io.frame_writing import add_frame
from rgbdseg.io.images import encode_color, encode_depth, encode_labels, is_shown_sideways
from rgbdseg.io.realsense_viewer import check_aligned, snapshot_camera
from rgbdseg.registration.rig import Calibration


def read_frame(
    color: PathLike | None,
    depth: PathLike | None = None,
    camera: Camera | StatedCamera | PathLike | ArrayLike | None = None,
    *,
    depth_scale: float | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
    name: str | None = None,
    timestamp: float | None = None,
    mm_per_pixel: float | None = None,
) -> Frame:
    """Read a colour image, its depth map and their camera, or one file that holds several of them.

    Args:
        color: the colour image; or alone, an organised cloud, an archive of arrays, a render or a depth map.
        camera: a `Camera`, a 3×3 matrix or a camera file; by default, the one that the files hold, if any.
        depth_scale: metres per unit of depth, in place of what the files state.
        depth_format: "sunrgbd" or "kinect-raw", for depth that is not plain distances.
        calibration: registers the depth to the colour camera, and takes the place of `camera`.
        name: by default, the stem of the first file.
        timestamp: in seconds. Unless it or `name` is given, the date in the file's name or EXIF is used.
        mm_per_pixel: the scale of a photograph, as for `Frame`.
    """
    check_options(camera, depth_scale, depth_format, calibration)
    files = " with ".join(str(path) for path in (color, depth, camera) if isinstance(path, str | os.PathLike))
    first, last = Path(color or depth or ""), Path(depth or color or "")
    if name is None:
        name, timestamp = first.stem, time_of(first) if timestamp is None else timestamp
    known: dict[str, Any] = {
        "name": name,
        "timestamp": timestamp,
        "mm_per_pixel": checked_pixel_size(mm_per_pixel),
    }
    camera_file = Path(camera) if isinstance(camera, str | os.PathLike) else None
    lens, stated_scale = as_stated(camera, first)
    rig = load_calibration(calibration)
    parts = read_parts(color, depth, expects_depth=bool(depth_scale or depth_format))
    try:
        image, values = checked_images(parts.color, parts.depth)
        if values is None:
            if rig is not None or depth_format is not None:
                raise ValueError("calibration and depth_format apply to depth: give a depth map too")
            lens = lens or parts.camera or snapshot_camera(first)
            return Frame(image, None, lens, depth_scale=depth_scale, **known)
        if image is not None:
            _check_upright(first, image, values)
        values = one_channel(values)
        if is_disparity(last) and not (depth_scale or depth_format):
            values, lens = from_disparity(values, last, camera_file)
        values, depth_scale = decoded(values, depth_scale, depth_format, stated_scale or parts.unit)
        raw = depth_format == "kinect-raw"
        if rig is not None:
            if image is None:
                raise ValueError("a calibration registers depth to a colour image: give that image first")
            values = values if raw else depth_in_metres(values, depth_scale)[0]
            return rig.frame(image, values, raw=raw, name=name, timestamp=timestamp).with_scale(mm_per_pixel)
        own = _own_camera(parts.camera, first, last, values if image is None else image, values)
        values = depth_encodings.kinect_metres(values) if raw else values
        return Frame(image, values, lens or own, depth_scale=depth_scale, **known)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{files}: {error}") from None


def check_options(
    camera: Any, depth_scale: float | None, depth_format: str | None, calibration: object
) -> None:
    """Raise if the options of `read_frame` are bad, or at odds with each other."""
    if not isinstance(camera, Camera | StatedCamera | str | os.PathLike | None) and np.ndim(camera) != 2:
        raise TypeError(
            f"camera must be a Camera(fx, fy, cx, cy), a 3x3 matrix or a path, not {type(camera).__name__}"
        )
    if (
        calibration is not None
        and (camera.camera if isinstance(camera, StatedCamera) else camera) is not None
    ):
        raise ValueError("the calibration holds the camera: give only one of the two")
    if depth_scale is not None:
        check_number("depth_scale", depth_scale, positive=True)
    if depth_format is not None:
        check_choice("depth_format", depth_format, depth_encodings.DEPTH_FORMATS)
        if depth_scale is not None:
            raise ValueError(f"{depth_format} depth has a unit of its own: leave out depth_scale")


def load_calibration(calibration: Calibration | PathLike | None) -> Calibration | None:
    return Calibration.load(calibration) if isinstance(calibration, str | os.PathLike) else calibration


def as_stated(camera: Any, image: Path = Path()) -> StatedCamera:
    """From any form of the `camera` option."""
    if isinstance(camera, str | os.PathLike):
        return read_camera_file(camera).view(image.stem, image)
    return camera if isinstance(camera, StatedCamera) else StatedCamera(as_camera(camera))


def _own_camera(
    held: Camera | None, color: Path, depth: Path, image: NDArray[Any], values: NDArray[Any]
) -> Camera | None:
    """Of the colour image, from the camera that the depth file holds or from metadata beside the files."""
    of_color, of_depth = snapshot_camera(color), snapshot_camera(depth)
    if of_color and of_depth:
        check_aligned(of_color, of_depth)
    camera = held or of_color or of_depth
    size, depth_size = (image.shape[1], image.shape[0]), (values.shape[1], values.shape[0])
    if camera is not None and size != depth_size and [camera.width, camera.height] == list(depth_size):
        return camera.resized(depth_size, size)
    return camera


def _check_upright(path: Path, image: NDArray[Any], depth: NDArray[Any]) -> None:
    crossed = (image.shape[0] > image.shape[1]) != (depth.shape[0] > depth.shape[1])
    if crossed and is_shown_sideways(path):
        raise ValueError(
            "the aspect ratios differ, because the colour image is stored sideways with an EXIF orientation, "
            "which is not applied: save it with its pixels turned as the depth map's are"
        )


def write_frame(
    folder: PathLike,
    name: str,
    frame: Frame,
    truth: Labels | None = None,
    *,
    exact: bool = False,
    overwrite: bool = False,
) -> None:
    """Add a frame to a folder of color/, depth/, labels/ and camera.json.

    Depth is rounded to millimetres, unless `exact` is set. It takes `overwrite` to replace a file that
    rgbdseg did not write or that was edited since, or the camera of the folder's other frames.
    """
    images = {}
    if frame.depth is not None:
        suffix, data = encode_depth(frame.depth, exact=exact)
        images[f"depth/{name}{suffix}"] = data
    if truth is not None:
        images[f"labels/{name}.png"] = encode_labels(truth)
    images[f"color/{name}.png"] = encode_color(frame.color)
    add_frame(Path(folder), name, frame.camera, images, overwrite=overwrite)
