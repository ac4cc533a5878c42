"""Sequences of the TUM RGB-D benchmark, whose colour and depth images are taken at different times."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from pathlib import Path

from rgbdseg._base.checks import check_number
from rgbdseg.geometry.camera import Camera

DEPTH_SCALE = 1 / 5000
CAMERA = Camera(525, 525, 319.5, 239.5, 640, 480)
LISTS = ("rgb.txt", "depth.txt")
MOST_SECONDS_APART = 0.02
_TIME = re.compile(r"[0-9]{9,}\.[0-9]+")


def is_tum(root: Path, colors: Mapping[str, Path]) -> bool:
    return (root / LISTS[0]).exists() or all(map(_TIME.fullmatch, colors))


def pair_by_time(
    root: Path, colors: Mapping[str, Path], depths: Mapping[str, Path]
) -> list[tuple[float, Path, Path]]:
    """Time, colour and depth, in order. The closest pairs are made first, and no image is used twice."""
    first, second = _timed(root / LISTS[0], colors), _timed(root / LISTS[1], depths)
    times = [time for time, _ in second]
    candidates = sorted(
        (abs(times[j] - time), i, j)
        for i, (time, _) in enumerate(first)
        for j in range(
            bisect_left(times, time - MOST_SECONDS_APART), bisect_right(times, time + MOST_SECONDS_APART)
        )
    )
    partners: dict[int, int] = {}
    taken = set()
    for _, i, j in candidates:
        if i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    if not partners:
        raise ValueError(
            f"{root} looks like a TUM sequence, but has no depth map within {MOST_SECONDS_APART} s of a "
            "colour image: add them to depth/, or rename rgb/ to color/ to pair by name"
        )
    return [(*first[i], second[j][1]) for i, j in sorted(partners.items())]


def _timed(listing: Path, images: Mapping[str, Path]) -> list[tuple[float, Path]]:
    if not listing.exists():
        return sorted((float(stem), path) for stem, path in images.items() if _TIME.fullmatch(stem))
    entries = []
    for number, line in enumerate(listing.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                time, name = line.strip().split(maxsplit=1)
                entries.append((check_number("time", float(time)), listing.parent / name.replace("\\", "/")))
            except ValueError:
                raise ValueError(
                    f"line {number} of {listing} must be a time in seconds and a file name"
                ) from None
    return sorted(entries)
