"""The files for a whole run. They grow on disk, frame by frame, and appear when the run ends."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from rgbdseg._base.tables import encode_table
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results import coco
from rgbdseg.results.inventory import COCO_FILE, PICKS_FILE, PLANTS_FILE, SEGMENTS_FILE
from rgbdseg.results.picks import PICK_COLUMNS
from rgbdseg.results.records import COLUMNS
from rgbdseg.results.traits import PLANT_COLUMNS

_FRAME_COLUMNS = ("frame", "timestamp_s")
_IMAGES = "images"  # COCO's second list, which is joined on at the end


class Summary(ExitStack):
    def __init__(self, scratch: Path, *, of_leaves: bool, with_coco: bool) -> None:
        super().__init__()
        self._scratch, self._annotations = scratch, 0
        openings = {SEGMENTS_FILE: encode_table(_FRAME_COLUMNS + COLUMNS, [])}
        if of_leaves:
            openings[PLANTS_FILE] = encode_table(_FRAME_COLUMNS + PLANT_COLUMNS, [])
        else:
            openings[PICKS_FILE] = encode_table(_FRAME_COLUMNS + PICK_COLUMNS, [])
        if with_coco:
            openings[COCO_FILE] = f'{json.dumps(coco.preamble(of_leaves))[:-1]}, "annotations": ['.encode()
        self._names = list(openings)
        self._streams = {
            name: self.enter_context((scratch / name).open("w+b")) for name in (*openings, _IMAGES)
        }
        for name, opening in openings.items():
            self._streams[name].write(opening)

    def add(self, number: int, files: FrameFiles, parts: Mapping[str, bytes]) -> None:
        """`parts` are the frame's own files of the same names."""
        cells = dict(zip(_FRAME_COLUMNS, (files.name, files.timestamp), strict=True))
        prefix = encode_table(_FRAME_COLUMNS, [cells], header=False).rstrip(b"\r\n") + b","
        for name, data in parts.items():
            if name == COCO_FILE:
                self._add_coco(number, data)
            else:
                self._streams[name].writelines(prefix + row for row in data.splitlines(keepends=True)[1:])

    def finish(self) -> list[Path]:
        """The whole files, still in the scratch folder."""
        if stream := self._streams.get(COCO_FILE):
            stream.write(b'], "images": [')
            self._streams[_IMAGES].seek(0)
            shutil.copyfileobj(self._streams[_IMAGES], stream)
            stream.write(b"]}\n")
        self.close()
        return [self._scratch / name for name in self._names]

    def _add_coco(self, number: int, data: bytes) -> None:
        single, images = json.loads(data), self._streams[_IMAGES]
        images.write(_element({**single["images"][0], "id": number}, first=images.tell() == 0))
        for annotation in single["annotations"]:
            self._annotations += 1
            annotation.update(id=self._annotations, image_id=number)
            self._streams[COCO_FILE].write(_element(annotation, first=self._annotations == 1))


def _element(value: object, *, first: bool) -> bytes:
    return (b"\n" if first else b",\n") + json.dumps(value).encode()
