"""Pictures of label images."""

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Doubles, Labels
from rgbdseg.geometry.camera import Camera
from rgbdseg.results.records import Record
from rgbdseg.results.tags import Box, draw_ids

_GOLDEN_TURN = (5**0.5 - 1) / 2
_RIM_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
RANKS = "1st", "2nd", "3rd"  # as words, since a bare number is an id
_BEST_COLOR, _OTHER_COLOR = (255, 255, 0), (255, 255, 255)
_FRACTION_BITS = 4
_PLANTS_SIDE = 960  # the picture of plants is for looking at, so a larger one is reduced


def palette(size: int) -> Bytes:
    """(size, 3) RGB colours. An id always has the same one, and close ids differ clearly."""
    ids = np.arange(size)
    hsv = np.stack([ids * _GOLDEN_TURN % 1 * 180, 255 - ids % 3 * 45, 255 - ids % 2 * 35], axis=-1)
    return np.asarray(cv2.cvtColor(hsv.astype(np.uint8)[None], cv2.COLOR_HSV2RGB)[0], np.uint8)


def overlay(color: Bytes, labels: Labels, objects: Labels) -> Bytes:
    """The image with objects tinted and outlined in white, and the background dimmed and outlined in grey."""
    return _core.draw_overlay(color, labels, objects, palette(int(objects.max()) + 1))


def plants_picture(color: Bytes, labels: Labels, plant_of: Labels) -> Bytes:
    """Each plant in one tint, with its id. `plant_of` is indexed by label."""
    step = max(min(labels.shape) // _PLANTS_SIDE, 1)
    plants = _core.relabel(np.ascontiguousarray(labels[::step, ::step], np.int32), plant_of)
    picture = overlay(np.ascontiguousarray(color[::step, ::step]), plants, plants)
    draw_ids(picture, plants, np.unique(plant_of[plant_of > 0]).tolist())
    return picture


def drawn_picks(picks: list[Record]) -> list[Record]:
    """The best few, and then each other object's best."""
    first_of = {pick["id"]: rank for rank, pick in reversed(list(enumerate(picks)))}
    return [pick for rank, pick in enumerate(picks) if rank < len(RANKS) or first_of[pick["id"]] == rank]


def rims(picks: list[Record], cup_diameter: float) -> Doubles:
    """(picks, n, 3): points around the cup's rim at each pick."""
    keys = "x_m", "y_m", "z_m", "normal_x", "normal_y", "normal_z"
    points, normals = np.hsplit(np.reshape([[pick[key] for key in keys] for pick in picks], (-1, 6)), 2)
    axes = np.linalg.svd(normals[:, None])[2][:, 1:]
    circle = np.column_stack([np.cos(_RIM_ANGLES), np.sin(_RIM_ANGLES)]) * cup_diameter / 2
    return np.asarray(points[:, None] + circle @ axes)


def draw_picks(picture: Bytes, picks: list[Record], camera: Camera, cup_diameter: float) -> list[Box]:
    """The cup's rim at the `drawn_picks`, the best in yellow and ranked. Gives the boxes drawn in."""
    if not picks:
        return []
    circles = camera.project(rims(drawn_picks(picks), cup_diameter)).clip(-1e6, 1e6)
    width = max(1, round(min(picture.shape[:2]) / 480))
    boxes = [
        (*low, *high)
        for low, high in np.rint([circles.min(1), circles.max(1) + 1]).astype(int).swapaxes(0, 1).tolist()
    ]
    for rank, rim in reversed(list(enumerate(circles, 1))):
        is_best = rank <= len(RANKS)
        fixed = np.rint(rim * 2**_FRACTION_BITS).astype(np.int32)
        corner = int(rim[:, 0].max()) + 2 * width, int(rim[:, 1].mean()) + 5 * width
        for color, thickness in (((0, 0, 0), 3 * width), (_BEST_COLOR if is_best else _OTHER_COLOR, width)):
            cv2.polylines(picture, [fixed], True, color, thickness, cv2.LINE_AA, _FRACTION_BITS)
            if is_best:
                font = cv2.FONT_HERSHEY_SIMPLEX
                cv2.putText(
                    picture, RANKS[rank - 1], corner, font, 0.4 * width, color, thickness, cv2.LINE_AA
                )
        if is_best:
            boxes.append((corner[0], corner[1] - 11 * width, corner[0] + 24 * width, corner[1] + 2 * width))
    return boxes
