"""Which segments are objects and which are background, decided here for every method."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg.methods.base import Job, Judgement, Partition
from rgbdseg.methods.learned import Objects
from rgbdseg.metrics.overlaps import Overlaps

Errand = Callable[[], Partition]


def judge(job: Job, partition: Partition) -> Judgement:
    """A method's own judgement if it made one; otherwise the default method's, averaged over each segment."""
    return partition.judgement or _averaged(partition.labels, Objects().run(job))


def judged_meanwhile(job: Job, segment: Callable[[Errand], tuple[Labels, Partition]]) -> Partition:
    """As `judge`, for a method of the core that can lend one of its threads to the default method."""
    labels, reference = segment(partial(Objects().run, replace(job, threads=1)))
    return Partition(labels, _averaged(labels, reference))


def _averaged(labels: Labels, reference: Partition) -> Judgement:
    known = reference.judgement
    assert known is not None
    table = Overlaps.of(labels, reference.labels)
    ids, others, areas = table.first_ids, table.second_ids[table.second], table.areas()
    objectness, confidence = np.zeros((2, ids[-1] + 1), np.float32)
    objectness[ids] = np.bincount(table.first, table.pixels * known.objectness[others]) / areas

    best = table.best()
    shared = table.pixels[best]
    match = shared / (areas + table.transposed().areas()[table.second[best]] - shared)
    confidence[ids] = np.where(
        objectness[ids] > 0.5, match * known.confidence[others[best]], 1 - objectness[ids]
    )
    confidence[0] = 0
    return Judgement(objectness, confidence, known.support)
