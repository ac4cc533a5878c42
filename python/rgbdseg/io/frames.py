"""Files to a `Frame` and back."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from rgbdseg._base.arrays import Labels
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_number
from rgbdseg.geometry import depth_encodings
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.depth_units import depth_in_metres, one_channel
from rgbdseg.geometry.frame import Frame, checked_images
from rgbdseg.io.cameras import StatedCamera, read_camera_file
from rgbdseg.io.frame_writing import add_frame
from rgbdseg.io.images import encode_color, encode_depth, encode_labels, is_shown_sideways, read_image
from rgbdseg.io.pcd import is_pcd, read_pcd
from rgbdseg.registration.rig import Calibration


def read_frame(
    color: PathLike,
    depth: PathLike | None = None,
    camera: Camera | StatedCamera | PathLike | None = None,
    *,
    depth_scale: float | None = None,
    depth_format: str | None = None,
    calibration: Calibration | PathLike | None = None,
    name: str | None = None,
    timestamp: float | None = None,
) -> Frame:
    """Read a colour image, its depth map and their camera, or an organised PCD that holds all three.

    Args:
        camera: a `Camera` or a camera file; for a PCD, by default the camera that fits its points.
        depth_scale: metres per unit of depth, in place of what the camera file states.
        depth_format: "sunrgbd" or "kinect-raw", for depth that is not plain distances.
        calibration: registers the depth to the colour camera, and takes the place of `camera`.
        name: by default, the stem of the colour file.
        timestamp: in seconds.
    """
    check_options(camera, depth_scale, depth_format, calibration)
    files = " with ".join(str(path) for path in (color, depth, camera) if isinstance(path, str | os.PathLike))
    name = Path(color).stem if name is None else name
    if isinstance(camera, str | os.PathLike):
        camera = read_camera_file(camera).view(Path(color))
    camera, stated_scale = camera if isinstance(camera, StatedCamera) else (camera, None)
    rig = load_calibration(calibration)
    image, values, fitted = _read_arrays(color, depth)
    try:
        image, values = checked_images(image, values)
        _check_color_file(color, image, values)
        if values is not None:
            if depth_scale is None and values.dtype.kind != "f":
                depth_scale = stated_scale
            values, depth_scale = _decoded(one_channel(values), depth_scale, depth_format)
            if depth_scale is None and values.dtype == "uint8" and values.any():
                raise ValueError(
                    "depth has 8 bits, so it is a picture of depth and not millimetres: use the 16-bit or "
                    "float map, or give depth_scale if its values are distances"
                )
            if camera is None and fitted is not None:
                camera = fitted.resized((values.shape[1], values.shape[0]), (image.shape[1], image.shape[0]))
            raw = depth_format == "kinect-raw"
            if rig is not None:
                values = values if raw else depth_in_metres(values, depth_scale)[0]
                return rig.frame(image, values, raw=raw, name=name, timestamp=timestamp)
            if raw:
                values = depth_encodings.kinect_metres(values)
        elif rig is not None or depth_format is not None:
            raise ValueError("calibration and depth_format apply to depth: give a depth map too")
        return Frame(image, values, camera, depth_scale=depth_scale, name=name, timestamp=timestamp)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{files}: {error}") from None


def check_options(
    camera: object, depth_scale: float | None, depth_format: str | None, calibration: object
) -> None:
    """Raise if the options of `read_frame` are bad, or at odds with each other."""
    if not isinstance(camera, Camera | StatedCamera | str | os.PathLike | None):
        raise TypeError(f"camera must be a Camera(fx, fy, cx, cy) or a path, not {type(camera).__name__}")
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


def _read_arrays(
    color: PathLike, depth: PathLike | None
) -> tuple[NDArray[Any], NDArray[Any] | None, Camera | None]:
    """Colour, depth, and the depth's camera if it is a cloud."""
    if is_pcd(color):
        if depth is not None:
            raise ValueError(
                f"{color} is a cloud, so the files look swapped: give it alone, or after the colour image"
            )
        cloud = read_pcd(color)
        if cloud.color is None:
            raise ValueError(f"{color} has no rgb or rgba field: give a colour image first, then this cloud")
        return cloud.color, cloud.depth, cloud.camera
    image = read_image(color)
    if depth is not None and is_pcd(depth):
        cloud = read_pcd(depth)
        return image, cloud.depth, cloud.camera
    return image, None if depth is None else read_image(depth), None


def _check_color_file(path: PathLike, image: NDArray[Any], depth: NDArray[Any] | None) -> None:
    if Path(path).suffix.lower() == ".exr":
        raise ValueError("EXR is read only as depth: give the colour image first, as PNG or JPEG")
    crossed = depth is not None and (image.shape[0] > image.shape[1]) != (depth.shape[0] > depth.shape[1])
    if crossed and is_shown_sideways(path):
        raise ValueError(
            "the aspect ratios differ, because the colour image is stored sideways with an EXIF orientation, "
            "which is not applied: save it with its pixels turned as the depth map's are"
        )


def _decoded(
    values: NDArray[Any], depth_scale: float | None, depth_format: str | None
) -> tuple[NDArray[Any], float | None]:
    if depth_format == "sunrgbd":
        return depth_encodings.sunrgbd_millimetres(values), 0.001
    if depth_format == "kinect-raw":
        return depth_encodings.kinect_disparity(values), 1.0
    if depth_scale is None:
        depth_encodings.refuse_encoded(values)
    return values, depth_scale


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
