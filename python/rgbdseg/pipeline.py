"""From a frame to a segmentation: the steps that all methods share."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_integer
from rgbdseg._base.threads import choose_threads
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.depth_units import as_floats
from rgbdseg.geometry.frame import Frame, checked_mask
from rgbdseg.geometry.placement import ANYWHERE, Placement, place
from rgbdseg.geometry.undistortion import PinholeView, corrected_plane, is_mild, pinhole_view
from rgbdseg.geometry.workspace import Workspace, as_workspace
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.background import judge
from rgbdseg.methods.base import Job, Judgement, Method
from rgbdseg.methods.confining import confine
from rgbdseg.methods.verdicts import without_gaps
from rgbdseg.results.segmentation import Segmentation

_BOX_MARGIN = 0.1  # metres; a method needs to see what the things in a box stand on


class NothingInRange(ValueError):
    """A `depth_range` leaves out every pixel that has depth."""


def segment(
    color: Frame | ArrayLike | None,
    depth: ArrayLike | None = None,
    camera: Camera | ArrayLike | None = None,
    *,
    method: str | Method = DEFAULT_METHOD,
    mask: ArrayLike | None = None,
    depth_range: tuple[float, float] | None = None,
    workspace: Workspace | PathLike | None = None,
    pose: ArrayLike | None = None,
    depth_scale: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Segmentation:
    """Split a frame into segments, and tell the objects among them from the background.

    Args:
        color: a `Frame`; or an (H, W, 3) RGB image, with `depth`, `camera` and `depth_scale` as for `Frame`.
        method: a method's name, or its settings, such as `Potts(features="stacked")`.
        mask: (H, W), non-zero where to segment. Other pixels get label 0 and affect nothing.
        depth_range: (near, far) in metres. Pixels with a depth outside it are masked out. It must leave some.
        workspace: what is known of the cell, or its file. One in world axes needs a pose.
        pose: (4, 4), from the camera to the world, in place of the frame's own.
        seed: for methods that draw random numbers. Labels never depend on `threads`.
        threads: by default the available cores, up to 8.

    >>> from rgbdseg import synthetic
    >>> segment(synthetic.plant(0).frame, method="potts").labels.shape
    (480, 640)
    """
    if not isinstance(color, Frame):
        frame = Frame(color, depth, camera, depth_scale=depth_scale)
    elif depth is None and camera is None and depth_scale is None:
        frame = color
    else:
        raise TypeError("a Frame brings its own depth, camera and unit: give those to Frame or read_frame")
    settings = resolve_method(method)
    frame = frame if pose is None else frame.with_pose(pose)
    placement = place(as_workspace(workspace), frame)
    job = prepare(frame, mask=mask, depth_range=depth_range, placement=placement, seed=seed, threads=threads)
    labels, judgement = _run_through_lens(settings, job, frame)
    labels, judgement = confine(labels, judgement, frame, placement, adds_objects=not settings.finds_leaves)
    support = judgement.support if frame.camera else None
    return Segmentation(
        frame,
        labels,
        judgement.objectness > 0.5,
        judgement.confidence,
        support,
        settings.finds_leaves,
    )


def _run_through_lens(settings: Method, job: Job, frame: Frame) -> tuple[Labels, Judgement]:
    camera = frame.camera
    if camera is None or not camera.distorts:
        return _run(settings, job)
    if not is_mild(camera, frame.shape) and (view := pinhole_view(frame)):
        return _run_undistorted(settings, job, view)
    # Undistorting would take as long again as segmenting, for the same labels.
    labels, judgement = _run(settings, job)
    support = judgement.support and corrected_plane(judgement.support, job.depth, camera)
    return labels, replace(judgement, support=support)


def _run(settings: Method, job: Job) -> tuple[Labels, Judgement]:
    partition = settings.run(job)
    return partition.labels, judge(job, partition)


def _run_undistorted(settings: Method, job: Job, view: PinholeView) -> tuple[Labels, Judgement]:
    """The methods know only pinholes, through which a plane is flat. Labels come back on the job's pixels."""
    color, depth, mask = view.color(job.color), view.depth(job.depth), view.mask(job.mask)
    straight = replace(job, color=color, depth=depth, mask=mask, intrinsics=view.camera.intrinsics)
    labels, judgement = _run(settings, straight)
    # A segment may be too thin to reach any pixel.
    return without_gaps(view.back(labels, job.color, job.depth) * job.mask, judgement)


def prepare(
    frame: Frame,
    *,
    mask: ArrayLike | None = None,
    depth_range: tuple[float, float] | None = None,
    placement: Placement = ANYWHERE,
    seed: int = 0,
    threads: int | None = None,
) -> Job:
    """Fill in what the frame lacks, and blank what is masked out."""
    height, width = frame.shape
    threads, seed = choose_threads(threads, height * width), check_integer("seed", seed, 0, 2**64 - 1)
    color, depth = frame.color, frame.depth_or_missing()
    inside = np.ones(frame.shape, bool) if mask is None else checked_mask(mask, frame.shape)
    if depth_range is not None:
        inside = _within_range(inside, depth, depth_range)
    if placement.beyond_box is not None:
        inside = inside & ~(placement.beyond_box > _BOX_MARGIN)
    if not inside.all():
        color = np.asarray(cv2.copyTo(color, inside.view(np.uint8)), np.uint8)
        depth = np.where(inside, depth, np.float32(np.nan))
    intrinsics = frame.camera_or_typical().intrinsics
    return Job(color, depth, intrinsics, inside, seed, threads, placement.support, placement.up)


def _within_range(inside: Mask, depth: Floats, depth_range: tuple[float, float]) -> Mask:
    try:
        near, far = map(float, depth_range)
    except (TypeError, ValueError):
        raise TypeError(f"depth_range must be (near, far) in metres, not {depth_range!r}") from None
    if not 0 <= near < far:
        raise ValueError(f"depth_range must be (near, far) in metres with 0 <= near < far, not {depth_range}")
    left_out = inside & ((depth < as_floats(near)) | (depth > as_floats(far)))
    kept = inside & ~left_out
    if left_out.any() and not (kept & (depth > 0)).any():  # only the holes in the depth would be left
        raise NothingInRange(
            f"depth_range ({near:g}, {far:g}) leaves out all the depth, which runs from "
            f"{depth[left_out].min():.3g} to {depth[left_out].max():.3g} m: give the range in metres"
        )
    return kept
