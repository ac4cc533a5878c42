"""A few views of the world, from which an object's surface is put together when it is asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Floats, Indices, Labels, Mask
from rgbdseg._base.caching import cached_property
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.planes import Plane
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.surfaces import Surface
from rgbdseg.tracking.viewpoints import apart, depth_slack, project, within

MOST_VIEWS = 32
_VIEW_PIXELS = 320 * 240
_MOST_POINTS = 4000  # of one object from one view
_LEAST_SHARE = 0.25  # of an object's points must be borne out, or it is none
_SAME_PLACE = 0.03  # metres between poses
_STEEPEST = 5  # depth gained over the width of a pixel, on a surface that is still measured well
_AROUND = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class _View:
    depth: Floats
    labels: Labels
    camera: Camera
    pose: Doubles
    station: Doubles  # the pose of the first of the views that this one has replaced
    support: Plane | None
    ids: set[int]

    @cached_property
    def sound(self) -> Mask:
        """The pixels with depth, but for those that a sensor smears between an edge and what lies behind."""
        nearest = cv2.erode(np.where(self.depth > 0, self.depth, np.float32(np.inf)), _AROUND)
        return np.asarray(self.depth / (1 + _STEEPEST / self.camera.fx) < nearest)

    @cached_property
    def clearance(self) -> Floats:
        """How far the view is surely empty. A point at an outline may fall a pixel beside it."""
        return np.asarray(cv2.erode(np.fmax(self.depth, 0), _AROUND), np.float32)

    @cached_property
    def grounded(self) -> set[int]:
        """The objects that measuring this view alone takes to stand upright on the support."""
        if self.support is None:
            return set()
        is_object = np.zeros(max(int(self.labels.max()), *self.ids) + 1, bool)
        is_object[list(self.ids)] = True
        blank = np.zeros((*self.depth.shape, 3), np.uint8)
        surveys = _core.survey(
            blank, self.depth, self.camera.intrinsics, self.labels, is_object, self.support, True, 1
        )
        floor = np.array([*self.support[:3], -self.support[3]])
        return {
            id
            for id, survey in zip(sorted(self.ids), surveys, strict=True)
            if np.allclose([*survey.box_axes[2], survey.box_ends[0][2]], floor, atol=1e-3)
        }

    def points(self, id: int) -> tuple[Doubles, float]:
        """The object's points in the world, and their spacing."""
        rows, columns = np.divmod(np.flatnonzero((self.labels == id) & self.sound), self.depth.shape[1])
        step = int(np.ceil(np.sqrt(max(rows.size, 1) / _MOST_POINTS)))
        chosen = (rows % step == 0) & (columns % step == 0)
        rows, columns = rows[chosen], columns[chosen]
        depth = self.depth[rows, columns]
        points = self.camera.unproject(columns, rows, depth) @ self.pose[:3, :3].T + self.pose[:3, 3]
        spacing = step * float(np.median(depth)) / self.camera.fx if depth.size else np.nan
        return points[np.abs(points).max(axis=1, initial=0) < 1e8], spacing

    def _look_at(self, points: Doubles) -> tuple[Indices, Mask, Mask]:
        """Each point's pixel, whether the view sees a surface there, and whether it sees past it."""
        places, depth = project(points, self.pose, self.camera)
        inside, pixels = within(places, self.depth.shape)
        slack = depth_slack(depth)
        there = inside & (np.abs(self.depth.take(pixels) - depth) < slack)
        return pixels, there, inside & (self.clearance.take(pixels) > depth + slack)

    def judge(self, points: Doubles, id: int) -> tuple[Mask, Mask, Mask]:
        """For each point: whether this view sees it on the object, on something else, or sees past it."""
        pixels, there, past = self._look_at(points)
        own = cv2.dilate((self.labels == id).view(np.uint8), _AROUND).take(pixels) > 0
        return there & own, there & ~own, past

    def on_objects(self, points: Doubles) -> Mask:
        pixels, there, _ = self._look_at(points)
        return there & np.isin(self.labels.take(pixels), list(self.ids))


