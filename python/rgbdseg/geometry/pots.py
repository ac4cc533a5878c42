"""A tray's rows and columns of pots, and where they lie in a picture. Places are x + iy, in pixels."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Places
from rgbdseg._base.checks import check_integer, check_number

MOST_POTS_ALONG = 100
_TOLERANCE = 0.22  # how far plants stand from the middles of their pots, as a share of the spacing
_OFF_CENTRE = (
    0.25  # in pots; with an empty row at its edge, a tray this near the middle is taken to be centred
)
_LEAST_FILL = 0.75  # of the best fit's size, for a smaller tray to be as likely
_LEAST_INSIDE = 0.8  # the share of the plants that must lie in the grid


@dataclass(frozen=True)
class PotGrid:
    """Evenly spaced pots, as the picture shows them: A1 is at the top left, and A2 to its right.

    Args:
        rows: how many pots there are down the picture.
        columns: how many there are across it.
        box: (left, top, right, bottom) of the tray in the first picture, in pixels. By default the plants
            show where it is.
        orientation: the first picture's EXIF tag, from 1 to 8, if all this is as a viewer turns it. The
            commands and `segment_folder` read it from the file.

    The pots are numbered along the rows, from 1, and each plant has its pot's number as its id.

    >>> PotGrid(4, 6).position(8)
    'B2'
    """

    rows: int
    columns: int
    box: tuple[float, float, float, float] | None = None
    orientation: int = 1

    def __post_init__(self) -> None:
        for name in ("rows", "columns"):
            vars(self)[name] = check_integer(f"the grid's {name}", getattr(self, name), 1, MOST_POTS_ALONG)
        check_integer("the grid's orientation", self.orientation, 1, 8)
        if self.box is not None:
            box = tuple(check_number("the grid's box", edge, -1e6, 1e6) for edge in self.box)
            if len(box) != 4 or box[2] - box[0] < self.columns or box[3] - box[1] < self.rows:
                raise ValueError(
                    f"the grid's box must be left, top, right and bottom in pixels, not {self.box}"
                )
            vars(self)["box"] = box

    @property
    def size(self) -> int:
        """The number of pots."""
        return self.rows * self.columns

    def position(self, number: int) -> str | None:
        """The pot's row as a letter, and its column. None for a plant outside the grid."""
        row, column = divmod(number - 1, self.columns)
        letters = (chr(ord("A") + row // 26 - 1) if row >= 26 else "") + chr(ord("A") + row % 26)
        return f"{letters}{column + 1}" if 1 <= number <= self.size else None

    @staticmethod
    def row_number(letters: str) -> int:
        """1 for "A", and 27 for "AA"."""
        return sum(
            26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(letters.upper()[::-1])
        )

    def locate(self, plants: Places, areas: Doubles, shape: tuple[int, int]) -> Pots:
        """From the centres and areas of the plants in a picture of this (height, width)."""
        # A viewer's picture has its own corner, and its own directions across and down.
        shown = shape[::-1] if self.orientation > 4 else shape
        right, below = (1j, 1 + 0j) if self.orientation > 4 else (1 + 0j, 1j)
        flips = self.orientation in (2, 3, 6, 7), self.orientation in (3, 4, 7, 8)
        corner = flips[0] * shown[1] * right + flips[1] * shown[0] * below
        right, below = -right if flips[0] else right, -below if flips[1] else below
        seen = ((plants - corner) / right).real + 1j * ((plants - corner) / below).real
        first, across, down = (z.real * right + z.imag * below for z in self._fit(seen, areas, shown)[1:])
        return Pots(self, corner + first, across, down)

    def _fit(self, plants: Places, areas: Doubles, shape: tuple[int, int]) -> Pots:
        if self.box is not None:
            left, top, right, bottom = self.box
            across, down = (right - left) / self.columns, 1j * (bottom - top) / self.rows
            if not (left < shape[1] and top < shape[0] and min(right, bottom) > 0):
                raise ValueError(f"the grid's box {self.box} lies outside this {shape[1]}x{shape[0]} picture")
            return Pots(self, complex(left, top) + (across + down) / 2, across, down)
        weights = np.minimum(areas / _typical(areas, areas**0.5), 1) ** 0.5
        middle, turn = complex(shape[1], shape[0]) / 2, _turn(plants[weights > 0.3])
        upright = (plants - middle) / turn
        lines = (upright.real, weights, self.columns, shape[1]), (upright.imag, weights, self.rows, shape[0])
        # Empty rows could double the step, but pots are about square, and the longer side shows their size.
        usual = _fit_line(*lines[self.rows > self.columns], None)[1]
        (x, across, clear_across), (y, down, clear_down) = (_fit_line(*line, usual) for line in lines)
        pots = Pots(self, middle + turn * complex(x, y), turn * across, 1j * turn * down)
        numbers = np.array(list(map(pots.number_at, plants.tolist())))
        in_pots = np.zeros(self.size + 1)
        np.maximum.at(in_pots, numbers, weights)
        if weights.size > 3 and in_pots[1:].sum() < _LEAST_INSIDE * weights[weights > 0.5].sum():
            raise ValueError(
                f"the {np.count_nonzero(weights > 0.5)} plants do not stand in {self.rows} rows and "
                f"{self.columns} columns: give the rows first, as in the picture, or {_CURE}"
            )
        if not (clear_across and clear_down):
            which = f"{self.columns} columns" if clear_down else f"{self.rows} rows"
            raise ValueError(f"some of the {which} of pots are empty, and it is not clear which: {_CURE}")
        return pots


_CURE = "give the tray's edges with --grid-box (PotGrid's box)"


class Pots(NamedTuple):
    """A grid in a picture: the middle of A1, and the steps to the next column and the next row."""

    grid: PotGrid
    first: complex
    across: complex
    down: complex

    @property
    def centres(self) -> Places:
        """In the order of their numbers."""
        rows, columns = np.divmod(np.arange(self.grid.size), self.grid.columns)
        return np.asarray(self.first + columns * self.across + rows * self.down)

    @property
    def spacing(self) -> float:
        return min(abs(self.across), abs(self.down))

    def moved(self, factor: complex, shift: complex) -> Pots:
        return Pots(self.grid, factor * self.first + shift, factor * self.across, factor * self.down)

    def number_at(self, place: complex) -> int:
        """0 outside the grid."""
        column, row = (round(((place - self.first) / step).real) for step in (self.across, self.down))
        inside = 0 <= row < self.grid.rows and 0 <= column < self.grid.columns
        return (row * self.grid.columns + column + 1) * inside


def as_grid(grid: PotGrid | str | tuple[int, int] | None, *, of_leaves: bool) -> PotGrid | None:
    """From "4x6", (4, 6) or a `PotGrid`."""
    if grid is not None and not of_leaves:
        raise ValueError('a grid of pots is for plants: give --method leaves (method="leaves")')
    if grid is None or isinstance(grid, PotGrid):
        return grid
    if isinstance(grid, tuple | list) and len(grid) == 2:
        return PotGrid(*grid)
    if isinstance(grid, str) and (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", grid)):
        return PotGrid(int(found[1]), int(found[2]))
    raise ValueError(f"a grid is its rows and then its columns, such as 4x6, not {grid!r}")


def nearest_places(places: Places, others: Places, skipped: int = 0) -> tuple[Doubles, Indices]:
    """The distance to the nearest of the others after the `skipped` ones, and its index."""
    from scipy.spatial import KDTree

    tree = KDTree(np.column_stack([others.real, others.imag]))
    gaps, found = tree.query(np.stack([places.real, places.imag], axis=-1), [skipped + 1])
    return gaps[..., 0], found[..., 0]


def spacing_of(plants: Places, areas: Doubles) -> float:
    """The usual distance from a plant to its nearest neighbour. Specks do not count."""
    large = plants[areas > 0.1 * _typical(areas, areas**0.5)]
    plants = large if large.size > 1 else plants
    return max(float(np.median(nearest_places(plants, plants, 1)[0])), 1)


def _typical(values: Doubles, weights: Doubles) -> float:
    """The weighted median."""
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def _turn(plants: Places) -> complex:
    """Of the tray, by up to 15 degrees: that at which the plants line up best."""
    if plants.size < 4:
        return 1
    turns = np.exp(1j * np.radians(np.arange(-15, 15.1, 0.5)))
    steps = (plants[:: -(-plants.size // 20), None] - plants).ravel()
    upright = steps / turns[:, None] / (_TOLERANCE * spacing_of(plants, np.ones(plants.size)))
    lined_up = np.exp(-(upright.real**2)).sum(axis=1) + np.exp(-(upright.imag**2)).sum(axis=1)
    return complex(turns[(lined_up * (1 - 0.3 * np.angle(turns) ** 2)).argmax()])


def _fit_line(
    places: Doubles, weights: Doubles, count: int, side: int, usual: float | None
) -> tuple[float, float, bool]:
    """Where the first of `count` pots is from the picture's middle, their step, and whether that is clear."""
    if count == 1:
        return 0, side, True
    # Every step, with every offset of the tray's middle that keeps the pots' middles in the picture.
    steps = np.geomspace(side / count / 5, side / (count - 0.8), 60 + 8 * count)[:, None]
    offsets = np.linspace(-0.5, 0.5, 40 + 10 * count) * (side - (count - 1) * steps)
    firsts = offsets - (count - 1) / 2 * steps
    weights, edges = np.histogram(places, 20 * count, (-side / 2, side / 2), weights=weights)
    places = ((edges[1:] + edges[:-1]) / 2)[weights > 0]
    fits = np.zeros(firsts.shape)
    for place, weight in zip(places, weights[weights > 0], strict=True):
        along = (place - firsts) / steps
        fits += weight * np.exp(-0.5 * ((along - np.rint(along).clip(0, count - 1)) / _TOLERANCE) ** 2)
    # Among like fits, the tray is in the middle and fills the picture.
    fits /= weights.sum()
    shifts, fills = abs(offsets / steps), np.broadcast_to(steps * count / side, fits.shape)
    doubts = 0.02 * shifts + 0.05 * abs(np.log(fills)) + 0.15 * abs(np.log(steps / (usual or steps)))
    best = np.unravel_index((fits - doubts).argmax(), fits.shape)
    first, step = float(firsts[best]), float(steps[best[0], 0])

    # A rival fits as well and is as likely, but would put the outermost plants into other pots.
    is_rival = (fits > fits[best] - 0.03) & (abs(offsets) + (count / 2 - 0.25) * steps < side / 2)
    is_rival &= (fills > _LEAST_FILL * fills[best]) & ((shifts <= _OFF_CENTRE) | (shifts[best] > _OFF_CENTRE))
    others = np.rint((places[[0, -1], None, None] - firsts) / steps).clip(0, count - 1)
    return first, step, not (is_rival & (others != others[:, best[0], best[1], None, None]).any(axis=0)).any()
