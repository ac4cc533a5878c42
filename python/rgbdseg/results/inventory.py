"""What a folder holds of a result, whether someone has edited it, and so what may replace it."""

from __future__ import annotations

import csv
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rgbdseg._base.atomic import PathLike, finish_replacing, locked, make_folder, replacing
from rgbdseg._base.documents import read_json
from rgbdseg._base.overwriting import check_outputs, holds, holds_data, protect_inputs, refusal
from rgbdseg._base.seals import seal_of
from rgbdseg._base.versions import check_version
from rgbdseg.io.images import read_image
from rgbdseg.io.labels import read_ids
from rgbdseg.results.records import COLUMNS

FORMAT_VERSION = 1
INDEX_FILE, FRAME_FILE, BATCH_FILE, OVERLAY_FILE = "result.json", "frame.npz", "batch.json", "overlay.png"
SEGMENTS_FILE, PLANTS_FILE, COCO_FILE, PLY_FILE = "segments.csv", "plants.csv", "coco.json", "cloud.ply"
ID_IMAGES = ("labels.png", "objects.png", "labels.tiff", "objects.tiff")
RESULT_FILES = (*ID_IMAGES, OVERLAY_FILE, SEGMENTS_FILE, PLANTS_FILE, COCO_FILE, PLY_FILE, FRAME_FILE)
_INDEX_OPENING = b'{\n  "version": 1,\n  "files": [\n    "labels.'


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

    @cached_property
    def edited(self) -> tuple[str, ...]:
        """The changed files that still open, and so may hold someone's work."""
        return tuple(name for name in self.changed if _opens(self.folder / name))

    def is_unchanged(self, name: str) -> bool:
        path = self.folder / name
        if not holds_data(path):
            return False
        if "crc32" in self.index:
            return bool(file_crc32(path) == self.index["crc32"][self.files.index(name)])
        return self._agrees_with_labels(path)

    def _agrees_with_labels(self, path: Path) -> bool:
        """0.1.0 kept no checksums for a lone result, but an edit sets its files at odds with each other."""
        if path not in (self.id_image("objects"), self.folder / SEGMENTS_FILE):
            return True
        try:
            labels = read_ids(self.id_image("labels"))
            objects = np.where(np.isin(labels, self.index["objects"]), labels, 0)
            if path.name != SEGMENTS_FILE:
                return np.array_equal(read_ids(path), objects)
            with path.open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file))
            areas = dict(zip(*np.unique(objects[objects > 0], return_counts=True), strict=True))
            stated = {int(row["id"]): int(row["area_px"]) for row in rows}
        except (OSError, ValueError, KeyError, TypeError, csv.Error):
            return False
        return stated == areas and all(set(row) <= set(COLUMNS) for row in rows)


def result_names(*, of_leaves: bool, export: Iterable[str], keep_frame: bool) -> list[str]:
    """The files that a result will have, as far as that is known before it is made."""
    wanted = {
        PLANTS_FILE: of_leaves,
        COCO_FILE: "coco" in export,
        PLY_FILE: "ply" in export,
        FRAME_FILE: keep_frame,
    }
    return [name for name in (*RESULT_FILES, INDEX_FILE) if wanted.get(name, not name.endswith(".tiff"))]


def check_result_folder(
    folder: Path,
    files: Mapping[str, bytes | None],
    *,
    inputs: Iterable[PathLike | None] = (),
    overwrite: bool,
) -> tuple[str, ...]:
    """Raise if a result may not be saved here, or else give the names of the one that it will replace.

    `files` are the new result's, with their contents where those are known yet.
    """
    earlier = Inventory.find(folder)
    listed = earlier.names if earlier else ()
    if not overwrite:
        protect_inputs(inputs, [folder / name for name in (*files, *listed)])
        if (folder / BATCH_FILE).exists() and (folder / SEGMENTS_FILE).exists() and not earlier:
            raise refusal(folder, "holds the batch of a folder of frames")
        if earlier and earlier.edited:
            raise refusal(folder / earlier.edited[0], "was edited after rgbdseg wrote it")

    def is_ours(path: Path) -> bool:
        data = files[path.name]
        return path.name in listed or _is_cut_index(path) or (data is not None and holds(path, data))

    check_outputs([folder / name for name in files], is_ours, overwrite=overwrite)
    return listed


def write_result(folder: PathLike, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    """The earlier result stays until this one is whole, and then all of it goes."""
    root = Path(folder)
    make_folder(root)
    with locked(root, wait=True):
        earlier = check_result_folder(root, files, overwrite=overwrite)
        with replacing(root, obsolete=earlier) as draft:
            for name, data in files.items():
                (draft / name).write_bytes(data)


def _is_cut_index(path: Path) -> bool:
    """Whether this is the start of an index of ours, as an unfinished copy or a power cut leaves."""
    if path.name != INDEX_FILE or not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(len(_INDEX_OPENING))
        file.seek(max(path.stat().st_size - 3, 0))
        return _INDEX_OPENING.startswith(opening) and file.read() != b"\n}\n"


def file_crc32(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc


def _opens(path: Path) -> bool:
    if not holds_data(path):
        return False
    if path.name == FRAME_FILE:
        return zipfile.is_zipfile(path)
    try:
        if path.name in (*ID_IMAGES, OVERLAY_FILE):
            read_image(path)
    except ValueError:
        return False
    return True