class Views:
    """At most `MOST_VIEWS` views, as far apart as they come. The newest is always among them."""

    def __init__(self) -> None:
        self._views: list[_View] = []

    def __len__(self) -> int:
        return len(self._views)

    def ids(self) -> set[int]:
        return set().union(*(view.ids for view in self._views))

    def add(self, result: Segmentation, standing: set[int], *, changed: bool) -> None:
        """Keep a frame that has a pose, unless it is not `changed` and shows no more than the last."""
        frame, views = result.frame, self._views
        if frame.pose is None or frame.depth is None or frame.camera is None:
            return
        ids = set(np.flatnonzero(result.is_object).tolist())
        if views and not changed and ids <= views[-1].ids:
            return
        view = _View(frame.depth, result.labels, frame.camera, frame.pose, frame.pose, result.support, ids)
        if views and apart(views[-1].station, view.pose) < _SAME_PLACE:
            last = views[-1]
            if last.ids & standing <= ids:
                view = replace(view, station=views.pop().station)
        self._reduce_newest()
        views.append(view)
        if len(views) > MOST_VIEWS:
            del views[self._most_redundant(standing)]

    def _reduce_newest(self) -> None:
        """In a video most views are soon replaced, so this is left until one is kept or used."""
        self._views[-1:] = map(_reduced, self._views[-1:])

    def _most_redundant(self, standing: set[int]) -> int:
        """The view that is nearest to a later one, and if possible not the only one of any object."""
        poses = np.array([view.pose for view in self._views])
        distances = np.where(np.tri(len(poses), dtype=bool), np.inf, apart(poses[:, None], poses))
        order = np.argsort(distances.min(axis=1)[:-1], kind="stable").tolist()
        for index in order[: MOST_VIEWS // 2]:
            others = (view.ids for other, view in enumerate(self._views) if other != index)
            if not (self._views[index].ids & standing).difference(*others):
                return int(index)
        return int(order[0])

    def fuse(self, id: int) -> Surface:
        """The points of the object that more views bear out than deny."""
        self._reduce_newest()
        seen = [(view, *view.points(id)) for view in self._views if id in view.ids]
        seen = [entry for entry in seen if len(entry[1])]
        if not seen:
            return Surface(id, np.zeros((0, 3), np.float32), 0, 0, None)
        views, clouds, spacings = zip(*seen, strict=True)
        points, source = np.concatenate(clouds), np.repeat(np.arange(len(views)), [len(c) for c in clouds])
        own, other, past = np.stack([view.judge(points, id) for view in views], axis=1)
        agreeing = _agreeing(views, source, own, past)
        borne_out, denied = own[agreeing].sum(axis=0), (other | past)[agreeing].sum(axis=0)
        # A piece that a few views split off is a part of another object in the others.
        for view in self._views[self._views.index(views[0]) :]:
            if id not in view.ids:
                denied += view.on_objects(points)
        kept = agreeing[source] & (borne_out > denied)
        kept &= kept.sum() >= _LEAST_SHARE * agreeing[source].sum()
        supports = [view.support @ np.linalg.inv(view.pose) for view in self._views if view.support]
        surface = Surface.of(id, points[kept], int(agreeing.sum()), float(np.median(spacings)), supports)
        latest = [views[index] for index in np.flatnonzero(agreeing)[-3:]]
        return replace(surface, grounded=2 * sum(id in view.grounded for view in latest) > len(latest))


def _reduced(view: _View) -> _View:
    depth = view.depth
    step = max(1, min(round((depth.size / _VIEW_PIXELS) ** 0.5), min(depth.shape) // 2))
    if step == 1:
        return view
    top = left = 0
    if step % 2 == 0:  # some sensors fill only every other row and column
        counts = [np.count_nonzero(depth[y::62, x::62] > 0) for y in (0, 1) for x in (0, 1)]
        top, left = divmod(counts.index(max(counts)), 2)
    height, width = (depth.shape[0] - top) // step, (depth.shape[1] - left) // step

    def sampled(image: NDArray[Any]) -> NDArray[Any]:
        part = image[top : top + height * step, left : left + width * step]
        return cv2.resize(part, (width, height), interpolation=cv2.INTER_NEAREST)

    camera = _sampling_camera(view.camera, step, top, left)
    return replace(view, depth=sampled(depth), labels=sampled(view.labels), camera=camera)


@lru_cache(maxsize=8)
def _sampling_camera(camera: Camera, step: int, top: int, left: int) -> Camera:
    fx, fy, cx, cy = camera.intrinsics
    return replace(camera, fx=fx / step, fy=fy / step, cx=(cx - left) / step, cy=(cy - top) / step)


def _agreeing(views: tuple[_View, ...], source: Indices, own: Mask, past: Mask) -> Mask:
    """The views that show the object where it now is. In the others it stood elsewhere, or the pose was off.

    `own` and `past` have a row for each view, and a column for each point, which came from view `source`.
    """
    starts = np.searchsorted(source, np.arange(len(views)))
    borne_out, denied = (np.add.reduceat(votes, starts, axis=1, dtype=int) for votes in (own, past))
    clash = (denied > 0.4 * borne_out) & (denied > 0.2 * np.bincount(source))
    clash |= clash.T
    # One view from a new place does not overturn two that agree, since its pose may be wrong.
    doubted = len(views) > 2 and clash[-1, -2] and clash[-1, -3] and not clash[-2, -3]
    doubted = doubted and apart(views[-1].pose, views[-2].pose) > _SAME_PLACE
    return np.asarray(~clash[-2 if doubted else -1])
