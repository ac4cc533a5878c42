"""Saving a checked result in the place of a stored one, and bringing its batch's tables up to date."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rgbdseg._base.atomic import blamed_on
from rgbdseg._base.documents import read_json
from rgbdseg._base.errors import one_line
from rgbdseg._base.overwriting import check_outputs, refusal
from rgbdseg._base.tables import encode_table
from rgbdseg._base.versions import __version__
from rgbdseg.batch.experiment import Experiment
from rgbdseg.batch.manifest import Manifest
from rgbdseg.batch.stamps import digest, frame_digest
from rgbdseg.batch.store import Store, open_store, results_in
from rgbdseg.batch.stored import StoredResult
from rgbdseg.batch.summary import Summary
from rgbdseg.batch.work import edited_parts, stored_parts
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results.inventory import (
    COCO_FILE,
    FRAME_FILE,
    ID_IMAGES,
    PICKS_FILE,
    PLANTS_FILE,
    PLY_FILE,
    RUN_PICTURES,
    SEGMENTS_FILE,
    Inventory,
    file_crc32,
    read_batch_file,
)
from rgbdseg.results.picks import CUP_DIAMETER, PICK_COLUMNS
from rgbdseg.results.records import COLUMNS
from rgbdseg.results.saving import write_result
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.results.traits import PLANT_COLUMNS

_ORIGIN_KEYS = ("images", "stamp")
# The tables of an earlier release have other columns.
_HEADERS = {
    SEGMENTS_FILE: encode_table(COLUMNS, []),
    PLANTS_FILE: encode_table(PLANT_COLUMNS, []),
    PICKS_FILE: encode_table(PICK_COLUMNS, []),
    COCO_FILE: b"",
}


@dataclass(frozen=True)
class Snapshot:
    """A stored result as it was at one time, by which to tell that something else has changed it since."""

    stored: StoredResult
    inventory: Inventory
    checksums: tuple[int | None, ...]

    @classmethod
    def take(cls, stored: StoredResult) -> Snapshot:
        saved = stored.inventory()
        return cls(stored, saved, _checksums(saved))

    @property
    def cup_diameter(self) -> float:
        """The batch's, since a run may have changed it and kept this result."""
        batch = read_batch_file(self.stored.batch) if self.stored.batch else {}
        return float(batch.get("cup_diameter", self.inventory.index.get("cup_diameter", CUP_DIAMETER)))

    def is_current(self) -> bool:
        return _checksums(self.inventory) == self.checksums

    def encode(self, result: Segmentation, *, with_coco: bool = False) -> dict[str, bytes]:
        """The files of `result`, with the choices that the stored ones were written with."""
        saved, source = self.inventory, self.stored.source
        wanted = {"coco": with_coco or COCO_FILE in saved.files, "ply": PLY_FILE in saved.files}
        image_name = source.image_name if source else None
        if image_name is None and COCO_FILE in saved.files and saved.is_unchanged(COCO_FILE):
            image_name = read_json(saved.folder / COCO_FILE)["images"][0]["file_name"]
        origin, cup = {key: saved.index[key] for key in _ORIGIN_KEYS if key in saved.index}, self.cup_diameter
        return result.to_files(
            keep_frame=FRAME_FILE in saved.files, export=[name for name in wanted if wanted[name]],
            cup_diameter=cup, image_name=image_name,
            origin=origin | {"measured": _measuring(self.stored, cup)},
        )  # fmt: skip


def save_checked(
    result: Segmentation, opened: Snapshot, batch: Sequence[StoredResult], *, overwrite: bool = False
) -> Snapshot:
    """Replace what was `opened` with `result`, marked as checked. `batch` has all the results of its batch.

    Without `overwrite`, FileExistsError is raised, and nothing written, if someone's work would be lost.
    """
    stored = opened.stored
    files = opened.encode(replace(result, checked=True))
    if stored.batch is None:
        return _replace(opened, files, overwrite)
    with open_store(stored.batch) as store:
        manifest = Manifest.read(store.root)
        gained = [name for name in _tables_of(manifest) if name not in manifest.earlier_files]
        check_outputs([store.root / name for name in gained], manifest.is_ours, overwrite=overwrite)
        tables = [store.root / name for name in manifest.earlier_files]
        pictures = [store.root / name for name in RUN_PICTURES if PLANTS_FILE in manifest.earlier_files]
        check_outputs(tables + pictures, manifest.is_ours, overwrite=overwrite)
        saved = _replace(opened, files, overwrite)
        if tables:  # a first run that was stopped has none
            _tabulate(store, manifest, batch, stored.name)
    return saved


