"""The image size and the seed, which every scene maker takes."""

import numpy as np

from rgbdseg._base.checks import check_integer
from rgbdseg.synthetic.chance import Rng


def image_size(size: tuple[int, int]) -> tuple[int, int]:
    """A checked (width, height)."""
    try:
        width, height = size
    except (TypeError, ValueError):
        raise TypeError(f"size must be (width, height), not {size!r}") from None
    return check_integer("width", width, 16, 8192), check_integer("height", height, 16, 8192)


def seeded(seed: int, family: str) -> Rng:
    """A generator for one family of scenes, so that families share no draws."""
    return np.random.default_rng([check_integer("seed", seed, 0), *family.encode()])
