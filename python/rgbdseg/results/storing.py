"""The files of one result: encoding them, and reading them back."""

from __future__ import annotations

import io
import math
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_integer
from rgbdseg._base.seals import seal_document
from rgbdseg._base.tables import encode_table
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane
from rgbdseg.io.images import MOST_PNG_IDS, encode_color, encode_labels
from rgbdseg.io.labels import read_ids
from rgbdseg.results.inventory import (
    FRAME_FILE,
    INDEX_FILE,
    OVERLAY_FILE,
    PICKS_FILE,
    PLANTS_FILE,
    SEGMENTS_FILE,
    Inventory,
)
from rgbdseg.results.picks import PICK_COLUMNS
from rgbdseg.results.plants import LARGEST_PLANT_ID
from rgbdseg.results.records import COLUMNS, Record
from rgbdseg.results.traits import PLANT_COLUMNS

EXPORTS = ("coco", "ply")
_MOST_SPARSE_IDS = 2**24  # ids may outnumber the pixels, as a tracker's do
_MOST_PIXEL_BYTES = 8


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
        OVERLAY_FILE: encode_color(overlay),
    }


def encode_tables(
    records: list[Record], picks: list[Record], plants: list[Record] | None
) -> dict[str, bytes]:
    files = {SEGMENTS_FILE: encode_table(COLUMNS, records)}
    if plants is not None:
        files[PLANTS_FILE] = encode_table(PLANT_COLUMNS, plants)
    else:
        files[PICKS_FILE] = encode_table(PICK_COLUMNS, picks)
    return files


def encode_frame(frame: Frame) -> dict[str, bytes]:
    stream = io.BytesIO()
    np.savez(stream, color=frame.color, depth=np.empty(0) if frame.depth is None else frame.depth)
    return {FRAME_FILE: stream.getvalue()}


def with_index(
    files: Mapping[str, bytes],
    frame: Frame,
    is_object: Mask,
    confidence: Floats,
    support: Plane | None,
    *,
    plant_of: Labels | None,
    checked: bool,
    cup_diameter: float,
    origin: Mapping[str, str] | None,
) -> dict[str, bytes]:
    """The files, followed by the index that lists them. `origin` is what a batch knows them by."""
    ids = np.flatnonzero(is_object | (confidence > 0))
    fields = {
        "files": list(files),
        "name": frame.name,
        "timestamp": frame.timestamp,
        **({"mm_per_pixel": frame.mm_per_pixel} if frame.mm_per_pixel else {}),
        "camera": frame.camera and frame.camera.fields(),
        "support": support,
        "of_leaves": plant_of is not None,
        "largest_id": is_object.size - 1,
        "objects": np.flatnonzero(is_object).tolist(),
        "confidence": dict(zip(ids.tolist(), confidence[ids].tolist(), strict=True)),
        **({} if plant_of is None else {"plants": plant_of[is_object].tolist()}),
        "cup_diameter": cup_diameter,
        "checked": checked,
        **({"color_crc32": zlib.crc32(frame.color.tobytes())} if checked else {}),
        **(origin or {}),
        "crc32": list(map(zlib.crc32, files.values())),
    }
    return {**files, INDEX_FILE: seal_document(frame.camera_or_typical().format_version, fields)}