def _replace(opened: Snapshot, files: dict[str, bytes], overwrite: bool) -> Snapshot:
    folder = opened.stored.folder
    if not (overwrite or opened.is_current()):
        raise refusal(folder, "was changed by something else after it was opened")
    painted = opened.inventory.edited_files  # what was painted into the ids was taken in on loading
    write_result(folder, files, overwrite=overwrite or (bool(painted) and set(painted) <= set(ID_IMAGES)))
    return Snapshot.take(opened.stored)


def _tabulate(store: Store, manifest: Manifest, batch: Sequence[StoredResult], corrected: str) -> None:
    fields = {key: value for key, value in manifest.fields.items() if key not in ("files", "crc32")}
    fields["edited"] = {**fields.get("edited", {}), corrected: "it is marked as checked"}
    of_leaves, with_coco = PLANTS_FILE in manifest.earlier_files, COCO_FILE in manifest.earlier_files
    experiment = Experiment.from_fields(fields.get("experiment")) if of_leaves else None
    with blamed_on(store.root), Summary(store, experiment, with_coco=with_coco) as summary:
        for number, stored in enumerate(_members(store.root, batch), 1):
            if stored.name in fields.get("stale", fields["failures"]):
                continue
            try:
                saved = stored.inventory()
                parts = _parts(stored, saved, manifest)
            except (OSError, ValueError) as error:  # as in a run, one bad frame does not hold up the others
                fields["failures"] = {**fields["failures"], stored.name: one_line(error)}
                continue
            files = stored.source or FrameFiles(stored.name, Path(), timestamp=saved.index["timestamp"])
            summary.add(number, files, parts, checked=bool(saved.edited))
        manifest.publish({}, summary.finish(), fields)


def _members(root: Path, batch: Sequence[StoredResult]) -> Iterator[StoredResult]:
    """Only a run drops the rows of frames that have left the input, and those stay out once it has."""
    try:
        with (root / SEGMENTS_FILE).open(encoding="utf-8", newline="") as file:
            tabled = {row[0].removeprefix("'") for row in csv.reader(file) if row}
    except (OSError, ValueError, csv.Error):
        tabled = set()
    has_input = any(stored.source for stored in batch)
    yield from (stored for stored in batch if stored.source or stored.name in tabled or not has_input)
    known = {stored.folder.name for stored in batch}
    for saved in results_in(root, but=known):
        if saved.index["name"] in tabled:
            yield StoredResult(saved.index["name"], saved.folder, None, root)


def _parts(stored: StoredResult, saved: Inventory, manifest: Manifest) -> dict[str, bytes]:
    """A run measures the results that it keeps afresh, so their own tables may be of other options."""
    wanted, index = _tables_of(manifest), saved.index
    cup = manifest.fields.get("cup_diameter", index.get("cup_diameter"))
    is_kept = saved.checked or "stamp" not in index
    parts = {} if saved.changed else stored_parts(saved)
    fits = all(name in parts and parts[name].startswith(_HEADERS[name]) for name in wanted)
    if not fits or (is_kept and index.get("measured") != _measuring(stored, cup)):
        result = replace(stored.load(), of_leaves=PLANTS_FILE in wanted)
        parts = edited_parts(saved, Snapshot.take(stored).encode(result, with_coco=COCO_FILE in wanted))
    return {name: parts[name] for name in wanted}


def _tables_of(manifest: Manifest) -> list[str]:
    """Those that it has once they are written again. Version 0.1.0 wrote no picks."""
    kind = PLANTS_FILE if PLANTS_FILE in manifest.earlier_files else PICKS_FILE
    return [SEGMENTS_FILE, kind, *([COCO_FILE] if COCO_FILE in manifest.earlier_files else [])]


def _measuring(stored: StoredResult, cup_diameter: float | None) -> str:
    """A digest of all besides the labels and the images that the tables depend on."""
    return digest(__version__, stored.source and frame_digest(stored.source), cup_diameter)


def _checksums(saved: Inventory) -> tuple[int | None, ...]:
    paths = (saved.folder / name for name in saved.names)
    return tuple(file_crc32(path) if path.is_file() else None for path in paths)
