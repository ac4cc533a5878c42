"""Depth in OpenEXR files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg.frame import check_size
from rgbdseg.io.atomic import PathLike


def read_exr(path: PathLike) -> NDArray[Any]:
    """The only channel, or the one named Z or depth, or else R, G and B."""
    import OpenEXR

    with Path(path).open("rb") as file:
        try:
            for part in OpenEXR.File(file, header_only=True).parts:
                (left, top), (right, bottom) = (map(int, corner) for corner in part.header["dataWindow"])
                check_size(right - left + 1, bottom - top + 1, str(path))
            file.seek(0)
            parts = OpenEXR.File(file, separate_channels=True).parts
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
