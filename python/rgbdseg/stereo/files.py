"""Disparity maps from files, and stereo frames to folders."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from rgbdseg._base.arrays import Floats
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_number
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.frame_writing import add_frame, check_frame_place
from rgbdseg.io.images import encode_color, pfm_factor, read_image


def read_disparity(path: PathLike, scale: float | None = None) -> Floats:
    """Read a PNG, PFM or TIFF. Zero and non-finite values are missing.

    `scale` is the stored value of one pixel of disparity. It defaults to 1, except in 16-bit files, for
    which there is no one convention.
    """
    values = read_image(path)
    if values.ndim == 3:
        if (values != values[..., :1]).any():
            raise ValueError(f"{path} is a colour picture, not a disparity map: give the grey PNG or the PFM")
        values = values[..., 0]
    if scale is None and values.dtype.itemsize == 2:
        raise ValueError(f"{path} has 16 bits, so give its disparity scale: 256 for KITTI, 16 for OpenCV")
    scale = 1.0 if scale is None else check_number("the disparity scale", scale, positive=True)
    disparity = values.astype(np.float32) * np.float32(pfm_factor(path) / scale)
    disparity[(values == 0) | ~np.isfinite(values)] = np.nan
    return disparity


def frame_paths(folder: Path, name: str) -> tuple[Path, Path]:
    """Where the colour image and the depth map go."""
    if name.startswith(".") or Path(name).name != name:
        raise ValueError(f"{name!r} cannot name a frame: give a name with no slash and no leading dot")
    return folder / "color" / f"{name}.png", folder / "depth" / f"{name}.tiff"


def check_destination(
    folder: Path, name: str, frame: Frame, *, inputs: Iterable[Path | None] = (), overwrite: bool = False
) -> None:
    """Raise if adding the frame would lose a file or spoil the folder."""
    color, _ = frame_paths(folder, name)
    # A folder has one camera file, which makes every depth map in it count as metric.
    if (folder / "camera.json").exists():
        fits = frame.camera is not None
    else:
        fits = frame.camera is None or all(path == color for path in color.parent.glob("*"))
    if not fits:
        raise ValueError(f"{folder} is for frames with another camera or scale: choose another output folder")
    images = {f"depth/{name}.tiff": None, f"color/{name}.png": encode_color(frame.color)}
    check_frame_place(folder, name, frame.camera, images, inputs=inputs, overwrite=overwrite)


def write_stereo_frame(folder: Path, name: str, frame: Frame, *, overwrite: bool = False) -> None:
    """As `write_frame`, but with depth as floats: millimetres would cut a close surface into terraces."""
    assert frame.depth is not None
    images = {
        f"depth/{name}.tiff": cv2.imencode(".tiff", frame.depth)[1].tobytes(),
        f"color/{name}.png": encode_color(frame.color),
    }
    add_frame(folder, name, frame.camera, images, overwrite=overwrite)
