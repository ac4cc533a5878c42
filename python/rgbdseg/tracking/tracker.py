"""The tracker: a still scene is held as it was, and all else is matched from frame to frame."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Floats, Labels
from rgbdseg._base.checks import check_integer
from rgbdseg.geometry.frame import Frame, checked_mask
from rgbdseg.geometry.pots import PotGrid, as_grid
from rgbdseg.geometry.workspace import as_workspace
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.pipeline import NothingInRange, segment
from rgbdseg.results.records import Record
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.tracking.days.diary import Diary
from rgbdseg.tracking.fusion import Views
from rgbdseg.tracking.ids import Ids
from rgbdseg.tracking.roster import Roster
from rgbdseg.tracking.viewpoints import has_moved


class Tracker:
    """Segments the frames of one video, in order, and keeps each object's id.

    With leaves, the frames may also be hours or days apart, and each plant keeps its id too.

    Args:
        method: as for `segment`, like `options`: `workspace`, `mask`, `depth_range`, `seed` and `threads`.
        patience: for how many frames an object may be out of sight and still get its id back. By default
            30, or 1,000 while it is known to be behind something, masked or out of the camera's view.
            Over days, it is 3 for a leaf and 1,000 for a plant.
        grid: for leaves, the tray's rows and columns of pots, as "4x6" or a `PotGrid`. Each pot then holds
            one plant, whose id is the pot's number.

    An object's id is never given to another. The ids of background segments mean nothing.

    >>> from rgbdseg import synthetic
    >>> tracker = Tracker()
    >>> first, second = (tracker.update(scene.frame) for scene in synthetic.table_sequence(0, 2))
    >>> bool((first.objects == second.objects).mean() > 0.95)
    True
    """

    def __init__(
        self,
        method: str | Method = DEFAULT_METHOD,
        *,
        patience: int | None = None,
        grid: PotGrid | str | tuple[int, int] | None = None,
        **options: Any,
    ) -> None:
        if unknown := set(options) - {"workspace", "mask", "depth_range", "seed", "threads"}:
            raise TypeError(f"Tracker has no option {unknown.pop()!r}")
        self._method, self._options = resolve_method(method), options
        options["workspace"] = as_workspace(options.get("workspace"))
        self._patience = None if patience is None else check_integer("patience", patience, 0)
        self._ids = Ids()
        self._diary = Diary(as_grid(grid, of_leaves=self._method.finds_leaves), self._patience)
        self._start((1, 1))

    def _start(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._scene = _core.StillScene(shape[1], shape[0])
        self._resting_pose: Doubles | None = None
        self._roster, self._views = Roster(self._patience), Views()

    def update(
        self, frame: Frame, mask: ArrayLike | None = None, pose: ArrayLike | None = None
    ) -> Segmentation:
        """Segment the next frame. In the result, each object has the id that it had in earlier ones.

        Args:
            mask: (H, W), non-zero where to segment this frame, so 0 over a robot's arm. It applies
                together with the tracker's own mask.
            pose: (4, 4), from the camera to the world, in metres, in place of the frame's own.
        """
        if not isinstance(frame, Frame):
            raise TypeError(
                f"update takes a Frame, not {type(frame).__name__}: use Frame(color, depth, camera)"
            )
        frame = frame if pose is None else frame.with_pose(pose)
        options = {**self._options, "method": self._method}
        if mask is not None:
            always = options.get("mask")
            inside = checked_mask(mask, frame.shape)
            options["mask"] = inside if always is None else inside & checked_mask(always, frame.shape)
        try:
            result = segment(frame, **options)
        except NothingInRange:  # in a video, something may yet come into range
            result = segment(frame, **{**options, "mask": np.zeros(frame.shape, bool)})
        return self.follow(result)

    def follow(self, result: Segmentation) -> Segmentation:
        """As `update`, for a frame that is already segmented. The pose is that of `result.frame`."""
        if not result.of_leaves:
            return self._follow_video(result)
        if self._diary.is_new_visit(result):
            return self._visit(*self._diary.begin_visit(result, as_it_is=False))
        return self._diary.note(self._follow_video(result))

    def resume(self, result: Segmentation) -> None:
        """Go on from a result of leaves whose ids and plants are to stand, such as a corrected one.

        Call it in place of `update` for that frame, or just after. Later frames then follow the correction.
        """
        if not result.of_leaves:
            raise ValueError('only a result of method="leaves" can be resumed from')
        self._ids.reserve(result.is_object)
        self._visit(*self._diary.begin_visit(result, as_it_is=True))

    def _visit(self, result: Segmentation, heirs: Labels) -> Segmentation:
        """Plants have grown, so nothing is held from earlier frames but the ids."""
        self._start(result.frame.shape)
        newcomers = result.is_object & (heirs == 0)
        heirs[newcomers] = self._ids.new(int(np.count_nonzero(newcomers)))
        plants = np.zeros(heirs.max() + 1, np.int32)
        plants[heirs] = result.plant_of
        return self._diary.note(self._follow_video(result, heirs), plants)

    def _follow_video(self, result: Segmentation, known: Labels | None = None) -> Segmentation:
        frame = result.frame
        if frame.shape != self._shape:
            self._start(frame.shape)
        scene = self._scene
        # A plain or a symmetric scene may look the same from elsewhere.
        moves = has_moved(self._resting_pose, frame.pose)
        rests = scene.review(frame.color, frame.depth_or_missing(), result.labels, result.is_object, moves)
        if not rests or self._resting_pose is None:
            self._resting_pose = frame.pose
        believed, heirs = scene.claims()
        believed &= result.is_object
        heirs = heirs if known is None else known
        table = self._roster.identify(frame, scene, believed, heirs, self._ids, camera_rests=rests)
        labels, present = scene.paint(self._ids.complete(table, result))
        is_object, confidence = self._ids.describe(present)
        tracked = replace(result, labels=labels, is_object=is_object, confidence=confidence)
        self._views.add(tracked, self._roster.standing(), changed=not rests or bool(believed.any()))
        return tracked

    def points(self, id: int) -> Floats:
        """(n, 3): the surface of one object over all its views, in the world's axes and metres.

        It needs frames with depth, a camera and poses. The object may be out of sight.
        """
        id = check_integer("id", id, 1)
        if id not in self._fused_ids() or not len(points := self._views.fuse(id).points):
            raise ValueError(f"no object that is still there, as frames with poses show, has the id {id}")
        return points

    def measure(self) -> list[Record]:
        """One dict for each object in the world, in sight or not, measured over all its views.

        The keys are `id`, `views`, and those of `Segmentation.measure` for the centroid and the box.
        It needs frames with depth, a camera and poses.

        >>> from rgbdseg import synthetic
        >>> tracker = Tracker()
        >>> for scene in synthetic.table_sequence(0, 3, size=(320, 240), speed=15):
        ...     result = tracker.update(scene.frame, pose=scene.pose)
        >>> max(record["views"] for record in tracker.measure())
        3
        """
        fused = (self._views.fuse(id) for id in self._fused_ids())
        return [surface.record() for surface in fused if len(surface.points)]

    def _fused_ids(self) -> list[int]:
        if not self._views:
            raise ValueError("fusing needs frames with depth, a camera and a pose: give update a pose")
        return sorted(self._views.ids() & self._roster.standing())