def read_result(folder: PathLike, frame: Frame | None) -> dict[str, Any]:
    """The fields of a `Segmentation`."""
    root = Path(folder)
    try:
        saved = Inventory.read(root)
        index = saved.index
        labels, objects, largest_id = _read_ids(saved)
        frame = frame or _read_frame(saved, labels.size)
        frame = (
            frame.with_scale(index["mm_per_pixel"])
            if "mm_per_pixel" in index and not frame.mm_per_pixel
            else frame
        )
        if frame.shape != labels.shape:
            raise ValueError(f"its labels have the shape {labels.shape}, but the frame has {frame.shape}")
        is_object, confidence = np.zeros(largest_id + 1, bool), np.zeros(largest_id + 1, np.float32)
        is_object[objects] = True
        confidence[list(map(int, index["confidence"]))] = list(index["confidence"].values())
        return {
            "frame": frame,
            "labels": labels,
            "is_object": is_object,
            "confidence": confidence,
            "support": index["support"] and tuple(index["support"]),
            "of_leaves": index["of_leaves"],
            "checked": saved.checked,
            "given_plants": _read_plants(index, largest_id),
        }
    except (
        KeyError,
        IndexError,
        TypeError,
        OverflowError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"the result in {root} is damaged: {error!r}") from None
    except ValueError as error:
        raise ValueError(f"the result in {root} cannot be loaded: {error}") from None


def _read_ids(saved: Inventory) -> tuple[Labels, list[int], int]:
    """The labels, the objects' ids and the largest id, with what was painted into either image."""
    labels_file, objects_file = saved.id_image("labels"), saved.id_image("objects")
    labels = read_ids(labels_file).astype(np.int32)
    most = max(labels.size, _MOST_SPARSE_IDS)
    stated = check_integer("largest_id", saved.index["largest_id"], 0, most)
    objects = saved.index["objects"]
    if not saved.is_unchanged(objects_file.name) and objects_file.name in saved.edited:
        painted = read_ids(objects_file).astype(np.int32)
        if painted.shape != labels.shape:
            raise ValueError(f"its {objects_file.name} and {labels_file.name} differ in size")
        objects = np.unique(painted[painted > 0]).tolist()
        # What was rubbed out of an object becomes one new segment of background.
        rubbed_out = max(stated, int(labels.max()), *objects) + 1
        labels = np.where(painted > 0, painted, np.where(np.isin(labels, objects), rubbed_out, labels))
    elif not saved.is_unchanged(labels_file.name):
        present = np.unique(labels)
        objects = present[np.isin(present, objects) | (present > stated)].tolist()
    elif labels.max() > stated:
        raise ValueError(f"its labels do not belong to its {INDEX_FILE}")
    return labels, objects, check_integer("the largest id", max(stated, int(labels.max())), 0, most)


def _read_plants(index: Mapping[str, Any], largest_id: int) -> Labels | None:
    if "plants" not in index:
        return None
    plants = np.zeros(largest_id + 1, np.int32)
    plants[index["objects"]] = [check_integer("a plant", n, 1, LARGEST_PLANT_ID) for n in index["plants"]]
    return plants


def _read_frame(saved: Inventory, pixels: int) -> Frame:
    if FRAME_FILE not in saved.files:
        raise ValueError("it was saved without its frame: give frame=read_frame(...)")
    with zipfile.ZipFile(saved.folder / FRAME_FILE) as archive:
        color, depth = (_read_array(archive, f"{name}.npy", pixels) for name in ("color", "depth"))
    index = saved.index
    camera = index["camera"] and Camera(**index["camera"])
    return Frame(
        color,
        depth if depth.size else None,
        camera,
        depth_scale=1,
        name=index["name"],
        timestamp=index["timestamp"],
    )


def _read_array(archive: zipfile.ZipFile, name: str, pixels: int) -> NDArray[Any]:
    """The header is judged first, since NumPy would reserve whatever it asks for."""
    with archive.open(name) as file:
        if np.lib.format.read_magic(file) != (1, 0):
            raise ValueError(f"its {FRAME_FILE} holds an array that is not an image")
        shape, _, kind = np.lib.format.read_array_header_1_0(file)
        if math.prod(shape) * max(kind.itemsize, 1) > pixels * _MOST_PIXEL_BYTES:
            raise ValueError(f"its {FRAME_FILE} is too large for its labels: {name} has the shape {shape}")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def _encode_wide_labels(labels: Labels) -> bytes:
    return cv2.imencode(".tiff", labels)[1].tobytes()
