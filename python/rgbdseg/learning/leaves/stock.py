"""All that training draws its patches from, and how often it draws each kind."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from rgbdseg import synthetic
from rgbdseg._base.arrays import Bytes
from rgbdseg._base.threads import available_cores
from rgbdseg.learning.leaves import patches
from rgbdseg.learning.leaves.collages import collage, whole_blades
from rgbdseg.learning.leaves.grounds import ground
from rgbdseg.learning.leaves.patches import Patch
from rgbdseg.learning.leaves.specimens import Specimen, real_specimen, rendered_specimen
from rgbdseg.learning.sources import any_of, from_any_set, training_seed
from rgbdseg.synthetic.chance import Rng, pick


@dataclass(frozen=True)
class Stock:
    """Real pictures come in sets."""

    sets: Sequence[Sequence[Specimen]]
    plantless: Sequence[Specimen]
    rendered: Sequence[Specimen]
    collages: Sequence[Specimen]
    grounds: Sequence[Bytes]

    @classmethod
    def make(cls, sets: Sequence[Sequence[Specimen]], scenes: int, seed: int) -> Stock:
        def chance(kind: int, index: int) -> Rng:
            return np.random.default_rng([seed, kind, index])

        def render(index: int) -> Specimen:
            return rendered_specimen(synthetic.varied_plant(training_seed(chance(0, index))))

        def render_table(index: int) -> Specimen:
            frame = synthetic.varied_table(training_seed(chance(3, index))).frame
            return real_specimen(frame, np.zeros(frame.shape, np.int32), np.zeros(frame.shape, bool))

        plantless = [specimen for group in sets for specimen in group if not specimen.leaf_size]
        sets = [kept for group in sets if (kept := [specimen for specimen in group if specimen.leaf_size])]
        with ThreadPoolExecutor(available_cores()) as pool:
            rendered = [specimen for specimen in pool.map(render, range(scenes)) if specimen.leaf_size]
            plantless += pool.map(render_table, range(scenes // 4))
            photographs = ([one for one in group if one.relief is None] for group in sets)
            cut = (
                [blade for found in pool.map(whole_blades, group) for blade in found] for group in photographs
            )
            blades = [group for group in cut if len(group) >= 5]
            count = 2 * scenes if blades else 0
            collages = list(pool.map(lambda index: collage(blades, chance(1, index)), range(count)))
            grounds = list(pool.map(lambda index: ground(chance(2, index)), range(scenes)))
        return cls(sets, plantless, rendered, collages, grounds)

    def draw(self, rng: Rng, real_share: float) -> Patch:
        """`real_share` is that of real pictures shown much as they are. Others show real plants too."""
        size = patches.leaf_size(rng)
        if self.sets and rng.random() < real_share:
            patch = patches.as_taken(from_any_set(self.sets, rng), size, rng)
            return patches.finished(patch, rng, 1.0 if rng.random() > real_share else 0.35)
        kind = pick(rng, {"rendered": 0.23, "plantless": 0.08, "pasted": 0.69})
        if kind == "rendered":
            patch = patches.as_taken(any_of(self.rendered, rng), size, rng)
        elif kind == "plantless" and self.plantless:
            patch = patches.as_taken(any_of(self.plantless, rng), size, rng)
        else:
            count = 1 if rng.random() < 0.7 else int(rng.integers(2, 4 if size > 15 else 7))
            plants = [self._plant(rng) for _ in range(count * (kind == "pasted"))]
            patch = patches.pasted(plants, patches.backdrop(self._ground(rng), rng), size, rng)
        return patches.finished(patch, rng)

    def _plant(self, rng: Rng) -> Specimen:
        kind = pick(rng, {"real": 0.36 * bool(self.sets), "collage": 0.44 * bool(self.collages), "made": 0.2})
        return (
            from_any_set(self.sets, rng)
            if kind == "real"
            else any_of(self.collages if kind == "collage" else self.rendered, rng)
        )

    def _ground(self, rng: Rng) -> Bytes:
        real = self.plantless and rng.random() < 0.28
        return any_of(self.plantless, rng).color if real else any_of(self.grounds, rng)
