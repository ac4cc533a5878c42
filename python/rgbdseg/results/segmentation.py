"""The result of segmenting a frame."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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
from rgbdseg.geometry.planes import Plane
from rgbdseg.io.images import encode_color
from rgbdseg.results import coco, drawing, editing, inventory, ply, records, saving, storing, tags
from rgbdseg.results.picks import CUP_DIAMETER, checked_cup, covered_by, rank_picks
from rgbdseg.results.plants import check_has_plants, plants_of_leaves
from rgbdseg.results.traits import plant_traits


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
        given_plants: indexed by id; the plants of leaves, where more is known than the picture shows.
        checked: whether someone has corrected it, or found it right. Once saved, no rerun replaces it.
    """

    frame: Frame
    labels: Labels
    is_object: Mask
    confidence: Floats
    support: Plane | None
    of_leaves: bool = False
    given_plants: Labels | None = None
    checked: bool = False

    @cached_property
    def plant_of(self) -> Labels:
        """int32, indexed by id: the plant of each leaf, from 1, and 0 for any other segment."""
        if not self.of_leaves:
            return np.zeros(self.is_object.size, np.int32)
        return plants_of_leaves(self.labels, self.is_object, self.confidence, self.given_plants)

    @cached_property
    def objects(self) -> Labels:
        """int32 (H, W). The ids of `labels` for the things on the main support; 0 elsewhere."""
        ids = np.arange(self.is_object.size, dtype=np.int32)
        return _core.relabel(self.labels, ids * self.is_object)

    def overlay(self, cup_diameter: float | None = CUP_DIAMETER) -> Bytes:
        """An (H, W, 3) RGB picture of the objects, their ids, and the picks for this cup, if not None."""
        return self._drawn(self.shown_picks(cup_diameter), cup_diameter)

    def shown_picks(self, cup_diameter: float | None, threads: int | None = None) -> list[records.Record]:
        """As `picks`, but none for leaves, for a frame without depth or a camera, or for None."""
        if cup_diameter is None:
            return []
        checked_cup(cup_diameter)
        can_pick = not self.of_leaves and self.frame.depth is not None and self.frame.camera is not None
        return self.picks(cup_diameter, threads=threads) if can_pick else []

    def _drawn(self, picks: list[records.Record], cup_diameter: float | None) -> Bytes:
        picture = drawing.overlay(self.frame.color, self.labels, self.objects)
        boxes = drawing.draw_picks(picture, picks, self.frame.camera_or_typical(), cup_diameter or 0)
        tags.draw_ids(picture, self.objects, np.flatnonzero(self.is_object).tolist(), boxes)
        return picture

    def measure(self, pose: ArrayLike | None = None, *, threads: int | None = None) -> list[records.Record]:
        """One dict for each object, whose keys end in their units. What is not known is None.

        Coordinates are the camera's, or the world's if `pose`, 4×4 from camera to world, is given.
        Without depth or a camera, nothing metric is reported.

        >>> from rgbdseg import segment, synthetic
        >>> 0.01 < segment(synthetic.table(0).frame).measure()[0]["height_m"] < 0.5
        True
        """
        return [{key: record[key] for key in records.COLUMNS} for record in self._survey(pose, threads)]

    def _survey(self, pose: ArrayLike | None, threads: int | None) -> list[records.Record]:
        return records.survey_objects(
            self.frame,
            self.labels,
            self.is_object,
            self.confidence,
            self.support,
            plant_of=self.plant_of if self.of_leaves else None,
            pose=pose,
            threads=threads,
        )

    def picks(
        self,
        cup_diameter: float = CUP_DIAMETER,
        pose: ArrayLike | None = None,
        *,
        per_object: int = 3,
        threads: int | None = None,
    ) -> list[records.Record]:
        """Places for a suction cup of this diameter in metres, as dicts, best first.

        Each has the object's `id`, a measured point `x_m`, `y_m`, `z_m`, the outward unit normal
        `normal_x`, `normal_y`, `normal_z`, and a `score` from 0 to 1. An object has up to `per_object` of
        them, a cup apart, and none if it has no flat place for the cup. Axes are as for `measure`.

        >>> from rgbdseg import segment, synthetic
        >>> segment(synthetic.table(0).frame).picks()[0]["room_m"] >= 0.01
        True
        """
        return rank_picks(self, cup_diameter, per_object, pose, threads)

    def covered_by(self) -> dict[int, list[int]]:
        """For each object's id, the ids of its neighbours that lie on it. It needs depth and a camera."""
        return covered_by(self)

    def plants(self, pose: ArrayLike | None = None) -> list[records.Record]:
        """One dict for each plant, with its count of leaves, its size, its shape and its hue."""
        check_has_plants(self.of_leaves)
        return plant_traits(self.frame, self.labels, self.plant_of, self._survey(pose, None))

    def points(self, id: int, pose: ArrayLike | None = None) -> Floats:
        """(n, 3): where the sensor saw the pixels of one segment, in metres."""
        own = self.labels == check_integer("id", id, 1)
        points = seen_points(self.frame, own, pose)[1]
        if not own.any():
            raise ValueError(f"no segment has the id {id}")
        return points

    def merge(self, ids: Iterable[int]) -> Segmentation:
        """A new result in which these segments are one object, with the id of the first object among them.

        Like every correction, it leaves other ids as they are, and its result is `checked`.

        >>> from rgbdseg import segment, synthetic
        >>> result = segment(synthetic.table(0).frame)
        >>> ids = [record["id"] for record in result.measure()]
        >>> len(ids) - len(result.merge(ids[:2]).measure())
        1
        """
        return replace(self, **editing.merge(self, ids))

    def split(self, first: ArrayLike, second: ArrayLike) -> Segmentation:
        """A new result in which the object that holds both (x, y) pixels is parted between them.

        The seam follows edges of colour and depth, or else a neck. The `second` pixel's part gets a new id.
        """
        return replace(self, **editing.split(self, first, second))

    def remove(self, ids: Iterable[int]) -> Segmentation:
        """A new result in which these objects are background."""
        return replace(self, **editing.remove(self, ids))

    def add(self, pixel: ArrayLike) -> Segmentation:
        """A new result in which the segment at this (x, y) pixel is an object.

        From a large stretch of background, only the thing that stands out there is taken, with a new id.
        """
        return replace(self, **editing.add(self, pixel))

    def paint(self, mask: ArrayLike) -> Segmentation:
        """A new result in which the non-zero pixels of an (H, W) mask are one object.

        It replaces the objects that it mostly covers, and takes the largest one's id, or else a new id.
        """
        return replace(self, **editing.paint(self, mask))

    def regroup(self, ids: Iterable[int], plant: int | None = None) -> Segmentation:
        """A new result in which these leaves belong to this plant, or by default to a new one."""
        return replace(self, **editing.regroup(self, ids, plant))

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
        cup_diameter: float = CUP_DIAMETER,
        overwrite: bool = False,
    ) -> None:
        """Write the labels, overlay, measurements and picks into `folder`, and the frame, for `load`.

        `export` adds coco.json for "coco", and cloud.ply for "ply". An earlier result is replaced. If it
        was edited, or other files are in the way, that takes `overwrite`, or FileExistsError is raised.
        """
        files = self.to_files(keep_frame=keep_frame, export=export, cup_diameter=cup_diameter)
        saving.write_result(folder, files, overwrite=overwrite)

    def to_files(
        self,
        *,
        keep_frame: bool,
        export: str | Iterable[str],
        cup_diameter: float = CUP_DIAMETER,
        image_name: str | None = None,
        origin: Mapping[str, str] | None = None,
        threads: int | None = None,
    ) -> dict[str, bytes]:
        """What `save` writes, by name and with the index last. `image_name` is for COCO."""
        export = storing.checked_exports(export)
        picks = self.shown_picks(cup_diameter, threads)
        overlay = self._drawn(picks, cup_diameter)
        files = storing.encode_pictures(self.labels, self.objects, overlay, self.is_object.size - 1)
        measured = self._survey(None, threads)
        plants = plant_traits(self.frame, self.labels, self.plant_of, measured) if self.of_leaves else None
        files |= storing.encode_tables(measured, picks, plants)
        if self.of_leaves:
            picture = drawing.plants_picture(self.frame.color, self.labels, self.plant_of)
            files[inventory.PLANTS_PICTURE] = encode_color(picture)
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
            plant_of=self.plant_of if self.of_leaves else None,
            checked=self.checked,
            cup_diameter=cup_diameter,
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
