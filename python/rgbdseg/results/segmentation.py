"""The result of segmenting a frame."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.caching import cached_property
from rgbdseg._base.checks import check_integer
from rgbdseg._base.overwriting import save_file
from rgbdseg.geometry.clouds import seen_points
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.images import encode_color
from rgbdseg.methods.base import Plane
from rgbdseg.results import coco, drawing, inventory, ply, records, saving, storing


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
        of_leaves: whether the objects are leaves, which are measured as sheets and grouped into plants.
    """

    frame: Frame
    labels: Labels
    is_object: Mask
    confidence: Floats
    support: Plane | None
    of_leaves: bool = False

    @cached_property
    def objects(self) -> Labels:
        """int32 (H, W). The ids of `labels` for the things on the main support; 0 elsewhere."""
        ids = np.arange(self.is_object.size, dtype=np.int32)
        return _core.relabel(self.labels, ids * self.is_object)

    def overlay(self) -> Bytes:
        """An (H, W, 3) RGB picture of the result."""
        return drawing.overlay(self.frame.color, self.labels, self.objects)

    def measure(self, pose: ArrayLike | None = None, *, threads: int | None = None) -> list[records.Record]:
        """One dict for each object, whose keys end in their units. What is not known is None.

        Coordinates are the camera's, or the world's if `pose`, 4×4 from camera to world, is given.
        Without depth or a camera, nothing metric is reported.

        >>> from rgbdseg import segment, synthetic
        >>> 0.01 < segment(synthetic.table(0).frame).measure()[0]["height_m"] < 0.5
        True
        """
        return records.measure(
            self.frame,
            self.labels,
            self.is_object,
            self.confidence,
            self.support,
            of_leaves=self.of_leaves,
            pose=pose,
            threads=threads,
        )

    def plants(self, pose: ArrayLike | None = None) -> list[records.Record]:
        """One dict for each plant, with the count and total area of its leaves."""
        if not self.of_leaves:
            raise ValueError('only leaves are grouped into plants: segment with method="leaves"')
        return records.plant_totals(self.measure(pose))

    def points(self, id: int, pose: ArrayLike | None = None) -> Floats:
        """(n, 3): where the sensor saw the pixels of one segment, in metres."""
        own = self.labels == check_integer("id", id, 1)
        points = seen_points(self.frame, own, pose)[1]
        if not own.any():
            raise ValueError(f"no segment has the id {id}")
        return points

    def to_coco(self, file_name: str | None = None) -> dict[str, Any]:
        """A COCO data set of this one image, ready for `json.dump`, with an RLE mask for each object.

        `file_name` is what it calls the image; by default, the frame's name.
        """
        return coco.to_coco(
            self.objects, self.confidence, file_name or self.frame.name or "", of_leaves=self.of_leaves
        )

    def save_ply(self, path: PathLike, pose: ArrayLike | None = None, *, overwrite: bool = False) -> None:
        """Write the coloured points, in metres, with their ids in `labels` and `objects`.

        A file that rgbdseg did not write is replaced only with `overwrite`.
        """
        data = ply.encode_ply(self.frame, self.labels, self.objects, pose)
        save_file(path, data, ply.is_our_ply, overwrite=overwrite)

    def save(
        self,
        folder: PathLike,
        *,
        keep_frame: bool = True,
        export: str | Iterable[str] = (),
        overwrite: bool = False,
    ) -> None:
        """Write the labels, the overlay and the measurements into `folder`, and the frame, for `load`.

        `export` adds coco.json for "coco", and cloud.ply for "ply". An earlier result is replaced. If it
        was edited, or other files are in the way, that takes `overwrite`, or FileExistsError is raised.
        """
        files = self.to_files(keep_frame=keep_frame, export=export)
        saving.write_result(folder, files, overwrite=overwrite)

    def to_files(
        self,
        *,
        keep_frame: bool,
        export: str | Iterable[str],
        image_name: str | None = None,
        origin: Mapping[str, str] | None = None,
        threads: int | None = None,
    ) -> dict[str, bytes]:
        """What `save` writes, by name and with the index last. `image_name` is for COCO."""
        export = storing.checked_exports(export)
        files = storing.encode_pictures(self.labels, self.objects, self.overlay(), self.is_object.size - 1)
        files |= storing.encode_tables(self.measure(threads=threads), of_leaves=self.of_leaves)
        if "coco" in export:
            files[inventory.COCO_FILE] = json.dumps(self.to_coco(image_name)).encode()
        if "ply" in export:
            files[inventory.PLY_FILE] = ply.encode_ply(self.frame, self.labels, self.objects)
        if keep_frame:
            files |= storing.encode_frame(self.frame)
        return storing.with_index(
            files,
            self.frame,
            self.is_object,
            self.confidence,
            self.support,
            of_leaves=self.of_leaves,
            origin=origin,
        )

    @classmethod
    def load(cls, folder: PathLike, frame: Frame | None = None) -> Segmentation:
        """Read what `save` wrote. Give the `frame` if it was not kept.

        Corrections painted into objects.png or labels.png are taken in.
        """
        return cls(**storing.read_result(folder, frame))

    def _repr_png_(self) -> bytes:
        return encode_color(self.overlay())

    def __repr__(self) -> str:
        segments = np.count_nonzero(np.bincount(self.labels.ravel())[1:])
        return f"<Segmentation: {segments} segments, {self.is_object.sum()} of them objects>"
