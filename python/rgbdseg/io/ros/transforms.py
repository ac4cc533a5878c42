"""The tree of coordinate frames that /tf and /tf_static describe."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from rgbdseg._base.arrays import Doubles
from rgbdseg.geometry.poses import rotation_of
from rgbdseg.io.ros.stamps import frame_id_of, stamp_of
from rgbdseg.io.words import words_of

TRANSFORM_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_WIDEST_GAP = 2.0  # seconds between two samples, across which a motion is interpolated
_NEAR = 0.05  # seconds for which a sample holds where there is nothing to interpolate with


@dataclass
class _Link:
    """A frame in its parent. Each time has seven `values`: x, y and z, then a quaternion with w last."""

    parent: str
    is_static: bool
    times: array[float] = field(default_factory=lambda: array("d"))
    values: array[float] = field(default_factory=lambda: array("d"))
    moves: bool = False

    def at(self, time: float, *, rigid: bool) -> Doubles | None:
        after = bisect_left(self.times, time)
        before = max(min(after, len(self.times) - 1) - 1, 0)
        times, samples = self.times[before : before + 2], self.values[7 * before : 7 * before + 14]
        first, last = tuple(samples[:7]), tuple(samples[-7:])
        if times[0] < time < times[-1] and times[-1] - times[0] <= _WIDEST_GAP:
            return _between(first, last, (time - times[0]) / (times[-1] - times[0]))
        gap, nearest = min((abs(time - times[0]), first), (abs(time - times[-1]), last))
        stands_still = len(times) > 1 and first == last
        if rigid or self.is_static or gap <= (_WIDEST_GAP if stands_still else _NEAR):
            return _between(nearest, nearest, 0)
        return None


class Transforms:
    """Takes TFMessages, and says where one frame was in another. It remembers `memory` seconds."""

    def __init__(self, memory: float = math.inf) -> None:
        self._memory = memory
        self._links: dict[str, _Link] = {}

    def add(self, message: Any, *, is_static: bool) -> None:
        for stamped in message.transforms:
            child, parent = stamped.child_frame_id.lstrip("/"), frame_id_of(stamped)
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            values = array("d", (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))
            if not math.isfinite(sum(values)) or abs(math.hypot(*values[3:]) - 1) > 0.01:
                continue  # as tf2 does
            link = self._links.get(child)
            if is_static or link is None or link.parent != parent or link.is_static:
                link = self._links[child] = _Link(parent, is_static)
            place = bisect_left(link.times, time := stamp_of(stamped))
            link.moves |= bool(link.values) and link.values[-7:] != values
            link.times.insert(place, time)
            link.values[7 * place : 7 * place] = values
            # Later samples go too, for when a simulation or a bag starts again.
            start, end = (bisect_left(link.times, time + side * self._memory) for side in (-1, 1))
            del link.times[end:], link.values[7 * end :], link.times[:start], link.values[: 7 * start]

    def forget(self, before: float, but_for: Sequence[float] = ()) -> None:
        """Drop older samples, except those on either side of the times `but_for`."""
        for link in self._links.values():
            times = np.array(link.times)
            kept, after = times >= before, np.searchsorted(times, [*but_for, before, math.inf])
            kept[after.clip(max=times.size - 1)] = kept[(after - 1).clip(min=0)] = True
            link.times = array("d", times[kept].tobytes())
            link.values = array("d", np.reshape(link.values, (-1, 7))[kept].tobytes())

    def find(self, source: str, target: str, time: float, *, rigid: bool = False) -> Doubles | None:
        """(4, 4), from `source` to `target`, or None. If they are `rigid`, a sample of any age will do."""
        up, down = self.ancestry(source), self.ancestry(target)
        if (shared := next((frame for frame in up if frame in down), None)) is None:
            return None
        motions = [np.eye(4), np.eye(4)]
        for side, frames in enumerate((up, down)):
            for frame in frames[: frames.index(shared)]:
                if (step := self._links[frame].at(time, rigid=rigid)) is None:
                    return None
                motions[side] = step @ motions[side]
        return np.asarray(np.linalg.solve(motions[1], motions[0]), float)

    def world_of(self, camera: str, chosen: str | None) -> str | None:
        """By default the root, unless that is the camera's own body, which says nothing of its motion."""
        *below, root = above = self.ancestry(camera)
        if chosen is not None:
            if self.ancestry(world := chosen.lstrip("/"))[-1] != root:
                known = f"it hangs from {', '.join(above[1:])}" if below else "/tf does not name it"
                raise ValueError(f"no transform leads from the camera's frame {camera} to {world}: {known}")
            return world
        is_own = words_of(root)[:1] in (words_of(camera)[:1], ["camera"])
        moves = any(self._links[frame].moves for frame in below)
        return root if moves or (below and not is_own) else None

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        frames = [frame]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames


@lru_cache(maxsize=64)
def _between(first: tuple[float, ...], last: tuple[float, ...], share: float) -> Doubles:
    """The (4, 4) motion that is a `share` of the way from one sample to another."""
    start, end = (np.divide(sample[3:], math.hypot(*sample[3:])) for sample in (first, last))
    end *= math.copysign(1, start @ end)  # the shorter way round
    half_turns = math.acos(min(start @ end, 1)) / math.pi
    # Spherical interpolation, by sinc so that it holds for no turn too.
    turn = sum(part * np.sinc(part * half_turns) * side for part, side in ((1 - share, start), (share, end)))
    motion = np.eye(4)
    motion[:3, :3], motion[:3, 3] = rotation_of(turn), first[:3] + share * np.subtract(last[:3], first[:3])
    return motion
