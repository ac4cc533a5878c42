"""Recordings for fakenect, libfreenect's own replay library, and the environment that plays them."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rgbdseg import Camera
from rgbdseg.calibration import Calibration
from rgbdseg.registration import Lens
from sensors.needs import need

PERIOD = 2_000_000  # ticks


def disparity(number):
    raw = np.full((480, 640), 800 + number, "<u2")
    raw[200:280, 300:380] = 600
    raw[:40] = 2047
    return raw


def metres(raw):
    return 1 / (3.3309495 - 0.0030711 * raw)


def write_calibration(path):
    lens = Lens(Camera(500, 500, 319.5, 239.5, 640, 480))
    Calibration(lens, lens, np.eye(3), np.array([0.025, 0, 0])).save(path)
    return path


def replay(folder, numbers, *, without_color=(), stall=False):
    """Write a recording whose ticks wrap after its second frame, and return the environment for it."""
    fake = next(Path("/usr/lib").glob("*/fakenect/libfreenect.so.0.*"), None)
    need(fake and find_spec("freenect"), "libfreenect-bin and freenect")
    folder.mkdir()
    index = []

    def add(kind, seconds, ticks, header, image):
        index.append(f"{kind}-{seconds:.6f}-{ticks % 2**32}.{'pgm' if kind == 'd' else 'ppm'}")
        (folder / index[-1]).write_bytes(header + image.tobytes())

    for number in numbers:
        seconds, ticks = 1 + number / 10, (number - 2) * PERIOD + 1000
        add("d", seconds, ticks, b"P5 640 480 65535\n", disparity(number))
        if number not in without_color:
            color = np.full((480, 640, 3), (200, 100, number), np.uint8)
            add("r", seconds, ticks + PERIOD // 3, b"P6 640 480 255\n", color)
    if stall:
        add("d", 1000, 0, b"P5 640 480 65535\n", disparity(0))
    (folder / "INDEX.txt").write_text("".join(f"{name}\n" for name in index))
    return {**os.environ, "FAKENECT_PATH": str(folder), "LD_PRELOAD": f"{fake} {fake.parents[1] / fake.name}"}
