"""Which segments are objects and which are background, decided here for every method."""

import numpy as np

from rgbdseg.arrays import Mask
from rgbdseg.camera import Camera
from rgbdseg.methods.base import Job, Partition

_STRIDE = 8
_PLANE_TOLERANCE = 0.012  # of the median depth


def find_objects(job: Job, partition: Partition) -> Mask:
    """For each id from 0, whether that segment lies mostly above the dominant plane."""
    rows, columns = np.nonzero(job.depth[::_STRIDE, ::_STRIDE] > 0)
    rows, columns = rows * _STRIDE, columns * _STRIDE
    votes = np.zeros(partition.labels.max() + 1)
    if rows.size >= 3:
        points = Camera(*job.intrinsics).unproject(columns, rows, job.depth[rows, columns])
        points /= np.median(points[:, 2])
        triples = points[np.random.default_rng(0).integers(len(points), size=(100, 3))]
        planes = np.linalg.pinv(triples).sum(axis=2)
        heights = (1 - planes @ points.T) / np.linalg.norm(planes, axis=1, keepdims=True)
        height = heights[(np.abs(heights) < _PLANE_TOLERANCE).sum(axis=1).argmax()]
        np.add.at(votes, partition.labels[rows, columns], np.sign(height - _PLANE_TOLERANCE))
    return votes > 0
