"""The objects that a tracker knows: who is matched to whom in a frame, and who is waited for."""

from __future__ import annotations

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Doubles, Indices, Labels, Mask
from rgbdseg.geometry.frame import Frame
from rgbdseg.tracking.ids import Ids
from rgbdseg.tracking.tracks import MOST_TRACKS, PATIENCE, PATIENCE_IN_PLACE, SAMPLES, Tracks, observe
from rgbdseg.tracking.viewpoints import has_moved, look_for, reproject

_SHOWN, _COVERED, _OBSCURED = range(3)  # the core's presences
# To a camera at rest a thing keeps its looks. One that is obscured is most likely still in its place.
_LIKENESS_AT_REST, _LIKENESS_IF_OBSCURED = 0.25, 0.75


class Roster:
    def __init__(self, patience: int | None) -> None:
        self._patience = (PATIENCE, PATIENCE_IN_PLACE) if patience is None else (patience, patience)
        self._tracks: Tracks | None = None
        self._last_pose: Doubles | None = None
        self._projected_from: Doubles | None = None

    def standing(self) -> set[int]:
        """The ids of the objects that have not been seen to go."""
        return set() if self._tracks is None else set(self._tracks.ids[~self._tracks.gone].tolist())

    def identify(
        self,
        frame: Frame,
        scene: _core.StillScene,
        loose: Mask,
        heirs: Labels,
        ids: Ids,
        *,
        camera_rests: bool,
    ) -> Labels:
        """By label, the ids of the `loose` objects, which the scene does not hold. `heirs` are known ones."""
        held, presences = scene.held()
        table, tracks = heirs.copy(), self._tracks
        seen = None
        if loose.any() or tracks is None:
            seen, image = observe(frame, scene)
        if tracks is not None:
            presence = _looked_up(tracks.ids, held, presences)
            placed = self._follow_camera(tracks, frame, camera_rests) | camera_rests
            old = np.zeros(0, np.intp)
            if seen is not None:
                old, new = _matched(tracks, presence, seen, image, heirs, placed, camera_rests)
                table[seen.ids[new]] = tracks.ids[old]
                _inherit(seen, new, tracks, old, camera_rests)
            tracks = self._waiting(tracks, old, presence, camera_rests)
            if held.size:
                scene.forget(held[(presences != _SHOWN) & (_looked_up(held, tracks.ids, tracks.ids) < 0)])
        newcomers = loose & (table == 0)
        table[newcomers] = ids.new(int(np.count_nonzero(newcomers)))
        if seen is not None:
            seen.ids = table[seen.ids]
            tracks = seen if tracks is None else seen + tracks
        self._tracks, self._last_pose = tracks, frame.pose
        return table

    def _follow_camera(self, tracks: Tracks, frame: Frame, camera_rests: bool) -> Mask:
        """Move the tracks to where the frame's pose shows them, if it has one, and mark those in place."""
        pose = frame.pose
        if pose is None or frame.camera is None:
            self._projected_from = None
            return np.zeros(tracks.ids.size, bool)
        placed = tracks.has_points
        if not camera_rests and (self._projected_from is None or has_moved(self._projected_from, pose)):
            leapt = self._last_pose is None or has_moved(self._last_pose, pose)
            reproject(tracks, np.flatnonzero(placed & ((tracks.unseen > 0) | leapt)), frame)
            self._projected_from = pose
        elif (just_lost := np.flatnonzero(placed & (tracks.unseen == 1))).size:
            look_for(tracks, just_lost, frame)
        return placed

    def _waiting(self, tracks: Tracks, matched: Indices, presence: Indices, camera_rests: bool) -> Tracks:
        """The tracks that go on as they are."""
        shown = presence == _SHOWN
        if camera_rests:
            tracks.gone |= (presence < 0) & (tracks.unseen == 0)
        tracks.gone[shown] = False
        tracks.sightings += shown
        tracks.unseen = np.where(shown, 0, tracks.unseen + 1)
        in_place = (presence == _COVERED) | (tracks.has_points & ~tracks.gone)
        waiting = tracks.unseen <= np.where(in_place, self._patience[1], self._patience[0])
        waiting[matched] = False
        return tracks if waiting.all() else tracks.take(np.flatnonzero(waiting)[:MOST_TRACKS])


def _looked_up(wanted: Labels, keys: Labels, values: Labels) -> Indices:
    """The value of each wanted key, or -1."""
    known = dict(zip(keys.tolist(), values.tolist(), strict=True))
    return np.array([known.get(key, -1) for key in wanted.tolist()], np.intp)


def _matched(
    tracks: Tracks,
    presence: Indices,
    seen: Tracks,
    image: Labels,
    heirs: Labels,
    placed: Mask,
    camera_rests: bool,
) -> tuple[Indices, Indices]:
    """Pairs of rows: the heirs, and matches among the tracks that the scene does not hold in place."""
    if not camera_rests:
        return tracks.match(seen, image, placed, np.zeros(placed.size))
    inherited = _looked_up(heirs[seen.ids], tracks.ids, np.arange(tracks.ids.size, dtype=np.int32))
    free = (presence != _SHOWN) & (presence != _COVERED)
    free[inherited[inherited >= 0]] = False
    rows = np.flatnonzero(free)
    candidates = tracks.take(rows)
    least = np.where(presence[rows] == _OBSCURED, _LIKENESS_IF_OBSCURED, _LIKENESS_AT_REST)
    old, new = candidates.match(seen, image, placed[rows], least)
    tracks.summary[rows] = candidates.summary
    unbound = inherited[new] < 0
    inherited[new[unbound]] = rows[old[unbound]]
    return inherited[inherited >= 0], np.flatnonzero(inherited >= 0)


def _inherit(seen: Tracks, new: Indices, tracks: Tracks, old: Indices, camera_rests: bool) -> None:
    """One view may be a poor one, so most of what a track knows of the world comes from earlier ones."""
    seen.sightings[new] += tracks.sightings[old]
    if camera_rests or not tracks.has_points.any():  # at rest, it is the object that has moved
        return
    earlier, present = tracks.points[old], seen.points[new]
    renewed = (np.arange(SAMPLES) + seen.sightings[new, None]) % 3 == 0
    renewed = (renewed & np.isfinite(present[..., 0])) | np.isnan(earlier[..., 0])
    seen.points[new] = np.where(renewed[..., None], present, earlier)
    seen.has_points[new] |= tracks.has_points[old]
    bulks = tracks.bulk[old], seen.bulk[new]
    seen.bulk[new] = np.fmax((2 * bulks[0] + bulks[1]) / 3, np.fmin(*bulks))
