"""The result of segmenting a frame."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rgbdseg import drawing
from rgbdseg.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import PathLike, write_files
from rgbdseg.io.images import encode_color, encode_labels
from rgbdseg.methods.base import Plane

RESULT_FILES = ("labels.png", "objects.png", "overlay.png")


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """Segments of a frame.

    Attributes:
        frame: what was segmented.
        labels: int32 (H, W). Every segment, 1..n; 0 only where masked out.
        is_object: indexed by id; false for background and for 0.
        confidence: indexed by id, 0 to 1. For an object, its expected intersection over union with
            the true one; for background, the probability that it is background.
        support: (a, b, c, d), where ax + by + cz + d is a point's height in metres above the plane
            that the objects stand on. None without depth, a camera or such a plane.
    """

    frame: Frame
    labels: Labels
    is_object: Mask
    confidence: Floats
    support: Plane | None

    @cached_property
    def objects(self) -> Labels:
        """int32 (H, W). The ids of `labels` for the things on the main support; 0 elsewhere."""
        ids = np.arange(self.is_object.size, dtype=np.int32)
        return (ids * self.is_object).take(self.labels)

    def overlay(self) -> Bytes:
        """An (H, W, 3) RGB picture of the result."""
        return drawing.overlay(self.frame.color, self.labels, self.objects)

    def save(self, folder: PathLike) -> None:
        """Write labels.png, objects.png and overlay.png into `folder`."""
        contents = encode_labels(self.labels), encode_labels(self.objects), encode_color(self.overlay())
        write_files(folder, dict(zip(RESULT_FILES, contents, strict=True)))

    def __repr__(self) -> str:
        return f"<Segmentation: {self.is_object.size - 1} segments, {self.is_object.sum()} of them objects>"
