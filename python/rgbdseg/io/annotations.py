"""Labels kept as JSON: LabelMe's shapes, and COCO's polygons and run lengths."""

from __future__ import annotations

import base64
import io
from collections import defaultdict
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from rgbdseg._base.arrays import Labels, Mask
from rgbdseg._base.documents import parse_document
from rgbdseg._base.sequences import shared_start

UNSCORED = -1
_MALFORMED = (KeyError, IndexError, TypeError, AttributeError, OverflowError, SyntaxError, RecursionError)
_SPECIAL_LABELS = {"_background_": 0, "background": 0, "__ignore__": UNSCORED}
_FARTHEST_POINT = 1e6


def read_annotations(path: Path, image: Path, shape: tuple[int, int]) -> Labels:
    """The (H, W) ids that the file gives `image`: from 1 in the file's order, 0, or `UNSCORED`."""
    try:
        document, by_stem = _load(path)
        if "shapes" in document:
            _check_size(document.get("imageWidth"), document.get("imageHeight"), shape)
            return _from_shapes(document["shapes"], shape)
        if (entry := _coco_entry(by_stem, image)) is None:
            raise ValueError(f"it has neither LabelMe's shapes nor a COCO image named {image.name}")
        _check_size(entry.get("width"), entry.get("height"), shape)
        return _from_coco(entry["annotations"], shape)
    except (ValueError, *_MALFORMED) as error:
        raise _unusable(path, error) from None


def coco_lists(path: Path, image: Path) -> bool:
    """Whether this is a COCO file that has an entry for the image."""
    try:
        return _coco_entry(_load(path)[1], image) is not None
    except (ValueError, *_MALFORMED) as error:
        raise _unusable(path, error) from None


def _unusable(path: Path, error: Exception) -> ValueError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return ValueError(f"{path} is not a usable LabelMe or COCO file: {cause}")


def _load(path: Path) -> tuple[Any, dict[str, list[Any]]]:
    status = path.stat()
    loaded = _parsed(path.absolute(), status.st_mtime_ns, status.st_size)
    if isinstance(loaded, Exception):
        raise loaded.with_traceback(None)
    return loaded


@lru_cache(maxsize=16)  # one COCO file serves every frame
def _parsed(path: Path, *_version: int) -> tuple[Any, dict[str, list[Any]]] | Exception:
    """The document, and by file stem its COCO images, each with its own annotations."""
    by_stem, by_image = defaultdict(list), defaultdict(list)
    try:
        document = parse_document(path)
        if "images" in document and "annotations" in document:
            for annotation in document["annotations"]:
                by_image[annotation["image_id"]].append(annotation)
            for entry in document["images"]:
                # Roboflow renames images, and keeps the old name here.
                for name in {entry["file_name"], (entry.get("extra") or {}).get("name", entry["file_name"])}:
                    parts = PureWindowsPath(name).with_suffix("").parts
                    by_stem[parts[-1]].append({**entry, "parts": parts, "annotations": by_image[entry["id"]]})
    except (ValueError, *_MALFORMED) as error:
        return error
    return document, dict(by_stem)


def _coco_entry(by_stem: dict[str, list[Any]], image: Path) -> Any:
    """Of the entries with the image's stem, the one whose folders agree furthest with its own."""
    entries = by_stem.get(image.stem, [])
    if len(entries) < 2:
        return next(iter(entries), None)
    ours = [image.stem, *image.absolute().parent.parts[::-1]]
    agreement = [shared_start([ours, entry["parts"][::-1]]) for entry in entries]
    best = [entry for entry, length in zip(entries, agreement, strict=True) if length == max(agreement)]
    if best[0]["id"] != best[-1]["id"]:
        raise ValueError(
            f"its images {best[0]['file_name']} and {best[-1]['file_name']} could both be {image}"
        )
    return best[0]


def _check_size(width: Any, height: Any, shape: tuple[int, int]) -> None:
    if width and height and (int(height), int(width)) != shape:
        raise ValueError(f"it was drawn on {width}x{height} pixels, but the image has {shape[1]}x{shape[0]}")


