import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import rgbdseg
from rgbdseg import Frame, Tracker, synthetic
from rgbdseg.io.folders import list_frames
from rgbdseg.synthetic.retakes import conveyor, retake


def commonest_ids(result, scene):
    return {n: np.bincount(result.objects[scene.truth == n]).argmax() for n in np.unique(scene.truth)[1:]}


@pytest.mark.parametrize("speed", [0.6, 3])
def test_ids_persist_while_the_camera_moves(speed):
    shares = []
    for seed in (100, 101, 102):
        tracker, table = Tracker(), np.zeros((20, 500))
        for scene in synthetic.table_sequence(seed, 8, speed=speed):
            np.add.at(table, (scene.truth, tracker.update(scene.frame).objects), 1)
        shares.append(table[1:, 1:].max(axis=1).sum() / table[1:, 1:].sum())
    assert np.mean(shares) > 0.95


def test_a_moving_camera_only_has_its_segments_renamed():
    tracker = Tracker()
    for scene in synthetic.table_sequence(1, 3, size=(320, 240), speed=4):
        plain, tracked = rgbdseg.segment(scene.frame), tracker.update(scene.frame)
        assert rgbdseg.metrics.consensus(tracked.labels, plain.labels) == 1
        np.testing.assert_array_equal(tracked.objects > 0, plain.objects > 0)
        np.testing.assert_array_equal(tracked.confidence[tracked.labels], plain.confidence[plain.labels])


@pytest.mark.parametrize(("patience", "returns"), [(30, True), (2, False)])
def test_an_id_survives_a_short_occlusion(patience, returns):
    tracker, ids = Tracker(patience=patience), []
    for index, scene in enumerate(synthetic.table_sequence(2, 9, arrangement="apart", speed=1.5)):
        color, depth = scene.frame.color.copy(), scene.frame.depth.copy()
        if 2 <= index < 7:
            rows, columns = np.nonzero(scene.truth == 1)
            cover = np.s_[
                max(rows.min() - 12, 0) : rows.max() + 12, max(columns.min() - 12, 0) : columns.max() + 12
            ]
            color[cover], depth[cover] = (220, 170, 140), 0.5
        ids.append(commonest_ids(tracker.update(Frame(color, depth, scene.frame.camera)), scene)[1])
    assert ids[0] > 0
    assert ids[4] != ids[0]
    assert (ids[8] == ids[0]) == returns


def test_a_jolt_keeps_the_ids():
    scene, tracker = synthetic.table(3, arrangement="apart"), Tracker()
    color, depth = scene.frame.color, scene.frame.depth
    first = tracker.update(Frame(color[:, :580], depth[:, :580])).objects[:, 60:]
    second = tracker.update(Frame(color[:, 60:], depth[:, 60:])).objects[:, :520]
    assert (first == second)[(first > 0) & (second > 0)].mean() > 0.95


def test_empty_frames_and_a_new_size_are_taken_in_stride():
    tracker, frame = Tracker(), synthetic.table(0, size=(320, 240)).frame
    blank = Frame(np.zeros((240, 320, 3), np.uint8))
    results = [tracker.update(f) for f in (blank, frame, blank, frame, synthetic.table(0).frame)]
    np.testing.assert_array_equal(results[1].objects, results[3].objects)
    assert not set(np.flatnonzero(results[4].is_object)) & set(np.flatnonzero(results[3].is_object))


def test_ids_persist_in_a_real_sequence(data):
    tracker = Tracker()
    found = np.array(
        [tracker.update(files.read()).objects for files in list_frames(data / "formats/realsense_sequence")]
    )
    both = (found[1:] > 0) & (found[:-1] > 0)
    # No support is in view, so segments split and merge, which limits what any choice of ids can keep.
    most = 0
    for before, after, where in zip(found, found[1:], both, strict=False):
        shared = np.zeros((found.max() + 1,) * 2)
        np.add.at(shared, (before[where], after[where]), 1)
        most += shared[linear_sum_assignment(shared, maximize=True)].sum()
    assert (found[1:] == found[:-1])[both].sum() > 0.85 * most


@pytest.mark.parametrize(("speed", "alike", "posed"), [(1, False, False), (5, True, False), (20, True, True)])
def test_boxes_keep_their_ids_and_outlines_on_a_conveyor(speed, alike, posed):
    tracker, rng, table = Tracker(), np.random.default_rng(0), np.zeros((20, 500))
    for frame, truth in conveyor(12, speed, alike=alike):
        result = tracker.update(retake(frame, rng, 0.5), pose=np.eye(4) if posed else None)
        np.add.at(table, (truth, result.objects), 1)
    found = table[1:, 1:]
    assert found.max(axis=1).sum() > 0.95 * found.sum()
    assert found.max(axis=0).sum() > 0.95 * found.sum()
    assert found.sum() > 0.85 * (table.sum() - table[0, 0])
