"""The folder that holds one result."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from rgbdseg.arrays import Labels
from rgbdseg.camera import Camera
from rgbdseg.checks import check_choice
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import PathLike, write_files
from rgbdseg.io.coco import encode_coco
from rgbdseg.io.documents import encode_document
from rgbdseg.io.images import MOST_PNG_IDS, encode_color, encode_labels, read_ids
from rgbdseg.io.ply import encode_ply
from rgbdseg.io.tables import encode_table
from rgbdseg.measuring.records import COLUMNS, PLANT_COLUMNS, Record, plant_totals

if TYPE_CHECKING:
    from rgbdseg.segmentation import Segmentation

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


def encode_result(
    result: Segmentation,
    records: list[Record],
    *,
    keep_frame: bool,
    export: str | Iterable[str] = (),
    image_name: str | None = None,
    stamp: str | None = None,
) -> dict[str, bytes]:
    """The files by name, with the index last. `image_name` is for COCO, and `stamp` for `read_stamped`."""
    export = checked_exports(export)
    frame = result.frame
    wide = result.is_object.size - 1 > MOST_PNG_IDS
    suffix, encode = (".tiff", _encode_wide_labels) if wide else (".png", encode_labels)
    files = {
        f"labels{suffix}": encode(result.labels),
        f"objects{suffix}": encode(result.objects),
        "overlay.png": encode_color(result.overlay()),
        SEGMENTS_FILE: encode_table(COLUMNS, records),
    }
    if result.of_leaves:
        files[PLANTS_FILE] = encode_table(PLANT_COLUMNS, plant_totals(records))
    if "coco" in export:
        files[COCO_FILE] = encode_coco(result, image_name)
    if "ply" in export:
        files[PLY_FILE] = encode_ply(result)
    if keep_frame:
        stream = io.BytesIO()
        np.savez(stream, color=frame.color, depth=np.empty(0) if frame.depth is None else frame.depth)
        files[_FRAME] = stream.getvalue()
    ids = np.flatnonzero(result.is_object | (result.confidence > 0))
    files[_INDEX] = encode_document(
        FORMAT_VERSION,
        {
            "files": list(files),
            "name": frame.name,
            "timestamp": frame.timestamp,
            "camera": frame.camera and asdict(frame.camera),
            "support": result.support,
            "of_leaves": result.of_leaves,
            "largest_id": result.is_object.size - 1,
            "objects": np.flatnonzero(result.is_object).tolist(),
            "confidence": dict(zip(ids.tolist(), result.confidence[ids].tolist(), strict=True)),
            **({"stamp": stamp, "crc32": list(map(zlib.crc32, files.values()))} if stamp else {}),
        },
    )
    return files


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
    if index["version"] > FORMAT_VERSION:
        raise ValueError(f"its format, version {index['version']}, needs a newer rgbdseg")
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
