"""Snapshots from the RealSense Viewer: bare pixels in a .raw file, with a table of metadata beside them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import check_size
from rgbdseg.io.camera_documents import read_camera_document
from rgbdseg.io.cameras import read_camera

# The type of a value, and which of a pixel's values are red, green and blue.
_FORMATS = {
    "Z16": ("<u2", [0]), "Y16": ("<u2", [0]), "Y8": ("u1", [0]), "RGB8": ("u1", [0, 1, 2]),
    "BGR8": ("u1", [2, 1, 0]), "RGBA8": ("u1", [0, 1, 2, 3]), "BGRA8": ("u1", [2, 1, 0, 3]),
}  # fmt: skip


def read_raw(path: PathLike) -> NDArray[Any]:
    size, metadata = Path(path).stat().st_size, _metadata_file(path)
    if not metadata.exists():
        raise ValueError(f"{path} holds bare pixels and no size: put the Viewer's {metadata.name} beside it")
    try:
        fields = read_camera_document(metadata)
        width, height = int(fields["Resolution x"]), int(fields["Resolution y"])
        name = str(fields["Format"])
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{metadata} must state Format, Resolution x and Resolution y") from None
    if name not in _FORMATS:
        raise ValueError(f"{path} has the format {name}, which is not read: use one of {', '.join(_FORMATS)}")
    check_size(width, height, str(path))
    kind, channels = _FORMATS[name]
    expected = width * height * len(channels) * np.dtype(kind).itemsize
    if size != expected:
        raise ValueError(
            f"{path} has {size} bytes, but {width}x{height} {name} has {expected}: "
            "it is truncated, or the metadata is another frame's"
        )
    return np.fromfile(path, kind).reshape(height, width, -1)[..., channels]


def snapshot_camera(path: PathLike) -> Camera | None:
    """The camera of a snapshot in any format, if metadata that states one lies beside it."""
    metadata = _metadata_file(path)
    try:
        return read_camera(metadata) if metadata.exists() else None
    except ValueError:
        return None


def check_aligned(color: Camera, depth: Camera) -> None:
    """The Viewer saves each stream as its own lens sees it."""
    if color.width and color.height and depth.width and depth.height:
        depth = depth.resized((depth.width, depth.height), (color.width, color.height))
    if not np.allclose(color.intrinsics, depth.intrinsics, rtol=0, atol=0.005 * color.fx):
        raise ValueError(
            f"the depth is not aligned to the colour image: by their metadata, its fx is {depth.fx:g} and "
            f"the colour's {color.fx:g}. Record a bag, which is aligned as it is read, give a calibration, "
            "or give the depth alone"
        )


def _metadata_file(path: PathLike) -> Path:
    return Path(path).with_name(f"{Path(path).stem}_metadata.csv")
