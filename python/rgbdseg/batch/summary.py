"""The files for a whole run. They grow on disk, frame by frame, and appear when the run ends."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack

from rgbdseg._base.documents import encode_document
from rgbdseg._base.tables import encode_table
from rgbdseg._base.versions import check_version
from rgbdseg.batch.store import MANIFEST, RUN_FILES, Store
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results import coco
from rgbdseg.results.records import COLUMNS, PLANT_COLUMNS
from rgbdseg.results.storing import COCO_FILE, PLANTS_FILE, SEGMENTS_FILE

FORMAT_VERSION = 1
_FRAME_COLUMNS = ("frame", "timestamp_s")
_IMAGES = "images"  # COCO's second list, which is joined on at the end


class Summary(ExitStack):
    def __init__(self, store: Store, *, of_leaves: bool, with_coco: bool) -> None:
        super().__init__()
        _remove_earlier(store)
        self._store, self._annotations = store, 0
        openings = {SEGMENTS_FILE: encode_table(_FRAME_COLUMNS + COLUMNS, [])}
        if of_leaves:
            openings[PLANTS_FILE] = encode_table(_FRAME_COLUMNS + PLANT_COLUMNS, [])
        if with_coco:
            openings[COCO_FILE] = f'{json.dumps(coco.preamble(of_leaves))[:-1]}, "annotations": ['.encode()
        self._names = list(openings)
        self._streams = {
            name: self.enter_context((store.scratch / name).open("w+b")) for name in (*openings, _IMAGES)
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

    def publish(self, fields: Mapping[str, object]) -> None:
        if stream := self._streams.get(COCO_FILE):
            stream.write(b'], "images": [')
            self._streams[_IMAGES].seek(0)
            shutil.copyfileobj(self._streams[_IMAGES], stream)
            stream.write(b"]}\n")
        self.close()
        scratch, root = self._store.scratch, self._store.root
        (scratch / MANIFEST).write_bytes(encode_document(FORMAT_VERSION, {"files": self._names, **fields}))
        for name in (MANIFEST, *self._names):  # the manifest first, so that no file of ours is ever unlisted
            (scratch / name).replace(root / name)

    def _add_coco(self, number: int, data: bytes) -> None:
        single, images = json.loads(data), self._streams[_IMAGES]
        images.write(_element({**single["images"][0], "id": number}, first=images.tell() == 0))
        for annotation in single["annotations"]:
            self._annotations += 1
            annotation.update(id=self._annotations, image_id=number)
            self._streams[COCO_FILE].write(_element(annotation, first=self._annotations == 1))


def _element(value: object, *, first: bool) -> bytes:
    return (b"\n" if first else b",\n") + json.dumps(value).encode()


def _remove_earlier(store: Store) -> None:
    """Now, since they stop being true as soon as one frame is redone."""
    manifest = store.root / MANIFEST
    if not manifest.exists():
        return
    try:
        fields = json.loads(manifest.read_bytes())
        check_version(fields["version"], FORMAT_VERSION)
        known = "failures" in fields
        names = set(fields["files"]).intersection(RUN_FILES)
    except (ValueError, KeyError, TypeError):
        known = False
    if not known:
        raise ValueError(f"{manifest} is not from this rgbdseg: move it away, or choose another output")
    for name in (*names, MANIFEST):
        (store.root / name).unlink(missing_ok=True)
