"""What a folder holds of a result, and whether someone has edited it."""

from __future__ import annotations

import csv
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import finish_replacing
from rgbdseg._base.caching import cached_property
from rgbdseg._base.documents import read_json
from rgbdseg._base.overwriting import holds_data
from rgbdseg._base.seals import seal_of
from rgbdseg._base.versions import check_version
from rgbdseg.io.images import read_image
from rgbdseg.io.labels import read_ids
from rgbdseg.results.records import COLUMNS

FORMAT_VERSION = 2  # adds the camera's distortion
BATCH_FORMAT_VERSION = 1
INDEX_FILE, FRAME_FILE, BATCH_FILE, OVERLAY_FILE = "result.json", "frame.npz", "batch.json", "overlay.png"
SEGMENTS_FILE, PLANTS_FILE, COCO_FILE, PLY_FILE = "segments.csv", "plants.csv", "coco.json", "cloud.ply"
PICKS_FILE, PLANTS_PICTURE, GROWTH_FILE = "picks.csv", "plants.png", "growth.png"
TABLES = (SEGMENTS_FILE, PLANTS_FILE, PICKS_FILE, COCO_FILE)  # a batch has these for the whole run too
RUN_PICTURES = (GROWTH_FILE, PLANTS_PICTURE)  # of a batch of leaves
ID_IMAGES = ("labels.png", "objects.png", "labels.tiff", "objects.tiff")
RESULT_FILES = (*ID_IMAGES, OVERLAY_FILE, PLANTS_PICTURE, *TABLES, PLY_FILE, FRAME_FILE)


@dataclass(frozen=True)
class Inventory:
    """The result in a folder. `files` are those that its index lists."""

    folder: Path
    index: dict[str, Any]
    files: tuple[str, ...]

    @classmethod
    def read(cls, folder: Path) -> Inventory:
        finish_replacing(folder)
        index = read_json(folder / INDEX_FILE)
        check_version(index["version"], FORMAT_VERSION)
        if not {"largest_id", "objects"} <= set(index) or not set(index["files"]) <= set(RESULT_FILES):
            raise ValueError(f"its {INDEX_FILE} is not one that rgbdseg writes")
        if "crc32" in index and len(index["crc32"]) != len(index["files"]):
            raise ValueError(f"its {INDEX_FILE} does not have one crc32 for each file")
        return cls(folder, index, tuple(index["files"]))

    @classmethod
    def find(cls, folder: Path) -> Inventory | None:
        """None if the folder holds no result that this release can read."""
        try:
            return cls.read(folder)
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.files, INDEX_FILE)

    def id_image(self, kind: str) -> Path:
        """The file of "labels" or of "objects"."""
        return self.folder / (f"{kind}.tiff" if f"{kind}.tiff" in self.files else f"{kind}.png")

    @cached_property
    def changed(self) -> tuple[str, ...]:
        """The files that are not as they were written: edited, damaged or gone."""
        names = [name for name in self.files if not self.is_unchanged(name)]
        return (*names, INDEX_FILE) if seal_of(self.index) is False else tuple(names)

    @property
    def checked(self) -> bool:
        """Whether someone has corrected the result, or found it right."""
        return self.index.get("checked") is True

    @cached_property
    def edited_files(self) -> tuple[str, ...]:
        """The changed files that still open, and so may hold someone's work."""
        return tuple(name for name in self.changed if _opens(self.folder / name))

    @property
    def edited(self) -> tuple[str, ...]:
        """The `edited_files`, or failing those the index of a checked result."""
        return self.edited_files or ((INDEX_FILE,) if self.checked else ())

    @property
    def is_vouched_for(self) -> bool:
        """Whether it was checked, or corrected by painting its ids."""
        return self.checked or not set(self.edited_files).isdisjoint(ID_IMAGES)

    def is_unchanged(self, name: str) -> bool:
        path = self.folder / name
        if not holds_data(path):
            return False
        if "crc32" in self.index:
            return bool(file_crc32(path) == self.index["crc32"][self.files.index(name)])
        return name not in self._at_odds

    @cached_property
    def _at_odds(self) -> set[str]:
        """0.1.0 kept no checksums for a lone result, but an edit sets one file against the other two."""
        labels_file, objects_file = self.id_image("labels"), self.id_image("objects")
        if damaged := {path.name for path in (labels_file, objects_file) if not _opens(path)}:
            return damaged
        try:
            labels, objects = read_ids(labels_file), read_ids(objects_file)
        except ValueError:
            return {labels_file.name, objects_file.name}
        derived = np.where(np.isin(labels, self.index["objects"]), labels, 0)
        stated = _stated_areas(self.folder / SEGMENTS_FILE)
        if np.array_equal(derived, objects):
            return set() if stated == _areas(objects) else {SEGMENTS_FILE}
        return {
            objects_file.name if stated != _areas(objects) or stated == _areas(derived) else labels_file.name
        }


def read_batch_file(folder: Path) -> dict[str, Any]:
    """The fields of batch.json; none unless it is one of ours that this release can read."""
    try:
        fields: dict[str, Any] = read_json(folder / BATCH_FILE)
        check_version(fields["version"], BATCH_FORMAT_VERSION)
        return fields if "failures" in fields and set(fields["files"]) <= {*TABLES, *RUN_PICTURES} else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def file_crc32(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def _areas(objects: NDArray[np.integer]) -> dict[int, int]:
    return dict(zip(*np.unique(objects[objects > 0], return_counts=True), strict=True))


def _stated_areas(table: Path) -> dict[int, int] | None:
    """None unless the table has only our columns."""
    try:
        with table.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        areas = {int(row["id"]): int(row["area_px"]) for row in rows}
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        return None
    return areas if all(set(row) <= set(COLUMNS) for row in rows) else None


def _opens(path: Path) -> bool:
    if not holds_data(path):
        return False
    if path.name == FRAME_FILE:
        return zipfile.is_zipfile(path)
    try:
        if path.name in (*ID_IMAGES, OVERLAY_FILE, PLANTS_PICTURE):
            read_image(path)
    except ValueError:
        return False
    return True
