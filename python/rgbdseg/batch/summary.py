"""The files for a whole run. They grow on disk, frame by frame, and appear when the run ends."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from rgbdseg._base.tables import encode_table
from rgbdseg.batch.experiment import Experiment
from rgbdseg.batch.growth import Growth
from rgbdseg.batch.store import Store
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results import coco
from rgbdseg.results.inventory import COCO_FILE, PICKS_FILE, PLANTS_FILE, SEGMENTS_FILE
from rgbdseg.results.picks import PICK_COLUMNS
from rgbdseg.results.records import COLUMNS
from rgbdseg.results.traits import PLANT_COLUMNS

_FRAME_COLUMNS = ("frame", "timestamp_s")
_IMAGES = "images"  # COCO's second list, which is joined on at the end


class Summary(ExitStack):
    """A batch has an `experiment` if it is of leaves."""

    def __init__(self, store: Store, experiment: Experiment | None, *, with_coco: bool) -> None:
        super().__init__()
        scratch, of_leaves = store.scratch, experiment is not None
        self._scratch, self._annotations, self._experiment = scratch, 0, experiment
        self._growth = experiment and Growth(experiment, store.folder)
        self._added = experiment.columns(_FRAME_COLUMNS + COLUMNS + PLANT_COLUMNS) if experiment else []
        tables = {SEGMENTS_FILE: COLUMNS} | (
            {PLANTS_FILE: PLANT_COLUMNS} if of_leaves else {PICKS_FILE: PICK_COLUMNS}
        )
        openings = {
            name: encode_table([*_FRAME_COLUMNS, *own, *self._added], []) for name, own in tables.items()
        }
        if with_coco:
            openings[COCO_FILE] = f'{json.dumps(coco.preamble(of_leaves))[:-1]}, "annotations": ['.encode()
        self._names = list(openings)
        self._streams = {
            name: self.enter_context((scratch / name).open("w+b")) for name in (*openings, _IMAGES)
        }
        for name, opening in openings.items():
            self._streams[name].write(opening)

    def add(self, number: int, files: FrameFiles, parts: Mapping[str, bytes], *, checked: bool) -> None:
        """`parts` are the frame's own files of the same names."""
        cells = dict(zip(_FRAME_COLUMNS, (files.name, files.timestamp), strict=True))
        prefix = encode_table(_FRAME_COLUMNS, [cells], header=False).rstrip(b"\r\n") + b","
        for name, data in parts.items():
            if name == COCO_FILE:
                self._add_coco(number, data)
            else:
                self._streams[name].writelines(prefix + row for row in self._rows(files.name, data, checked))
        if self._growth:
            self._growth.add(files.name, parts.get(PLANTS_FILE, b""), checked=checked)

    def _rows(self, frame: str, table: bytes, checked: bool) -> Iterator[bytes]:
        """Those of a frame's own table, with what the experiment adds to each."""
        header, *rows = table.splitlines(keepends=True)
        if self._experiment is None:
            yield from rows
            return
        at, endings = header.split(b",").index(b"plant_id"), {}
        for row in rows:
            if (plant := row.split(b",", at + 1)[at].strip()) not in endings:
                cells = self._experiment.cells(frame, int(plant) if plant.isdigit() else 0, checked=checked)
                endings[plant] = encode_table(
                    self._added, [dict(zip(self._added, cells, strict=True))], header=False
                )
            yield row.rstrip(b"\r\n") + b"," + endings[plant]

    def finish(self) -> list[Path]:
        """The whole files, still in the scratch folder."""
        if stream := self._streams.get(COCO_FILE):
            stream.write(b'], "images": [')
            self._streams[_IMAGES].seek(0)
            shutil.copyfileobj(self._streams[_IMAGES], stream)
            stream.write(b"]}\n")
        self.close()
        pictures = self._growth.pictures() if self._growth else {}
        for name, data in pictures.items():
            (self._scratch / name).write_bytes(data)
        return [self._scratch / name for name in (*self._names, *pictures)]

    def _add_coco(self, number: int, data: bytes) -> None:
        single, images = json.loads(data), self._streams[_IMAGES]
        images.write(_element({**single["images"][0], "id": number}, first=images.tell() == 0))
        for annotation in single["annotations"]:
            self._annotations += 1
            annotation.update(id=self._annotations, image_id=number)
            self._streams[COCO_FILE].write(_element(annotation, first=self._annotations == 1))


def _element(value: object, *, first: bool) -> bytes:
    return (b"\n" if first else b",\n") + json.dumps(value).encode()
