"""batch.json: which folder a batch is of, which tables belong to it, and whether they are current."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import replacing, write_file
from rgbdseg._base.documents import encode_document
from rgbdseg.batch.reading import encode_reading, paths_to
from rgbdseg.batch.store import frame_folder, stored_results
from rgbdseg.results.inventory import (
    BATCH_FILE,
    BATCH_FORMAT_VERSION,
    COCO_FILE,
    Inventory,
    file_crc32,
    read_batch_file,
)


@dataclass(frozen=True)
class Manifest:
    """The output folder as a run finds it. `fields` are empty if it holds no batch.json that we can read.

    `lone_result` is that of a single frame, whose place the batch takes.
    """

    root: Path
    fields: Mapping[str, Any]
    lone_result: Inventory | None

    @classmethod
    def read(cls, root: Path) -> Manifest:
        return cls(root, read_batch_file(root), Inventory.find(root))

    @property
    def earlier_files(self) -> tuple[str, ...]:
        """All that `publish` replaces or removes, but for batch.json."""
        return (*self.fields.get("files", ()), *(self.lone_result.names if self.lone_result else ()))

    @property
    def has_tables(self) -> bool:
        return bool(self.earlier_files)

    def names_folder(self, folder: Path) -> bool:
        stated = self.fields.get("folder")
        return isinstance(stated, dict) and any(
            stated.get(kind) == path for kind, path in paths_to(folder, self.root).items()
        )

    def is_ours(self, path: Path) -> bool:
        """Whether a file in the output folder itself is as we wrote it."""
        if path.name == BATCH_FILE:
            return bool(self.fields)
        if self.lone_result and path.name in self.lone_result.names:
            return path.name not in self.lone_result.edited
        if path.name not in self.earlier_files:
            return False
        if isinstance(checksums := self.fields.get("crc32"), dict):
            return checksums.get(path.name) == file_crc32(path)
        return path.name == COCO_FILE or _agrees_with_frames(path)

    @contextmanager
    def running(self, source: Mapping[str, Any]) -> Iterator[None]:
        """Marks the tables as not current while frames change. `source` is from `describe_input`."""
        self._write({"files": [], "failures": {}, **self.fields, "current": False, **source})
        try:
            yield
        except BaseException:
            if not self.fields and not any(stored_results(self.root)):
                (self.root / BATCH_FILE).unlink(missing_ok=True)
            raise

    def note_failure(self, outcome: Mapping[str, object]) -> None:
        """No frame came through, so the earlier tables stay, though they are no longer called current."""
        if self.fields:
            self._write({**self.fields, **outcome, "current": False})
        else:
            (self.root / BATCH_FILE).unlink()

    def publish(
        self, source: Mapping[str, Any], tables: Sequence[Path], outcome: Mapping[str, object]
    ) -> None:
        fields = {
            **source,
            "current": True,
            "files": [path.name for path in tables],
            "crc32": {path.name: file_crc32(path) for path in tables},
            **outcome,
        }
        with replacing(self.root, obsolete=self.earlier_files) as draft:
            (draft / BATCH_FILE).write_bytes(encode_document(BATCH_FORMAT_VERSION, fields))
            for path in tables:
                path.rename(draft / path.name)

    def _write(self, fields: Mapping[str, object]) -> None:
        write_file(self.root / BATCH_FILE, encode_document(BATCH_FORMAT_VERSION, fields))

    def describe_input(self, folder: Path, reading: Mapping[str, Any]) -> dict[str, Any]:
        """The fields from which the frames can be listed again."""
        return {"folder": paths_to(folder, self.root), "reading": encode_reading(reading, self.root)}


def _agrees_with_frames(table: Path) -> bool:
    """0.1.0 kept no checksum of a run's table, but its rows are those of the frames' own tables."""
    try:
        header, *rows = _rows(table)
        for name, own_rows in groupby(rows, key=lambda row: row[0]):
            saved = Inventory.find(frame_folder(table.parent, name))
            if saved is None or "images" in saved.index or table.name in saved.changed:
                continue  # the frame's table is no longer the one that these rows came from
            if [row[2:] for row in (header, *own_rows)] != _rows(saved.folder / table.name):
                return False
        return header[:2] == ["frame", "timestamp_s"]
    except (OSError, ValueError, IndexError, csv.Error):
        return False


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))
