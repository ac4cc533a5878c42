"""Where a suction cup can take each object, and which objects lie on which."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg._base.threads import choose_threads
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.clouds import depth_and_camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane
from rgbdseg.geometry.poses import checked_pose
from rgbdseg.results.records import Record

CUP_DIAMETER = 0.02  # metres
PICK_COLUMNS = (
    "id", "x_m", "y_m", "z_m", "normal_x", "normal_y", "normal_z", "score",
    "column_px", "row_px", "flatness", "room_m", "covered_share", "covered_by",
)  # fmt: skip
_RAY_SPACING = 4  # pixels
_TOWARDS_CAMERA = (0.0, 0.0, -1.0)
_COVERED_WEIGHT, _CUT_WEIGHT, _REPEAT_WEIGHT = 0.4, 0.4, 0.85
_FLUSH, _FLUSH_WEIGHT = 0.003, 0.3  # what is no higher than this, in metres, may be printed on the support


class Seen(Protocol):
    """What picking needs of a segmentation."""

    @property
    def frame(self) -> Frame: ...
    @property
    def labels(self) -> Labels: ...
    @property
    def is_object(self) -> Mask: ...
    @property
    def confidence(self) -> Floats: ...
    @property
    def support(self) -> Plane | None: ...


class _Burden(NamedTuple):
    """What lies on an object, or may. `covered` and `hidden` are shares of its outline."""

    carried: list[int]
    covered: float
    hidden: float
    is_cut: bool

    @property
    def freedom(self) -> float:
        """1 for an object that is seen whole, with nothing on it."""
        known = _COVERED_WEIGHT * (1 - self.covered / 2) if self.carried else 1
        return known * (1 - self.hidden / 2) * (_CUT_WEIGHT if self.is_cut else 1)


def checked_cup(cup_diameter: float) -> float:
    return check_number("cup_diameter in metres", cup_diameter, 0.001, 0.5)


def rank_picks(
    seen: Seen, cup_diameter: float, per_object: int, pose: ArrayLike | None, threads: int | None
) -> list[Record]:
    motion = None if pose is None else checked_pose(pose)
    found, burdens = _search(
        seen, checked_cup(cup_diameter) / 2, check_integer("per_object", per_object, 1, 100), threads
    )
    if not found:
        return []
    ids, (depth, camera) = np.flatnonzero(seen.is_object), depth_and_camera(seen.frame, "picks")
    places, values = (np.array(part) for part in zip(*found, strict=True))
    (owners, columns, rows), normals = places.T, values[:, :3]
    points = camera.unproject(columns, rows, depth[rows, columns]).astype(float)

    freedom = np.array([burden.freedom for burden in burdens])
    earlier = np.arange(owners.size) - np.searchsorted(owners, owners)
    scores = values[:, 5] * (freedom * _trust(seen.confidence[ids]))[owners] * _REPEAT_WEIGHT**earlier
    if seen.support is not None:
        scores[points @ seen.support[:3] + seen.support[3] < _FLUSH] *= _FLUSH_WEIGHT
    if motion is not None:
        points, normals = points @ motion[:, :3].T + motion[:, 3], normals @ motion[:, :3].T

    numbers, id_of = np.column_stack([points, normals, scores]).tolist(), ids.tolist()
    picks = []
    for row in np.argsort(-scores, kind="stable").tolist():
        (own, *pixel), (*_, room, flatness, _) = found[row]
        carried = [id_of[other] for other in burdens[own].carried]
        cells = id_of[own], *numbers[row], *pixel, flatness, room, burdens[own].covered, carried
        picks.append(dict(zip(PICK_COLUMNS, cells, strict=True)))
    return picks


def covered_by(seen: Seen) -> dict[int, list[int]]:
    ids, burdens = np.flatnonzero(seen.is_object), _search(seen, CUP_DIAMETER / 2, 0, 1)[1]
    return {int(id): ids[burden.carried].tolist() for id, burden in zip(ids, burdens, strict=True)}


def _trust(confidence: Floats) -> Floats:
    """An object that someone painted in has no confidence, and is as good as any."""
    return np.where(confidence > 0, confidence**2, np.float32(1))


def _search(
    seen: Seen, radius: float, per_object: int, threads: int | None
) -> tuple[list[tuple[list[int], list[float]]], list[_Burden]]:
    depth, camera = depth_and_camera(seen.frame, "picks")
    up = _TOWARDS_CAMERA if seen.support is None else seen.support[:3]
    rays = _rays(camera, seen.frame.shape)
    threads = choose_threads(threads, depth.size)
    found, burdens = _core.find_picks(
        seen.frame.color, depth, seen.labels, seen.is_object, rays, _RAY_SPACING,
        up, radius, per_object, threads,
    )  # fmt: skip
    return found, [_Burden(*burden) for burden in burdens]


@lru_cache(maxsize=4)
def _rays(camera: Camera, shape: tuple[int, int]) -> Floats:
    rows, columns = (np.arange(0, side + _RAY_SPACING, _RAY_SPACING) for side in shape)
    return np.ascontiguousarray(camera.unproject(columns, rows[:, None], 1)[..., :2])
