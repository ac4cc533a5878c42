"""What a user knows of the cell in which the objects lie."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice
from rgbdseg._base.overwriting import save_file
from rgbdseg.geometry import workspace_files
from rgbdseg.geometry.empty_views import EmptyView, learn_views
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.planes import Plane, Vector, main_plane

AXES = ("camera", "world")
_FARTHEST = 1e9  # metres; stands for an open side of a box
_LEAST_AGREEMENT = np.cos(np.radians(30))  # between `up` and the support's normal


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Workspace:
    """The place where objects are to be found. Give any of the first three.

    Args:
        support: (a, b, c, d), the plane ax + by + cz + d = 0 that the objects stand on, in metres.
        up: (x, y, z), the direction against gravity, for a support that is level but of unknown height.
        box: ((x, y, z), (x, y, z)), the lowest and the highest corner, in metres. Nothing outside it is
            an object. A side may be infinite.
        axes: those of the three: "camera", or "world", which needs each frame's pose.

    >>> Workspace(support=(0, 0, -2, 1.6)).support
    (0.0, 0.0, -1.0, 0.8)
    """

    support: Plane | None
    up: Vector | None
    box: tuple[Vector, Vector] | None
    axes: str
    empty_views: tuple[EmptyView, ...]

    def __init__(
        self,
        support: ArrayLike | None = None,
        up: ArrayLike | None = None,
        box: ArrayLike | None = None,
        *,
        axes: str = "camera",
        empty_views: Iterable[EmptyView] = (),
    ) -> None:
        check_choice("axes", axes, AXES)
        plane = None if support is None else _normalised("support", support, "(a, b, c, d)", 4)
        direction = None if up is None else _normalised("up", up, "(x, y, z)", 3)
        if plane and direction and abs(np.dot(plane[:3], direction)) < _LEAST_AGREEMENT:
            raise ValueError(f"up is far from the support's normal: give both in the {axes}'s axes")
        if plane and axes == "camera" and plane[3] == 0:
            raise ValueError(
                'the support passes through the camera: if it is in world axes, add axes="world"'
            )
        corners = None if box is None else _checked_box(box)
        vars(self).update(support=plane, up=direction, box=corners, axes=axes, empty_views=tuple(empty_views))

    @classmethod
    def from_empty(
        cls,
        frames: Frame | Iterable[Frame],
        *,
        support: ArrayLike | None = None,
        up: ArrayLike | None = None,
        box: ArrayLike | None = None,
        axes: str | None = None,
    ) -> Workspace:
        """Learn the support and all that stands still from views of the empty cell. None of it is an object.

        Frames with poses may be taken from several places, and give a workspace in world axes. Without
        poses, or with `axes="camera"`, the camera must stay where it is, then and later. The other keywords
        are the constructor's, and `support` replaces the learned one. No more than 300 frames are read.
        """
        if axes is not None:
            check_choice("axes", axes, AXES)
        views = learn_views([frames] if isinstance(frames, Frame) else frames, with_poses=axes != "camera")
        is_posed = views[0].pose is not None
        if axes == "world" and not is_posed:
            raise ValueError("a workspace in world axes needs the pose of each frame of the empty cell")
        if axes is None and is_posed and any(value is not None for value in (support, up, box)):
            raise ValueError(
                "the frames have poses, so say with axes whether yours are of 'world' or 'camera'"
            )
        cell = cls(support, up, box, axes="world" if is_posed else "camera", empty_views=views)
        if support is not None or views[0].camera is None:
            return cell
        return replace(cell, support=main_plane([view.samples() for view in views], cell.up, cell.box))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a JSON file. One that rgbdseg did not write, or that was edited, takes `overwrite`."""
        data = workspace_files.encode(vars(self))
        save_file(path, data, workspace_files.is_our_workspace, overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike) -> Workspace:
        """Read what `save` wrote, or a file of the same fields written by hand."""
        try:
            return cls(**workspace_files.read(Path(path)))
        except (TypeError, ValueError) as error:
            raise ValueError(f"the workspace {path} cannot be read: {error}") from None

    def __repr__(self) -> str:
        parts = [f"{name}={vars(self)[name]}" for name in ("support", "up", "box") if vars(self)[name]]
        learned = [f"{len(self.empty_views)} empty view(s)"] if self.empty_views else []
        return f"<Workspace in {self.axes} axes: {', '.join(parts + learned) or 'nothing known'}>"


def as_workspace(workspace: Workspace | PathLike | None) -> Workspace | None:
    """Wherever a workspace is asked for, its file will do."""
    if workspace is None or isinstance(workspace, Workspace):
        return workspace
    if isinstance(workspace, str | os.PathLike):
        return Workspace.load(workspace)
    raise TypeError(f"workspace must be a Workspace or the path of its file, not {type(workspace).__name__}")


def _numbers(name: str, values: ArrayLike, form: str) -> Doubles:
    try:
        return np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{name} must be numbers, as {form}, not {values!r:.80}") from None


def _normalised(name: str, values: ArrayLike, form: str, count: int) -> tuple[float, ...]:
    """Scaled so that the first three have unit length. If they have it already, no digit changes."""
    numbers = _numbers(name, values, form)
    if numbers.shape != (count,) or not (np.abs(numbers) < _FARTHEST).all():
        raise ValueError(f"{name} must be {count} finite numbers, {form}, not {values!r:.80}")
    length = np.linalg.norm(numbers[:3])
    if length < 1 / _FARTHEST:
        raise ValueError(f"{name} has no direction: its first three numbers are zero")
    return tuple((numbers if abs(length - 1) < 1e-6 else numbers / length).tolist())


def _checked_box(box: ArrayLike) -> tuple[tuple[float, ...], ...]:
    form = "((x, y, z), (x, y, z)), its lowest and its highest corner"
    numbers = _numbers("box", box, form).clip(-_FARTHEST, _FARTHEST)
    corners = numbers.T if numbers.shape == (3, 2) else numbers  # a range for each axis says the same
    if corners.shape != (2, 3) or not (corners[0] < corners[1]).all():
        raise ValueError(f"box must be {form}, in metres, not {box!r:.80}")
    return tuple(map(tuple, corners.tolist()))
