"""Collecting views of the board from a Kinect."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import write_file
from rgbdseg.calibration.board import Board
from rgbdseg.calibration.views import PARTS
from rgbdseg.io.images import encode_color

Images = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
_STILL_SQUARES = 0.05
_NEW_SQUARES = 1.5


def capture(
    grab: Callable[[], Images], board: Board, folder: Path, count: int, patience: float = 120
) -> Iterator[str]:
    """Add `count` views to the folder, and yield what to tell whoever holds the board.

    `grab` gives colour, IR and raw depth. It is an error if no view comes for `patience` seconds.
    """
    kept: list[Doubles] = []
    earlier: tuple[Images, Doubles | None] | None = None
    said, deadline = "", time.monotonic() + patience
    while len(kept) < count:
        images = grab()
        corners = board.find(images[0])
        if corners is None:
            message = "show the whole board to the colour camera"
        elif any(board.same_place(corners, old, _NEW_SQUARES) for old in kept):
            message = "move and tilt the board"
        elif (
            earlier is None or earlier[1] is None or not board.same_place(corners, earlier[1], _STILL_SQUARES)
        ):
            message = "hold still"
        elif board.find(earlier[0][1]) is None:
            message = (
                "the IR image shows no board: cover the projector, and light the board with a halogen lamp"
            )
        else:
            # The earlier IR image was taken between two colour images that agree, so the board was still.
            kept.append(corners)
            message = f"saved view {_save(folder, earlier[0])}, {len(kept)} of {count}"
            deadline = time.monotonic() + patience
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"no new view for {patience:g} s, with {len(kept)} saved in {folder}: {message}"
            )
        if message != said:
            yield message
        earlier, said = (images, corners), message


def _save(folder: Path, images: Images) -> str:
    names = (f"{number:04d}" for number in itertools.count())
    name = next(name for name in names if not any(folder.glob(f"*/{name}.*")))
    contents = [encode_color(images[0]), *(cv2.imencode(".png", image)[1].tobytes() for image in images[1:])]
    for part, data in zip(PARTS, contents, strict=True):
        write_file(folder / part / f"{name}.png", data)
    return name
