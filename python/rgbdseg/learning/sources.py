"""Choosing what to learn from next."""

from collections.abc import Sequence

from rgbdseg.synthetic.chance import Rng, T, pick

_FIRST_SCENE = 1_000_000  # lower seeds are left for testing


def training_seed(rng: Rng) -> int:
    return int(rng.integers(_FIRST_SCENE, 2**31))


def any_of(items: Sequence[T], rng: Rng) -> T:
    return items[int(rng.integers(len(items)))]


def from_any_set(sets: Sequence[Sequence[T]], rng: Rng) -> T:
    """A set's share grows only with the square root of its size, since breadth counts for more."""
    return any_of(sets[pick(rng, dict(enumerate(len(group) ** 0.5 for group in sets)))], rng)
