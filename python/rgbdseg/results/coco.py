"""COCO data sets, with masks as compressed run lengths."""

from __future__ import annotations

from typing import Any

import numpy as np

from rgbdseg._base.arrays import Floats, Indices, Labels

FORMAT_VERSION = 1


def preamble(of_leaves: bool) -> dict[str, Any]:
    """All of a data set but its images and annotations."""
    return {
        "info": {"description": "rgbdseg", "version": FORMAT_VERSION},
        "categories": [{"id": 1, "name": "leaf" if of_leaves else "object"}],
    }


def to_coco(objects: Labels, confidence: Floats, file_name: str, *, of_leaves: bool) -> dict[str, Any]:
    height, width = objects.shape
    pixels = objects.ravel(order="F")  # COCO runs down the columns
    cuts = np.concatenate([[0], np.flatnonzero(pixels[1:] != pixels[:-1]) + 1, [pixels.size]])
    owners = pixels[cuts[:-1]]
    order = np.argsort(owners, kind="stable")
    ids, firsts = np.unique(owners[order], return_index=True)
    annotations: list[dict[str, Any]] = []
    for number, runs in zip(ids.tolist(), np.split(order, firsts[1:]), strict=True):
        if number == 0:
            continue
        starts, ends = cuts[runs], cuts[runs + 1]
        counts = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=pixels.size)
        annotations.append({
            "id": len(annotations) + 1,
            "image_id": 1,
            "category_id": 1,
            "segment_id": number,
            "segmentation": {"size": [height, width], "counts": _packed(np.trim_zeros(counts, "b"))},
            "area": int((ends - starts).sum()),
            "bbox": _box(starts, ends - 1, height),
            "iscrowd": 0,
            "score": float(confidence[number]),
        })  # fmt: skip
    image = {"id": 1, "file_name": file_name, "height": height, "width": width}
    return {**preamble(of_leaves), "images": [image], "annotations": annotations}


def _box(firsts: Indices, lasts: Indices, height: int) -> list[int]:
    left, right = int(firsts[0] // height), int(lasts[-1] // height)
    if (firsts // height != lasts // height).any():  # a run that wraps touches both bottom and top
        top, bottom = 0, height - 1
    else:
        top, bottom = int((firsts % height).min()), int((lasts % height).max())
    return [left, top, right - left + 1, bottom - top + 1]


def _packed(counts: Indices) -> str:
    """From the fourth on, a count is stored less the one two before it, in signed groups of five bits."""
    values = counts.astype(np.int64)[:, None]
    values[3:, 0] -= counts[1:-2]
    shifted = values >> np.arange(0, 35, 5)
    continued = (shifted < -16) | (shifted > 15)
    used = np.column_stack([np.ones(len(values), bool), continued[:, :-1]])
    return bytes((ord("0") + (shifted & 31) + 32 * continued)[used].astype(np.uint8)).decode()
