"""The folder that holds one result."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike, write_files
from rgbdseg._base.checks import check_choice
from rgbdseg._base.documents import encode_document
from rgbdseg._base.tables import encode_table
from rgbdseg._base.versions import check_version
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.images import MOST_PNG_IDS, encode_color, encode_labels
from rgbdseg.io.labels import read_ids
from rgbdseg.methods.base import Plane
from rgbdseg.results.records import COLUMNS, PLANT_COLUMNS, Record, plant_totals

FORMAT_VERSION = 1
_INDEX, _FRAME = "result.json", "frame.npz"
SEGMENTS_FILE, PLANTS_FILE, COCO_FILE, PLY_FILE = "segments.csv", "plants.csv", "coco.json", "cloud.ply"
EXPORTS = ("coco", "ply")
RESULT_FILES = (
    "labels.png", "objects.png", "labels.tiff", "objects.tiff", "overlay.png",
    SEGMENTS_FILE, PLANTS_FILE, COCO_FILE, PLY_FILE, _FRAME, _INDEX,
)  # fmt: skip


def checked_exports(export: str | Iterable[str]) -> tuple[str, ...]:
    names = {export} if isinstance(export, str) else set(export)
    for name in names:
        check_choice("export", name, EXPORTS)
    return tuple(sorted(names))


def encode_pictures(labels: Labels, objects: Labels, overlay: Bytes, largest_id: int) -> dict[str, bytes]:
    suffix, encode = (".tiff", _encode_wide_labels) if largest_id > MOST_PNG_IDS else (".png", encode_labels)
    return {
        f"labels{suffix}": encode(labels),
        f"objects{suffix}": encode(objects),
        "overlay.png": encode_color(overlay),
    }


def encode_tables(records: list[Record], *, of_leaves: bool) -> dict[str, bytes]:
    files = {SEGMENTS_FILE: encode_table(COLUMNS, records)}
    if of_leaves:
        files[PLANTS_FILE] = encode_table(PLANT_COLUMNS, plant_totals(records))
    return files


def encode_frame(frame: Frame) -> dict[str, bytes]:
    stream = io.BytesIO()
    np.savez(stream, color=frame.color, depth=np.empty(0) if frame.depth is None else frame.depth)
    return {_FRAME: stream.getvalue()}


def with_index(
    files: Mapping[str, bytes],
    frame: Frame,
    is_object: Mask,
    confidence: Floats,
    support: Plane | None,
    *,
    of_leaves: bool,
    stamp: str | None,
) -> dict[str, bytes]:
    """The files, followed by the index that lists them. `stamp` is for `read_stamped`."""
    ids = np.flatnonzero(is_object | (confidence > 0))
    fields = {
        "files": list(files),
        "name": frame.name,
        "timestamp": frame.timestamp,
        "camera": frame.camera and asdict(frame.camera),
        "support": support,
        "of_leaves": of_leaves,
        "largest_id": is_object.size - 1,
        "objects": np.flatnonzero(is_object).tolist(),
        "confidence": dict(zip(ids.tolist(), confidence[ids].tolist(), strict=True)),
        **({"stamp": stamp, "crc32": list(map(zlib.crc32, files.values()))} if stamp else {}),
    }
    return {**files, _INDEX: encode_document(FORMAT_VERSION, fields)}


def write_result(folder: PathLike, files: Mapping[str, bytes]) -> None:
    """Also removes the files of an earlier result that this one does not replace."""
    earlier = listed_files(Path(folder))
    write_files(folder, files)
    for name in set(earlier).difference(files):
        (Path(folder) / name).unlink(missing_ok=True)


def listed_files(folder: Path) -> list[str]:
    """The names that belong to the result in a folder, with the index last; none if it holds no result."""
    try:
        names = set(_read_index(folder)["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [name for name in RESULT_FILES if name in names or name == _INDEX]


def read_stamped(folder: Path, stamp: str) -> dict[str, bytes] | None:
    """The files of a result, if it bears this stamp and all of them are as they were written."""
    try:
        index = _read_index(folder)
        if index["stamp"] != stamp:
            return None
        files = {name: (folder / name).read_bytes() for name in index["files"]}
        return files if list(map(zlib.crc32, files.values())) == index["crc32"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def read_result(folder: PathLike, frame: Frame | None) -> dict[str, Any]:
    """The fields of a `Segmentation`."""
    root = Path(folder)
    try:
        index = _read_index(root)
        labels = read_ids(root / ("labels.tiff" if "labels.tiff" in index["files"] else "labels.png"))
        frame = frame or _read_frame(root, index)
        if frame.shape != labels.shape:
            raise ValueError(f"its labels have the shape {labels.shape}, but the frame has {frame.shape}")
        if labels.max() > index["largest_id"]:
            raise ValueError(f"its labels do not belong to its {_INDEX}")
        is_object, confidence = (
            np.zeros(index["largest_id"] + 1, bool),
            np.zeros(index["largest_id"] + 1, np.float32),
        )
        is_object[index["objects"]] = True
        confidence[list(map(int, index["confidence"]))] = list(index["confidence"].values())
        return {
            "frame": frame,
            "labels": labels.astype(np.int32),
            "is_object": is_object,
            "confidence": confidence,
            "support": index["support"] and tuple(index["support"]),
            "of_leaves": index["of_leaves"],
        }
    except (KeyError, IndexError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"the result in {root} is damaged: {error!r}") from None
    except ValueError as error:
        raise ValueError(f"the result in {root} cannot be loaded: {error}") from None


def _read_index(root: Path) -> dict[str, Any]:
    index: dict[str, Any] = json.loads((root / _INDEX).read_bytes())
    check_version(index["version"], FORMAT_VERSION)
    return index


def _read_frame(root: Path, index: Mapping[str, Any]) -> Frame:
    if _FRAME not in index["files"]:
        raise ValueError("it was saved without its frame: give frame=read_frame(...)")
    with np.load(root / _FRAME, allow_pickle=False) as arrays:
        color, depth = arrays["color"], arrays["depth"]
    camera = index["camera"] and Camera(**index["camera"])
    return Frame(
        color,
        depth if depth.size else None,
        camera,
        depth_scale=1,
        name=index["name"],
        timestamp=index["timestamp"],
    )


def _encode_wide_labels(labels: Labels) -> bytes:
    return cv2.imencode(".tiff", labels)[1].tobytes()