def _from_shapes(shapes: list[Any], shape: tuple[int, int]) -> Labels:
    """A later shape covers an earlier one. Those of one label and group are one object."""
    from PIL import Image, ImageDraw

    canvas = Image.new("I", shape[::-1])
    pen = ImageDraw.Draw(canvas)
    ids: dict[object, int] = {}
    for index, drawn in enumerate(shapes):
        kind, points = drawn.get("shape_type") or "polygon", _points(drawn["points"])
        if kind in ("point", "points", "line", "linestrip"):
            continue
        key = index if drawn.get("group_id") is None else (drawn.get("label"), drawn["group_id"])
        number = _SPECIAL_LABELS.get(drawn.get("label"))
        number = ids.setdefault(key, len(ids) + 1) if number is None else number
        corners = [*points.min(axis=0), *points.max(axis=0)]
        if kind == "rectangle":
            pen.rectangle(corners, number)
        elif kind == "circle":
            radius = np.linalg.norm(points[1] - points[0])
            pen.ellipse([*(points[0] - radius), *(points[0] + radius)], number)
        elif kind == "mask":
            with Image.open(io.BytesIO(base64.b64decode(drawn["mask"])), formats=["PNG"]) as patch:
                if patch.width > shape[1] + 1 or patch.height > shape[0] + 1:
                    raise ValueError(f"the mask of shape {index + 1} is larger than the image")
                inside = Image.fromarray(np.array(patch.convert("L")) > 0)
            canvas.paste(number, (int(corners[0]), int(corners[1])), inside)
        elif len(points) > 2:
            pen.polygon(points.ravel().tolist(), number, number)
    return np.array(canvas, np.int32)


def _points(values: Any) -> Any:
    points = np.array(values, float).reshape(-1, 2)
    if not (np.abs(points) < _FARTHEST_POINT).all():
        raise ValueError("a point lies far outside the image")
    return points


def _from_coco(annotations: list[Any], shape: tuple[int, int]) -> Labels:
    """A smaller object covers a larger one. A crowd is unscored."""
    ids = np.zeros(shape, np.int32)
    areas = np.full(shape, ids.size + 1)
    for number, annotation in enumerate(annotations, 1):
        outline = annotation.get("segmentation")
        if not outline:
            raise ValueError(
                f"annotation {annotation.get('id')} has no segmentation: export masks, not boxes"
            )
        mask = _from_runs(outline, shape) if isinstance(outline, dict) else _from_polygons(outline, shape)
        area = mask.sum()
        mask &= areas >= area
        # Some tools mark every run-length mask as a crowd, since COCO's own files use runs for nothing else.
        crowd = annotation.get("iscrowd") and not all(other.get("iscrowd") for other in annotations)
        ids[mask], areas[mask] = UNSCORED if crowd else number, area
    return ids


def _from_polygons(polygons: list[Any], shape: tuple[int, int]) -> Mask:
    """The pixels whose centres lie inside, where the image's corner is (0, 0)."""
    height, width = shape
    mask = np.zeros(shape, bool)
    for polygon in polygons if isinstance(polygons[0], list) else [polygons]:
        points = _points(polygon) - 0.5
        crossings = np.zeros((height, width + 1), np.uint8)
        for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, axis=0), strict=True):
            rows = np.arange(*np.clip(np.ceil(sorted((y0, y1))), 0, height).astype(int))
            if rows.size:
                columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0))
                crossings[rows, np.clip(columns, 0, width).astype(int)] ^= 1
        mask |= np.bitwise_xor.accumulate(crossings, axis=1)[:, :-1] > 0
    return mask


def _from_runs(runs: dict[str, Any], shape: tuple[int, int]) -> Mask:
    counts = _unpacked(runs["counts"]) if isinstance(runs["counts"], str) else runs["counts"]
    if tuple(runs.get("size", shape)) != shape or sum(counts) != shape[0] * shape[1] or min(counts) < 0:
        raise ValueError(f"its run lengths are not those of a {shape[1]}x{shape[0]} image")
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(shape, order="F")


def _unpacked(text: str) -> list[int]:
    """Signed groups of five bits. From the fourth on, a count is stored less the one two before it."""
    counts: list[int] = []
    value = bits = 0
    for letter in text:
        group = ord(letter) - ord("0")
        value, bits = value | (group & 31) << bits, bits + 5
        if not group & 32 or bits > 60:
            value -= (group & 16) << (bits - 4)
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = bits = 0
    return counts
