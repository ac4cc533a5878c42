"""Corrections. Each gives the fields that change, and leaves the ids of all other segments as they are."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Labels, Mask
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.geometry.clouds import seen_points
from rgbdseg.geometry.frame import checked_mask
from rgbdseg.results.conduction import Pixel
from rgbdseg.results.picks import Seen
from rgbdseg.results.plants import LARGEST_PLANT_ID, check_has_plants
from rgbdseg.results.seams import like_colored, part_between, thing_at

Changes = dict[str, Any]
_SCENERY_SHARE = 0.04  # of the frame
_REPLACED_SHARE = 2 / 3  # of an object, under a new outline
_FLUSH = 0.01  # metres


class _Result(Seen, Protocol):
    @property
    def of_leaves(self) -> bool: ...
    @property
    def given_plants(self) -> Labels | None: ...
    @property
    def plant_of(self) -> Labels: ...


def merge(result: _Result, ids: Iterable[int]) -> Changes:
    chosen = _checked_ids(result, ids, objects_only=False)
    if len(chosen) < 2:
        raise ValueError(f"merging needs at least two different ids, not {chosen}")
    table = np.arange(result.is_object.size, dtype=np.int32)
    kept = table[chosen] = next((id for id in chosen if result.is_object[id]), chosen[0])
    changes = _changes(result, _core.relabel(np.ascontiguousarray(result.labels, np.int32), table), [kept])
    gone = [id for id in chosen if id != kept]
    changes["is_object"][gone], changes["confidence"][gone] = False, 0
    return changes


def split(result: _Result, first: ArrayLike, second: ArrayLike) -> Changes:
    pixels = _checked_pixel(result, first), _checked_pixel(result, second)
    id, other = (int(result.labels[y, x]) for x, y in pixels)
    for pixel, own in zip(pixels, (id, other), strict=True):
        if not result.is_object[own]:
            raise ValueError(f"the pixel {pixel} is on no object: give two pixels of the object to split")
    if id != other:
        raise ValueError(
            f"{pixels[0]} is on object {id} and {pixels[1]} on {other}, so they are apart already"
        )
    if pixels[0] == pixels[1]:
        raise ValueError(f"both pixels are {pixels[0]}: give one in each part")
    new = result.is_object.size
    part = part_between(result.frame, result.labels == id, *pixels)
    changes = _changes(result, np.where(part, np.int32(new), result.labels), [id, new])
    # A plant of one segment may be two whose leaves are too small to tell, so there the picture decides.
    if result.of_leaves and np.count_nonzero(result.plant_of == result.plant_of[id]) > 1:
        changes["given_plants"][new] = result.plant_of[id]
    return changes


def remove(result: _Result, ids: Iterable[int]) -> Changes:
    chosen = _checked_ids(result, ids, objects_only=True)
    changes = _changes(result, result.labels, chosen)
    changes["is_object"][chosen] = False
    return changes


def add(result: _Result, pixel: ArrayLike) -> Changes:
    x, y = _checked_pixel(result, pixel)
    id = int(result.labels[y, x])
    if id == 0:
        raise ValueError(f"the pixel {x, y} is masked out, so it is in no segment")
    if result.is_object[id]:
        raise ValueError(f"the pixel {x, y} is on object {id} already")
    segment = result.labels == id
    if _is_scenery(result, segment):
        thing = like_colored(result.frame.color, segment, (x, y)) if result.of_leaves else segment
        if np.count_nonzero(thing) >= _SCENERY_SHARE * thing.size:
            thing = thing_at(result.frame, thing, (x, y))
        if not np.array_equal(thing, segment):
            return paint(result, thing)
    return _changes(result, result.labels, [id])


def paint(result: _Result, mask: ArrayLike) -> Changes:
    chosen = checked_mask(mask, result.frame.shape) & (result.labels > 0)
    if not chosen.any():
        raise ValueError("the mask holds no pixel that was segmented")
    new = result.is_object.size
    covered = np.bincount(result.labels[chosen], minlength=new) * result.is_object
    replaced = [
        id
        for id in sorted(np.flatnonzero(covered).tolist(), key=lambda id: -covered[id])
        if covered[id] > _REPLACED_SHARE * np.count_nonzero(result.labels == id)
    ]
    id, labels = replaced[0] if replaced else new, result.labels
    if replaced:  # what sticks out of the new outline becomes one segment of background
        labels = np.where(np.isin(labels, replaced), np.int32(new), labels)
    changes = _changes(result, np.where(chosen, np.int32(id), labels), [id, new])
    changes["is_object"][replaced[1:]], changes["confidence"][replaced[1:]] = False, 0
    changes["is_object"][new] = not replaced
    if result.of_leaves and not replaced:
        # It joins the plant that it touches most. Failing that, the picture decides.
        plants = result.plant_of[labels[cv2.dilate(chosen.view(np.uint8), np.ones((5, 5))) > 0]]
        changes["given_plants"][new] = np.bincount(plants[plants > 0], minlength=1).argmax()
    return changes


def regroup(result: _Result, ids: Iterable[int], plant: int | None) -> Changes:
    check_has_plants(result.of_leaves)
    chosen, changes = _checked_ids(result, ids, objects_only=True), _changes(result, result.labels, [])
    plants = changes["given_plants"]
    plants[chosen] = plants.max() + 1 if plant is None else check_integer("plant", plant, 1, LARGEST_PLANT_ID)
    return changes


def _changes(result: _Result, labels: Labels, objects: list[int]) -> Changes:
    """With these ids as objects that someone vouches for. One of them may be the next new id."""
    size = max([result.is_object.size, *(id + 1 for id in objects)])

    def grown(values: Any) -> Any:
        return np.pad(values, (0, size - values.size))

    is_object, confidence = grown(result.is_object), grown(result.confidence)
    is_object[objects], confidence[objects] = True, 1
    changes = {"labels": labels, "is_object": is_object, "confidence": confidence, "checked": True}
    if result.of_leaves:
        # Grouping afresh could renumber every plant. A removed leaf keeps its plant, in case it comes back.
        plants = grown(result.plant_of)
        earlier = plants if result.given_plants is None else grown(result.given_plants[:size])
        changes["given_plants"] = np.where(plants > 0, plants, earlier)
    return changes


def _is_scenery(result: _Result, segment: Mask) -> bool:
    """Whether this is a stretch of table, wall or soil, rather than one thing."""
    area = np.count_nonzero(segment)
    if area < _SCENERY_SHARE * segment.size:
        return False
    sides = sum(side.any() for side in (segment[0], segment[-1], segment[:, 0], segment[:, -1]))
    if sides >= 2 or 2 * area > np.count_nonzero(~result.is_object[result.labels] & (result.labels > 0)):
        return True
    if result.support is None or result.frame.depth is None or result.frame.camera is None:
        return False
    heights = seen_points(result.frame, segment, None)[1] @ result.support[:3] + result.support[3]
    return bool(heights.size and np.median(heights) < _FLUSH)


def _checked_ids(result: _Result, ids: Iterable[int], *, objects_only: bool) -> list[int]:
    """Without repeats, in the given order."""
    given = [ids] if isinstance(ids, Integral | str) or not isinstance(ids, Iterable) else ids
    chosen = list(dict.fromkeys(check_integer("an id", id, 1) for id in given))
    for id in chosen:
        if id >= result.is_object.size or not (result.is_object[id] or (result.labels == id).any()):
            raise ValueError(f"no segment has the id {id}")
        if objects_only and not result.is_object[id]:
            raise ValueError(f"segment {id} is background, not an object")
    return chosen


def _checked_pixel(result: _Result, pixel: Any) -> Pixel:
    try:
        x, y = (round(check_number("a coordinate", value)) for value in pixel)
    except (TypeError, ValueError):
        raise TypeError(f"a pixel must be two numbers, (x, y), not {pixel!r}") from None
    height, width = result.frame.shape
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(
            f"the pixel {x, y} is outside the {width}x{height} image: give (x, y), the column first"
        )
    return x, y
