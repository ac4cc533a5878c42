"""What a renderer returns: a frame and the truth about it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rgbdseg.geometry.frame import Frame


@dataclass(frozen=True)
class ObjectFacts:
    """Exact facts about one object or leaf.

    Attributes:
        kind: "leaf", "box", "book", "mug" and so on.
        visible: The share of its silhouette that is neither hidden nor outside the image.
        area: A leaf's one-sided area in square metres, with its stalk if that carries its id.
        sides: The sides of a box or book in metres, longest first.
        plant: The plant that a leaf belongs to, counted from 1.
    """

    kind: str
    visible: float = 1.0
    area: float | None = None
    sides: tuple[float, float, float] | None = None
    plant: int | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """A rendered frame with exact labels, all aligned with the colour image.

    Attributes:
        frame: What the sensor gives.
        truth: (H, W). 0 is background and 1..n are the objects or leaves.
        surfaces: (H, W). As `truth`, but each background thing has its own id above n.
        clean_depth: (H, W). Exact depth in metres, with no holes.
        support: The main support plane ax + by + cz + d = 0 in camera axes. The normal has unit
            length and points up, so the left side is a point's height.
        pose: 4x4, camera to world. The world's z axis points up from the support.
        objects: The facts about each id in `truth`.
    """

    frame: Frame
    truth: NDArray[np.int32]
    surfaces: NDArray[np.int32]
    clean_depth: NDArray[np.float32]
    support: tuple[float, float, float, float]
    pose: NDArray[np.float64]
    objects: dict[int, ObjectFacts]
