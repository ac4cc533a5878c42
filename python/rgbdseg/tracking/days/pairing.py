"""Which of a plant's leaves today is which of its earlier ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Places
from rgbdseg.tracking.days.blades import Blades
from rgbdseg.tracking.days.motion import Motion, fit_motion

_TURNS = np.exp(1j * np.radians([0, 20, -20, 40, -40, 65, -65, 90, -90, 120, -120, 150, -150, 180]))
_ROUNDS, _REFINED = 3, 4  # of pairing and then fitting the motion, and how many motions go on
_CLEAR_GAIN = 4.0  # if each leaf gains this much on average, no turn of the pot is looked for
_MOST_TURNED, _MOST_LEAVES = 60, 500
_TURN_COST, _SHIFT_COST, _STIFFNESS = 2.0, 1.5, 0.3
_SAME_LEAF = 8.25  # the gain of a pair that differs in nothing


class LeafPairs(NamedTuple):
    """Rows of the old and the new leaves, and how the plant has moved and grown."""

    old: Indices
    new: Indices
    motion: Motion
    gain: float


def pair_leaves(old: Blades, new: Blades) -> LeafPairs:
    """The pot may have been shifted and turned, so the pairs and the motion are found together."""
    old_rows, new_rows = (np.argsort(-one.areas, kind="stable")[:_MOST_LEAVES] for one in (old, new))
    plant = _Comparison(old.take(old_rows), new.take(new_rows))
    turned = [Motion(factor, plant.end - factor * plant.start) for factor in plant.growth * _TURNS]
    best = plant.refined([Motion(), turned[0]], rounds=2)
    if (
        best.gain < _CLEAR_GAIN * np.count_nonzero(old.unseen == old.unseen.min())
        and new_rows.size <= _MOST_TURNED
    ):
        best = plant.refined([best.motion, *turned], _ROUNDS)
    return best._replace(old=old_rows[best.old], new=new_rows[best.new])


class _Comparison:
    def __init__(self, old: Blades, new: Blades) -> None:
        self.old, self.new = old, new
        self.start, self.end, self.radius = old.middle, new.middle, new.radius
        self.growth = float(np.clip(self.radius / old.radius, 0.8, 3))
        self.unmoved_gains = _SAME_LEAF - self._costs_of_change()

    def refined(self, motions: list[Motion], rounds: int) -> LeafPairs:
        found: list[LeafPairs] = []
        for _ in range(rounds):
            factors, shifts = np.array(motions, complex).T[..., None, None]
            gains = self.unmoved_gains - self._costs_of_place(factors, shifts)
            tried = sorted(map(self._paired, gains, motions), key=lambda pairing: -pairing.gain)
            found.append(tried[0])
            motions = list(map(self._fitted, tried[:_REFINED]))
        return max(found, key=lambda pairing: pairing.gain)

    def _paired(self, gains: Doubles, motion: Motion) -> LeafPairs:
        from scipy.optimize import linear_sum_assignment

        old, new = linear_sum_assignment(gains.clip(0), maximize=True)
        kept = gains[old, new] > 0
        cost = _TURN_COST * np.log1p((np.angle(motion.factor) / 0.3) ** 2)
        cost += _SHIFT_COST * np.log1p((2 * abs(motion(self.start) - self.start) / self.radius) ** 2)
        return LeafPairs(old[kept], new[kept], motion, float(gains[old, new][kept].sum() - cost))

    def _fitted(self, pairing: LeafPairs) -> Motion:
        old, new = self.old.take(pairing.old), self.new.take(pairing.new)
        if not old.ids.size:
            return pairing.motion
        weights = (np.minimum(old.areas, new.areas) / self.new.areas.max()) ** 0.25
        return fit_motion(old.centres, new.centres, weights, _STIFFNESS * self.radius**2, self.growth)

    # The weights of the costs are log odds, fitted to leaves whose ids are known over days.

    def _costs_of_change(self) -> Doubles:
        """(old, new). A leaf goes on growing as it did: a bud fast, and a seed leaf not at all."""
        old, new = self.old, self.new
        gain, growth = np.log(new.areas / old.peaks[:, None]), old.growth[:, None]
        spurt = 0.65 * (gain - growth - 0.2).clip(0) + 0.73 * old.ages.clip(max=4)[:, None] * gain.clip(0)
        stall = (0.6 * growth - np.log(new.areas / old.areas[:, None])).clip(0, 1)
        shorter = np.log1p(5 * np.log(old.lengths[:, None] / new.lengths).clip(0))
        rise = np.nan_to_num(np.log1p((3 * (new.heights - old.heights[:, None]) / self.radius) ** 2))
        obscurity = 1.2 * old.unseen.clip(max=2) + 0.4 * np.log(old.areas.max() / old.areas)
        return np.asarray(spurt + 2 * stall + 0.75 * shorter + 0.6 * rise + obscurity[:, None])

    def _costs_of_place(self, factors: Places, shifts: Places) -> Doubles:
        """(motions, old, new). A leaf keeps its bearing from the heart, and does not move inwards."""
        old, new, radius, size = self.old, self.new, self.radius, abs(factors)
        centres, axes = factors * old.centres[:, None] + shifts, old.axes[:, None] * factors / size
        lengths, widths = old.lengths[:, None] * size, old.widths[:, None] * size
        # The Mahalanobis distance, under the mean of the two ellipses.
        step = new.centres - centres
        bulk = (lengths**2 + widths**2 + new.lengths**2 + new.widths**2) / 2 + (0.4 * radius) ** 2
        skew = ((lengths**2 - widths**2) * axes**2 + (new.lengths**2 - new.widths**2) * new.axes**2) / 2
        apart = 16 * (bulk * abs(step) ** 2 - (skew.conj() * step**2).real) / (bulk**2 - abs(skew) ** 2)

        heart = (factors * self.start + shifts + self.end) / 2
        before, now = (centres - heart) / radius, (new.centres - heart) / radius
        swing = abs(np.angle(now * before.conj())) * (2 * np.minimum(abs(before), abs(now))).clip(max=1)
        inwards = (abs(before) - abs(now)).clip(0)
        slenderness = 1 - np.maximum(widths / lengths, new.widths / new.lengths)
        twist = slenderness * abs((axes * new.axes.conj()).imag)
        return np.asarray(1.55 * np.log1p(apart) + 0.7 * np.log1p(9 * swing**2) + 4 * inwards + 1.35 * twist)
