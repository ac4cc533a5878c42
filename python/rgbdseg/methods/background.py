"""Which segments are objects and which are background, decided here for every method."""

import numpy as np

from rgbdseg.methods.base import Job, Judgement, Partition
from rgbdseg.methods.learned import Objects
from rgbdseg.metrics.overlaps import Overlaps


def judge(job: Job, partition: Partition) -> Judgement:
    """A method's own judgement if it made one; otherwise the default method's, averaged over each segment."""
    if partition.judgement is not None:
        return partition.judgement
    reference = Objects().run(job)
    known = reference.judgement
    assert known is not None
    table = Overlaps.of(partition.labels, reference.labels)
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
