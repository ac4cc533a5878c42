"""Where the known plants and pots stand, kept in step with a tray that is put back differently each time."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles, Labels, Mask, Places
from rgbdseg._base.pixels import sample_step
from rgbdseg.geometry.pots import PotGrid, Pots, spacing_of
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.days.blades import Blades
from rgbdseg.tracking.days.motion import LEAST_TRAY, Motion, reframings, tray_motion
from rgbdseg.tracking.days.parting import Territories
from rgbdseg.tracking.viewpoints import within

_FOOTPRINT_PIXELS = 640 * 480
_MOST_LOSS = 0.05  # a shift that takes this much more of the earlier foliage off today's is a wrong one


@dataclass(frozen=True)
class Plant:
    centre: complex
    area: float
    radius: float
    leaves: Blades | None = None  # None for a pot whose plant has not been seen
    unseen: int = 0

    @classmethod
    def of(cls, leaves: Blades) -> Plant:
        return cls(leaves.middle, float(leaves.areas.sum()), leaves.radius, leaves)

    def moved(self, motion: Motion) -> Plant:
        size, leaves = abs(motion.factor), self.leaves and self.leaves.moved(motion)
        return Plant(motion(self.centre), self.area * size**2, self.radius * size, leaves, self.unseen)


Plants = dict[int, Plant]


def plants_of(result: Segmentation) -> Plants:
    return {id: Plant.of(leaves) for id, leaves in Blades.by_plant(result).items()}


class Tray:
    def __init__(self, grid: PotGrid | None) -> None:
        self.plants: Plants = {}
        self.pots: Pots | None = None
        self._grid, self._shape = grid, (1, 1)
        self._footprint = np.zeros((1, 1), np.int32)  # the plants' ids, at every so many pixels

    @property
    def standing(self) -> Plants:
        """Those of the last picture that showed any."""
        least = min((plant.unseen for plant in self.plants.values()), default=0)
        return {id: plant for id, plant in self.plants.items() if plant.unseen == least}

    def spacing(self, groups: Plants | None = None) -> float | None:
        """Of the pots, or of the standing plants, or of today's `groups` if those are more."""
        if self.pots is not None:
            return self.pots.spacing
        plants = max(self.standing, groups or {}, key=len)
        return spacing_of(*_columns(plants)) if len(plants) >= LEAST_TRAY else None

    def trace(self, result: Segmentation) -> None:
        """Take the outlines of its plants."""
        self._shape, step = result.frame.shape, _step(result.frame.shape)
        self._footprint = result.plant_of[result.labels[::step, ::step]]

    def follow(self, result: Segmentation, groups: Plants) -> None:
        """Move to where the result shows the tray. `groups` are its own plants, and there must be some."""
        shape, motion = result.frame.shape, self._motion(groups, result.objects > 0)
        self.plants = {id: plant.moved(motion) for id, plant in self.plants.items()}
        self.pots = self.pots and self.pots.moved(*motion)
        step = _step(shape)
        matrix = Motion(1 / step).after(motion).after(Motion(_step(self._shape))).matrix()
        size = -(-shape[1] // step), -(-shape[0] // step)
        moved = cv2.warpAffine(self._footprint.astype(np.float32), matrix, size, flags=cv2.INTER_NEAREST)
        self._shape, self._footprint = shape, moved.astype(np.int32)
        if self._grid is not None and self.pots is None:
            centres, areas = _columns(groups)
            self._place(self._grid.locate(centres, areas, shape), float(np.median(areas)))

    def territories(self, foliage: Mask) -> tuple[Labels, Territories]:
        """The ids of the standing plants, and their shares of the foliage."""
        standing = self.standing
        ids, (centres, areas) = np.array(list(standing), np.int32), _columns(standing)
        table = np.zeros(max(self._footprint.max(), ids.max()) + 1, np.int32)
        table[ids] = np.arange(ids.size) + 1
        rows = table[self._footprint]
        # A plant may be too small for the footprint, or have been moved beyond its edge.
        lacking = np.flatnonzero(np.bincount(rows.ravel(), minlength=ids.size + 1)[1:] == 0)
        places = centres[lacking] / _step(self._shape)
        y, x = places.imag.clip(0, rows.shape[0] - 1), places.real.clip(0, rows.shape[1] - 1)
        rows[y.astype(int), x.astype(int)] = lacking + 1
        return ids, Territories.of(rows, areas, foliage)

    def _motion(self, groups: Plants, foliage: Mask) -> Motion:
        standing, framings = self.standing, reframings(self._shape, foliage.shape)
        if not standing:
            return framings[-1]
        (old, areas), spacing, tried = _columns(standing), self.spacing(), []
        if spacing is None and sum(areas > 0.1 * areas.max()) > 1:
            spacing = spacing_of(old, areas)
        for framing in framings:
            size = abs(framing.factor)
            # A plant that is alone may be anywhere in the next picture.
            apart = spacing * size if spacing else self.spacing(groups) or 2 * max(foliage.shape)
            fit, shift = tray_motion(framing(old), areas * size**2, *_columns(groups), apart)
            # A plant's centre wanders as it grows, so a few plants show only a long shift.
            is_clear = old.size >= LEAST_TRAY or abs(shift.shift) > max(p.radius for p in standing.values())
            loss = self._share_on(foliage, framing) - self._share_on(foliage, shift.after(framing))
            tried.append((fit, shift.after(framing) if is_clear and loss < _MOST_LOSS else framing))
        return max(tried, key=lambda pair: pair[0])[1]

    def _share_on(self, foliage: Mask, motion: Motion) -> float:
        """Of the earlier foliage, after this motion."""
        y, x = np.nonzero(self._footprint[::2, ::2])
        places = motion((x + 1j * y) * 2 * _step(self._shape))
        inside, pixels = within(np.column_stack([places.real, places.imag]), (len(foliage), foliage.shape[1]))
        return float(foliage.take(pixels[inside]).sum() / max(inside.sum(), 1))

    def _place(self, pots: Pots, area: float) -> None:
        """In the first picture, the pots stand in for the plants of an earlier one."""
        self.pots, step = pots, _step(self._shape)
        for id, centre in enumerate(pots.centres.tolist(), 1):
            self.plants[id] = Plant(centre, area, pots.spacing / 4)
            middle = round(centre.real / step), round(centre.imag / step)
            cv2.circle(self._footprint, middle, round(pots.spacing / 4 / step), (id,), cv2.FILLED)


def _columns(plants: Plants) -> tuple[Places, Doubles]:
    centres, areas = zip(*((plant.centre, plant.area) for plant in plants.values()), strict=True)
    return np.array(centres), np.array(areas)


def _step(shape: tuple[int, int]) -> int:
    return sample_step(shape[0] * shape[1], _FOOTPRINT_PIXELS)
