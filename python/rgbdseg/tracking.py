"""Ids that persist from frame to frame."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Labels
from rgbdseg._base.checks import check_integer
from rgbdseg.geometry.frame import Frame
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import NothingInRange, segment
from rgbdseg.results.segmentation import Segmentation

_SAMPLES = 80 * 60
_MOST_TRACKS = 1000
_LEAST_SCORE = 0.06
_COLOR_SPREAD, _DEPTH_SPREAD = 45.0, 0.15  # in levels, and in log depth
# The columns of a summary.
_AREA, _PLACE, _COLOR, _DEPTH = 0, slice(1, 3), slice(3, 6), 6


@dataclass
class _Tracks:
    """Objects seen lately. Each has the sampled pixels of its last mask, as offsets from its middle."""

    ids: Labels
    unseen: Indices  # frames
    summary: Doubles
    owner: Indices  # of each offset
    offsets: Doubles

    def take(self, rows: Indices) -> _Tracks:
        renamed = np.full(len(self.ids), -1)
        renamed[rows] = np.arange(len(rows))
        owner = renamed[self.owner]
        return _Tracks(
            self.ids[rows], self.unseen[rows], self.summary[rows], owner[owner >= 0], self.offsets[owner >= 0]
        )

    def __add__(self, other: _Tracks) -> _Tracks:
        shifted = replace(other, owner=other.owner + len(self.ids))
        return _Tracks(*(np.concatenate([value, vars(shifted)[name]]) for name, value in vars(self).items()))


class Tracker:
    """Segments the frames of one video, in order, and keeps each object's id.

    Args:
        method: as for `segment`, like `options`: `workspace`, `mask`, `depth_range`, `seed` and `threads`.
        patience: for how many frames an object may be hidden and still get its id back.

    An object's id is never given to another. The ids of background segments mean nothing.

    >>> from rgbdseg import synthetic
    >>> tracker = Tracker()
    >>> first, second = (tracker.update(scene.frame) for scene in synthetic.table_sequence(0, 2))
    >>> bool((first.objects == second.objects).mean() > 0.95)
    True
    """

    def __init__(self, method: str | Method = DEFAULT_METHOD, *, patience: int = 30, **options: Any) -> None:
        if unknown := set(options) - {"workspace", "mask", "depth_range", "seed", "threads"}:
            raise TypeError(f"Tracker has no option {unknown.pop()!r}")
        self._method, self._options = resolve_method(method), options
        self._patience = check_integer("patience", patience, 0)
        self._tracks: _Tracks | None = None
        self._shape = (0, 0)
        self._last_id = 0
        self._background_ids = np.zeros(0, np.int32)

    def update(self, frame: Frame) -> Segmentation:
        """Segment the next frame. In the result, each object has the id that it had in earlier ones."""
        if not isinstance(frame, Frame):
            raise TypeError(
                f"update takes a Frame, not {type(frame).__name__}: use Frame(color, depth, camera)"
            )
        try:
            result = segment(frame, method=self._method, **self._options)
        except NothingInRange:  # in a video, something may yet come into range
            result = segment(
                frame, method=self._method, **{**self._options, "mask": np.zeros(frame.shape, bool)}
            )
        return self.follow(result)

    def follow(self, result: Segmentation) -> Segmentation:
        """As `update`, for a frame that is already segmented."""
        step = max(1, round((result.labels.size / _SAMPLES) ** 0.5))
        seen, image = _observe(result, step)
        table = np.zeros(result.is_object.size, np.int32)
        lost = None
        if self._tracks is not None and result.frame.shape == self._shape:
            old, new = _match(self._tracks, seen, image)
            table[seen.ids[new]] = self._tracks.ids[old]
            self._tracks.unseen += 1
            waiting = self._tracks.unseen <= self._patience
            waiting[old] = False
            lost = self._tracks.take(np.flatnonzero(waiting)[:_MOST_TRACKS])

        newcomers, background = result.is_object & (table == 0), np.flatnonzero(~result.is_object)[1:]
        table[newcomers] = self._new_ids(int(newcomers.sum()))
        self._background_ids = np.append(
            self._background_ids, self._new_ids(background.size - self._background_ids.size)
        )
        table[background] = self._background_ids[: background.size]
        seen.ids = table[seen.ids]
        self._tracks, self._shape = seen + lost if lost else seen, result.frame.shape

        is_object, confidence = np.zeros(table.max() + 1, bool), np.zeros(table.max() + 1, np.float32)
        is_object[table], confidence[table] = result.is_object, result.confidence
        return replace(
            result, labels=_core.relabel(result.labels, table), is_object=is_object, confidence=confidence
        )

    def _new_ids(self, count: int) -> Labels:
        ids = np.arange(self._last_id + 1, self._last_id + 1 + count, dtype=np.int32)
        self._last_id += ids.size
        return ids


def _observe(result: Segmentation, step: int) -> tuple[_Tracks, Indices]:
    """The objects as new tracks, and a small image of their rows, with the count of them for background."""
    frame, grid = result.frame, np.s_[::step, ::step]
    labels = result.labels[grid]
    areas = np.bincount(labels.ravel(), minlength=result.is_object.size) * result.is_object
    ids = np.argsort(-areas, kind="stable")[: min(np.count_nonzero(areas), _MOST_TRACKS)]
    row_of = np.full(areas.size, ids.size)
    row_of[ids] = np.arange(ids.size)
    image = row_of[labels]
    y, x = np.nonzero(image < ids.size)
    owner = image[y, x]
    depth = np.zeros(y.size) if frame.depth is None else np.log(frame.depth[grid][y, x])
    valid = depth == depth
    columns = (None, x, y, *frame.color[grid][y, x].T, np.where(valid, depth, 0), valid)
    sums = np.column_stack([np.bincount(owner, values, ids.size) for values in columns]).astype(float)
    sums[:, 1:_DEPTH] /= sums[:, :1]
    sums[:, _DEPTH] /= np.where(sums[:, -1], sums[:, -1], np.nan)
    offsets = np.column_stack([x, y]) - sums[owner, _PLACE]
    return _Tracks(ids.astype(np.int32), np.zeros(ids.size, np.intp), sums[:, :-1], owner, offsets), image


def _match(tracks: _Tracks, seen: _Tracks, image: Indices) -> tuple[Indices, Indices]:
    """Pairs of rows. It also moves all the tracks with the scene, so that hidden ones stay in place."""
    before, now = tracks.summary[:, None], seen.summary[None]
    if not before.size or not now.size:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    unlikeness = np.square(before[..., _COLOR] - now[..., _COLOR]).sum(axis=2) / _COLOR_SPREAD**2
    unlikeness += np.fmax(np.square(before[..., _DEPTH] - now[..., _DEPTH]), 0) / _DEPTH_SPREAD**2
    likeness = 1 / (1 + unlikeness)
    sizes = np.minimum(before[..., _AREA], now[..., _AREA]) / np.maximum(before[..., _AREA], now[..., _AREA])
    moves = now[..., _PLACE] - before[..., _PLACE]
    shift = _common_move(moves, (likeness * sizes) ** 2 * (tracks.unseen == 0)[:, None], image.shape[1])
    tracks.summary[:, _PLACE] += shift

    x, y = np.rint(tracks.summary[tracks.owner, _PLACE] + tracks.offsets).astype(np.intp).T
    inside = (x >= 0) & (y >= 0) & (x < image.shape[1]) & (y < image.shape[0])
    rows, columns = likeness.shape
    cells = tracks.owner[inside] * (columns + 1) + image[y[inside], x[inside]]
    shared = np.bincount(cells, minlength=rows * (columns + 1)).reshape(rows, -1)[:, :-1]
    overlap = shared / np.sqrt(before[..., _AREA] * now[..., _AREA])
    # Small or fast things may not overlap their last place at all.
    nearness = np.exp(-np.square(moves - shift).sum(axis=2) / (before[..., _AREA] + now[..., _AREA] + 8))
    score = likeness * (overlap + 0.3 * sizes * nearness) * (1 - 0.1 * (tracks.unseen > 0))[:, None]

    old, new = _best_first(score)
    if old.size:
        # Things at different distances move differently, so each follows its neighbours.
        places, weights = tracks.summary[:, _PLACE], (sizes * likeness)[old, new] ** 4
        pull = weights / (np.square(places[:, None] - places[old]).sum(axis=2) + 100)
        places += pull @ (moves[old, new] - shift) / (pull.sum(axis=1, keepdims=True) + 1e-4)
    return old, new


def _common_move(moves: Doubles, weights: Doubles, width: int) -> Doubles:
    """The displacement that most of the look-alike pairs agree on."""
    weights = weights / (1 + np.square(moves).sum(axis=2) / (0.12 * width) ** 2)
    best = np.argsort(-weights, axis=None)[:64]
    votes, weights = moves.reshape(-1, 2)[best], weights.ravel()[best]
    agreement = weights / (1 + np.square(votes[:, None] - votes).sum(axis=2) / 2) ** 2
    support = agreement[agreement.sum(axis=1).argmax()]
    return np.asarray(support @ votes / (support.sum() + 0.02))


def _best_first(score: Doubles) -> tuple[Indices, Indices]:
    rows, columns = np.nonzero(score > _LEAST_SCORE)
    order = np.argsort(-score[rows, columns], kind="stable")
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return np.array(list(pairs), np.intp), np.array(list(pairs.values()), np.intp)
