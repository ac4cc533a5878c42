"""Sets objects down on a support and on each other, by dropping them on a height map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rgbdseg.synthetic.chance import Array, Rng, pick, sometimes
from rgbdseg.synthetic.mesh import Mesh, rotation
from rgbdseg.synthetic.thing import Thing
from rgbdseg.synthetic.view import Viewpoint

_CELL = 0.004  # metres
_HALF_MAP = 400  # cells
_FAR = 50.0  # from this many metres, a pinhole view is as good as a parallel one
_TALLEST_PILE = 0.3
_SLOPES = np.stack(np.meshgrid(*[np.sinh(np.linspace(-1, 1, 15) * 2) / 4] * 2)).reshape(2, -1)

# How often the next object goes in a free place, against another, flush with another, on top of
# another, across another, tipped against another, or anywhere at all.
ARRANGEMENTS: dict[str, dict[str, float]] = {
    "apart": {"free": 1},
    "touching": {"free": 1, "beside": 4, "flush": 2},
    "rows": {"free": 0.5, "flush": 4, "stacked": 1},
    "stacked": {"free": 1, "beside": 1, "stacked": 3},
    "mixed": {"free": 2, "beside": 3, "flush": 1, "stacked": 2, "leaning": 1},
    "crossed": {"free": 1, "beside": 1, "across": 2},
    "pile": {"beside": 1, "stacked": 1, "leaning": 1, "anywhere": 4},
    "heaped": {"free": 4, "leaning": 2, "anywhere": 0.5},
}


@dataclass(frozen=True, eq=False)
class _Footprint:
    """The heights of a mesh's underside and top over the cells it covers."""

    cells: Array  # (N, 2) x and y
    under: Array
    top: Array


def _footprint(mesh: Mesh) -> _Footprint:
    reach = int(np.abs(mesh.vertices[:, :2]).max() / _CELL) + 2
    heights = []
    for up in (1, -1):
        # From above the axes are mirrored, which a rasteriser of two-sided triangles does not mind.
        pose = np.diag([1.0, 1, up, 1])
        pose[2, 3] = -up * _FAR
        view = Viewpoint((2 * reach + 1,) * 2, (_FAR / _CELL, _FAR / _CELL, reach, reach), pose)
        heights.append(up * (view.rasterize(mesh)[0] - _FAR))
    covered = np.isfinite(heights[0]) & np.isfinite(heights[1])
    return _Footprint(np.argwhere(covered)[:, ::-1] - reach, heights[0][covered], heights[1][covered])


def _centred(thing: Thing) -> Thing:
    low, high = thing.mesh.vertices.min(axis=0), thing.mesh.vertices.max(axis=0)
    return thing.moved(-np.append((low + high)[:2] / 2, low[2]))


@dataclass(frozen=True, eq=False)
class _Placed:
    at: Array  # x and y in metres
    yaw: float
    half: Array  # half its extent along its own x and y


