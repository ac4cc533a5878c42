"""What the TUM RGB-D benchmark's sequences leave unsaid, and how to know one."""

from pathlib import Path

from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.tables import read_fields

DEPTH_SCALE = 1 / 5000
CAMERA = Camera(525, 525, 319.5, 239.5, 640, 480)
LISTS = ("rgb.txt", "depth.txt")
_RECORDED = (1_305_000_000, 1_343_000_000)  # May 2011 to July 2012


def is_from_benchmark(color: Path) -> bool:
    """Whether the image is named as the benchmark's are. Anyone's recorder may name files by time."""
    seconds, _, fraction = color.stem.partition(".")
    named = color.parent.name == "rgb" and seconds.isdecimal() and len(fraction) == 6
    return named and _RECORDED[0] < int(seconds) < _RECORDED[1]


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
