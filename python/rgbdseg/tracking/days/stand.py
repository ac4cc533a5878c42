"""The plants that a tracker knows: which of them each of today's leaves belongs to, and which leaf it was."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rgbdseg._base.arrays import Indices, Labels
from rgbdseg._base.pixels import strongest
from rgbdseg.geometry.pots import PotGrid
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.days.blades import Blades
from rgbdseg.tracking.days.motion import Motion
from rgbdseg.tracking.days.pairing import pair_leaves
from rgbdseg.tracking.days.parting import cut_between_plants, share_leaves
from rgbdseg.tracking.days.tray import Plants, Tray, plants_of

_PLANT_PATIENCE, _LEAF_PATIENCE = 1000, 3  # pictures for which one that is out of sight keeps its id
# Shares of the spacing: a group this far from a plant is another, and two plants this near are one.
_APART, _TOGETHER = 0.6, 0.45
_REACH = 2.5  # for both, in a plant's radii, where too few plants give no spacing
_LEAST_OVERLAP = 0.1


class Stand:
    """`identify` gives ids to a new picture's plants and leaves, and `remember` then takes it in."""

    def __init__(self, grid: PotGrid | None, patience: int | None) -> None:
        self._tray, self._last_id = Tray(grid), grid.size if grid else 0
        self._patience = (_PLANT_PATIENCE, _LEAF_PATIENCE) if patience is None else (patience, patience)

    def follow_tray(self, result: Segmentation) -> Plants:
        """Gives the groups of leaves that the picture shows by itself."""
        if groups := plants_of(result):
            self._tray.follow(result, groups)
        return groups

    def identify(self, result: Segmentation) -> tuple[Segmentation, Labels]:
        """The result with its `given_plants`, perhaps in more pieces, and by label known leaves' ids."""
        if groups := self.follow_tray(result):
            result = self._with_plants(result, groups)
        heirs, plants = np.zeros(result.is_object.size, np.int32), self._tray.plants
        for id, today in Blades.by_plant(result).items():
            if id in plants and (earlier := plants[id].leaves):
                pairs = pair_leaves(earlier, today)
                heirs[today.ids[pairs.new]] = earlier.ids[pairs.old]
                # A leaf that is hidden turns with its plant.
                turn, middle = pairs.motion.factor / abs(pairs.motion.factor), earlier.middle
                motion = Motion(turn, pairs.motion(middle) - turn * middle)
                plants[id] = replace(plants[id], leaves=earlier.moved(motion))
        # After a correction, two plants may each remember the same leaf.
        heirs[np.setdiff1d(np.arange(heirs.size), np.unique(heirs, return_index=True)[1])] = 0
        return result, heirs

    def remember(self, tracked: Segmentation) -> None:
        known, today = self._tray.plants, plants_of(tracked)
        for id, plant in today.items():
            if plant.leaves and id in known and (earlier := known[id].leaves):
                today[id] = replace(plant, leaves=plant.leaves.after(earlier, self._patience[1]))
        awaited = {id: plant for id, plant in known.items() if plant.unseen < self._patience[0]}
        self._tray.plants = {id: replace(one, unseen=one.unseen + 1) for id, one in awaited.items()} | today
        self._last_id = max([self._last_id, *today])
        if today:
            self._tray.trace(tracked)

    def new_id(self, centre: complex, spacing: float | None = None) -> int:
        """For a plant that has just come into sight: that of its pot, or of the one that stood there."""
        if self._tray.pots is not None and (pot := self._tray.pots.number_at(centre)):
            return pot
        gaps = {
            id: abs(plant.centre - centre) / (_TOGETHER * spacing if spacing else _REACH * plant.radius)
            for id, plant in self._tray.plants.items()
            if plant.unseen
        }
        if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] < 1:
            return nearest
        self._last_id += 1
        return self._last_id

    def _with_plants(self, result: Segmentation, groups: Plants) -> Segmentation:
        group_of, spacing = result.plant_of, self._tray.spacing(groups)
        is_new, plants = np.ones(group_of.max() + 1, bool), np.zeros_like(group_of)
        if self._tray.plants:
            ids, lands = self._tray.territories(result.objects > 0)
            owners = group_of[result.labels[lands.foliage]]
            claimed, rows, says = lands.claims(owners, lands.say)
            # The plant with most of each group, and the group with most of each plant.
            leaders, homes = (
                strongest(claimed, rows, says, is_new.size),
                strongest(rows, claimed, says, ids.size),
            )
            overlaps = np.bincount(owners, lands.gaps == 0) / np.bincount(owners).clip(1)
            for id, group in groups.items():
                near = self._tray.plants[ids[leaders[id]]]
                reach = _APART * spacing if spacing else _REACH * max(near.radius, group.radius)
                is_new[id] = overlaps[id] < _LEAST_OVERLAP and abs(group.centre - near.centre) > reach
            if result.checked:  # someone vouches for its outlines and its groups
                is_new |= homes[leaders] != np.arange(is_new.size)
                plants = ids[leaders[group_of]]
            else:
                result, former = cut_between_plants(result, lands, is_new[group_of])
                group_of = group_of[former]
                rows = share_leaves(result.labels, group_of, leaders, lands)
                plants = self._united(ids, homes, leaders, spacing)[rows]
        newcomers = np.zeros(is_new.size, np.int32)
        for id, group in groups.items():
            newcomers[id] = self.new_id(group.centre, spacing) if is_new[id] else 0
        return replace(result, given_plants=np.where(is_new[group_of], newcomers[group_of], plants))

    def _united(self, ids: Labels, homes: Indices, leaders: Indices, spacing: float | None) -> Labels:
        """A leaf or two that passed for a plant take the id of the one that they turn out to be part of."""
        united, plants = ids.copy(), self._tray.plants
        for row in np.flatnonzero((homes >= 0) & (leaders[homes] != np.arange(ids.size))).tolist():
            into = ids[leaders[homes[row]]]
            part, whole = plants[ids[row]], plants[into]
            reach = _TOGETHER * spacing if spacing else _REACH * whole.radius * (2 * part.area < whole.area)
            is_near = self._tray.pots is None and abs(part.centre - whole.centre) < reach
            if is_near and part.leaves and whole.leaves and part.leaves.ids.size <= 2:
                united[row], plants[into] = into, replace(whole, leaves=whole.leaves + part.leaves)
        for id in ids[united != ids].tolist():
            del plants[id]
        return united