class _Heap:
    """The objects set down so far."""

    def __init__(self, rng: Rng, spread: Array, bounds: Array) -> None:
        self._rng = rng
        self._spread = np.minimum(spread, bounds)
        self._bounds = np.minimum(bounds, _HALF_MAP * _CELL - 0.3)
        self._heights = np.zeros((2 * _HALF_MAP, 2 * _HALF_MAP), np.float32)
        self._placed: list[_Placed] = []

    def add(self, thing: Thing, manner: str) -> Thing:
        """The thing where it comes to rest."""
        rng = self._rng
        thing = _centred(thing)
        half = thing.mesh.vertices[:, :2].max(axis=0)
        if not self._placed:
            manner = "first"
        other = self._placed[rng.integers(len(self._placed))] if self._placed else _Placed(0 * half, 0, half)
        aligned = manner == "flush" or (manner != "anywhere" and rng.random() < 0.3)
        yaw = other.yaw if aligned else rng.uniform(0, 2 * np.pi)
        if manner == "across":
            alike = (half[0] > half[1]) == (other.half[0] > other.half[1])
            yaw = other.yaw + alike * np.pi / 2 + sometimes(rng, 0.6, -0.5, 0.5)
        turn = rotation("z", yaw)

        if manner == "leaning":
            turn = turn @ rotation("y", rng.uniform(0.2, 0.6))
        turned = _centred(thing.moved(turn=turn))
        footprint = _footprint(turned.mesh)
        room = np.maximum(self._bounds - turned.mesh.vertices[:, :2].max(axis=0), 0)
        places = np.clip(self._candidates(manner, _Placed(other.at, yaw, half), other), -room, room)

        # The first candidate that is low enough wins, or failing that the lowest.
        every = max(1, len(footprint.cells) // 500) | 1
        rests = self._clearance(footprint, places, every).max(axis=1)
        on_top = manner in ("stacked", "across", "anywhere")
        limit = _TALLEST_PILE - 0.5 * footprint.top.max() if on_top else 0.003
        at = places[np.argmin(np.maximum(rests, limit))]
        if rests.min() > 0.003 or limit > 0.003:
            turned = _centred(turned.moved(turn=self._settling(footprint, at, every)))
            footprint = _footprint(turned.mesh)
        rest = max(0.0, float(np.quantile(self._clearance(footprint, at[None]), 0.985)))
        x, y = (footprint.cells + self._cell(at)).T
        self._heights[y, x] = np.maximum(self._heights[y, x], footprint.top + rest)
        self._placed.append(_Placed(at, yaw, half))
        return turned.moved((*at, rest))

    def _candidates(self, manner: str, new: _Placed, other: _Placed) -> Array:
        """Places to try, (N, 2), the most wanted first."""
        rng = self._rng
        anywhere = rng.uniform(-1, 1, (24, 2)) * self._spread
        wider = anywhere * np.linspace(1, 2, 24)[:, None]
        if manner == "first":
            return 0.4 * anywhere
        if manner == "anywhere":
            return 0.7 * anywhere
        if manner == "free":
            return wider
        if manner == "across":
            near = rng.normal(0, 0.15, (3, 2)) * other.half
        elif manner == "stacked":
            if rng.random() < 0.2 and new.yaw == other.yaw:
                near = ((other.half - new.half) * rng.choice([-1, 1], 2))[None]  # corners in line
            else:
                near = rng.normal(0, rng.choice([0.12, 0.5]), (3, 2)) * other.half
        elif manner == "flush":
            # Side against side, and the fronts or backs in one plane.
            apart, in_line = other.half + new.half + 0.001, (other.half - new.half) * rng.choice([-1, 1])
            sides = [(apart[0], in_line[1]), (-apart[0], in_line[1]), (in_line[0], apart[1])]
            near = rng.permutation(np.array(sides))
        else:
            # Slide outwards until it fits. What leans does so towards its own x axis.
            angle = new.yaw - other.yaw + np.pi if manner == "leaning" else rng.uniform(0, 2 * np.pi)
            near = np.arange(0.02, 0.36, _CELL)[:, None] * (np.cos(angle), np.sin(angle))
        return np.vstack([other.at + near @ rotation("z", other.yaw)[:2, :2].T, wider])

    @staticmethod
    def _cell(at: Array) -> Array:
        return np.asarray(np.rint(at / _CELL) + _HALF_MAP, int)

    def _clearance(self, footprint: _Footprint, places: Array, every: int = 1) -> Array:
        """(places, cells): how far the mesh must rise to clear each cell."""
        stride = (1, 2 * _HALF_MAP)
        index: Array = (self._cell(places) @ stride)[:, None] + footprint.cells[::every] @ stride
        clearance: Array = self._heights.take(index) - footprint.under[::every]
        return clearance

    def _settling(self, footprint: _Footprint, at: Array, every: int) -> Array:
        """The tilt that lets the middle of the mesh sink lowest."""
        clearance = self._clearance(footprint, at[None], every)[0]
        rests = (clearance[:, None] - (footprint.cells[::every] * _CELL) @ _SLOPES).max(axis=0)
        along_x, along_y = _SLOPES[:, np.argmin(rests + 0.012 * np.hypot(*_SLOPES))]
        return rotation("y", -np.arctan(along_x)) @ rotation("x", np.arctan(along_y))


def arrange(rng: Rng, things: Sequence[Thing], arrangement: str, spread: Array, bounds: Array) -> list[Thing]:
    """The things at rest on the plane z = 0, mostly within `spread` and always within `bounds`.

    Both are half extents along x and y. Broad things tend to go first, so others land on or in them.
    """
    heap = _Heap(rng, spread, bounds)
    breadth = [np.ptp(thing.mesh.vertices[:, :2], axis=0).prod() * rng.uniform(0.3, 1) for thing in things]
    return [heap.add(things[i], pick(rng, ARRANGEMENTS[arrangement])) for i in np.argsort(breadth)[::-1]]
