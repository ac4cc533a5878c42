"""Running the merge engine: macropixels, merged in rounds by small learned networks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Floats
from rgbdseg._base.pixels import sample_step
from rgbdseg.geometry.planes import Plane
from rgbdseg.methods.base import Job, Judgement, Partition
from rgbdseg.methods.merge.model import Model

_SUPPORT_PIXELS = 160 * 120  # enough for a plane, at a quarter of the cost


def merge_regions(
    model: Model, job: Job, granularity: float, working_pixels: int, answers: Floats | None = None
) -> Partition:
    labels, objectness, confidence, plane = _core.merge_segment(
        job.color, job.depth, job.intrinsics, job.mask.view(np.uint8),
        model.compiled, granularity, working_pixels, job.support, job.up, answers, job.threads,
    )  # fmt: skip
    support = None if plane is None else (plane[0], plane[1], plane[2], plane[3])
    return Partition(labels, Judgement(objectness, confidence, support))


def find_support(model: Model, job: Job) -> Plane | None:
    """The support alone, from a sample of the pixels."""
    step = sample_step(job.mask.size, _SUPPORT_PIXELS)
    color, depth, mask = job.color[::step, ::step], job.depth[::step, ::step], job.mask[::step, ::step]
    if np.isnan(depth).all():
        return None
    if job.support is not None:
        return job.support
    fx, fy, cx, cy = (value / step for value in job.intrinsics)
    judgement = merge_regions(
        model,
        replace(job, color=color, depth=depth, mask=mask, intrinsics=(fx, fy, cx, cy), threads=1),
        1,
        2 * _SUPPORT_PIXELS,
    ).judgement
    return judgement.support if judgement else None
