"""Depth in OpenEXR files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.frame import check_size


def read_exr(path: PathLike) -> NDArray[Any]:
    """The only channel, or the one named Z or depth, or else R, G and B."""
    import OpenEXR

    Path(path).stat()  # the library has one error for absent and damaged files
    try:
        for part in OpenEXR.File(str(path), header_only=True).parts:
            (left, top), (right, bottom) = (map(int, corner) for corner in part.header["dataWindow"])
            check_size(right - left + 1, bottom - top + 1, str(path))
        parts = OpenEXR.File(str(path), separate_channels=True).parts
    except RuntimeError:
        parts = []
    channels = {name: channel.pixels for part in parts for name, channel in part.channels.items()}
    if not channels:
        raise ValueError(f"{path} is not an EXR image, or is truncated: copy or export it again")
    depths = [name for name in channels if name.rpartition(".")[2].lower() in ("z", "depth")]
    names = depths or [name for name in channels if name != "A"]
    if len(names) != 1 and set(names) != set("RGB"):
        raise ValueError(f"{path} has the channels {', '.join(channels)}: name one, the depth, Z")
    return np.dstack([channels[name] for name in names])
