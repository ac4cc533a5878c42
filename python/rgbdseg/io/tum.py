"""What the TUM RGB-D benchmark's sequences leave unsaid, and how to know one."""

import re
from pathlib import Path

import numpy as np

from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.images import read_image
from rgbdseg.io.tables import read_fields

DEPTH_SCALE = 1 / 5000
CAMERA = Camera(525, 525, 319.5, 239.5, 640, 480)
LISTS = ("rgb.txt", "depth.txt")
_TIME = re.compile(r"[0-9]{9,}\.[0-9]+")
_LEAST_VALUES = 16
_RECORDED = (1_305_000_000, 1_343_000_000)  # May 2011 to July 2012


def is_named_alike(color: Path) -> bool:
    """Whether the image is named as the benchmark's are, which those of many a recorder are too."""
    return color.parent.name == "rgb" and _TIME.fullmatch(color.stem) is not None


def is_from_benchmark(color: Path) -> bool:
    """Whether it was also taken while the benchmark was recorded."""
    return is_named_alike(color) and _RECORDED[0] < float(color.stem) < _RECORDED[1]


def holds_fifths(depth: Path) -> bool:
    """Whether the map is whole millimetres times five, which no other unit gives by chance."""
    try:
        values = np.unique(read_image(depth))
    except (ValueError, OSError):
        return False
    return values.dtype.kind == "u" and values.size >= _LEAST_VALUES and not (values % 5).any()


def read_list(path: Path) -> dict[Path, float]:
    """The time of each file in rgb.txt or depth.txt."""
    times: dict[Path, float] = {}
    for number, (time, *name) in read_fields(path):
        try:
            seconds = check_number("time", float(time.replace(",", ".")))
        except ValueError:
            if not times and time.casefold().startswith("time"):
                continue
            name = []
        if not name:
            raise ValueError(f"line {number} of {path} must be a time in seconds and a file name")
        times[path.parent / " ".join(name).replace("\\", "/")] = seconds
    return times
