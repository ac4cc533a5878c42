from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rgbdseg import Frame, Segmentation, Tracker, Workspace, segment, synthetic
from rgbdseg.io.folders import list_frames
from rgbdseg.synthetic.retakes import retake, sweep, without

SIZE = (320, 240)


@pytest.fixture(scope="module")
def scene():
    return synthetic.table(3, size=SIZE, objects=6, arrangement="apart")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def id_at(result, pixels):
    return np.bincount(result.objects[pixels]).argmax()


def largest(scene):
    return scene.truth == np.bincount(scene.truth.ravel())[1:].argmax() + 1


def assert_steady(results):
    assert len({result.is_object.sum() for result in results}) == 1
    assert np.mean([(a.objects == b.objects)[a.objects > 0].mean() for a, b in pairwise(results)]) > 0.97


def survivors(frame, rng, *, masked, method="objects", steps=10):
    """For each object of the first frame, whether it has its id after a bar has passed."""
    tracker = Tracker(method)
    first = tracker.update(retake(frame, rng))
    ids = np.flatnonzero(first.is_object)
    for crossed, bar in sweep(frame, steps):
        result = tracker.update(retake(crossed, rng), mask=~bar if masked else None)
        assert not masked or not result.labels[bar].any()
        assert frame.depth is None or np.isin(result.objects[bar], ids).sum() <= 0.1 * bar.sum() + 50
    last = tracker.update(retake(frame, rng))
    return [id_at(last, first.objects == id) == id for id in ids]


@pytest.mark.parametrize("sensor", ["kinect", "stereo", "tof", "sparse"])
def test_a_still_scene_is_steady_under_a_sensors_noise(sensor):
    tracker = Tracker()
    scenes = synthetic.table_sequence(5, 6, size=SIZE, sensor=sensor, arrangement="pile", speed=0)
    assert_steady([tracker.update(scene.frame) for scene in scenes])


def test_a_change_of_exposure_changes_nothing(scene, rng):
    tracker, frame = Tracker(), scene.frame
    frames = [
        Frame((frame.color * gain).astype(np.uint8), frame.depth, frame.camera) for gain in (1, 0.9, 0.7)
    ]
    assert_steady([tracker.update(retake(frame, rng, 0.5)) for frame in frames])


@pytest.mark.parametrize("masked", [False, True])
def test_ids_survive_a_bar(rng, masked):
    assert all(survivors(synthetic.table(4, size=SIZE).frame, rng, masked=masked))


def test_leaves_survive_a_bar(rng):
    assert np.mean(survivors(synthetic.plant(0, size=SIZE).frame, rng, masked=False, method="leaves")) >= 0.9


def test_real_scenes_are_steady_and_survive_a_bar(data, rng):
    survived = []
    for name, masked in [("scenes/icbin", False), ("scenes/linemod", True), ("scenes/desk", False)]:
        frame, tracker = list_frames(data / name)[0].read(), Tracker()
        assert_steady([tracker.update(retake(frame, rng)) for _ in range(6)])
        survived += survivors(frame, rng, masked=masked)
    assert np.mean(survived) >= 0.95


@pytest.mark.parametrize("with_depth", [True, False])
def test_what_is_removed_or_added_shows_within_three_frames(scene, rng, with_depth):
    thing = largest(scene)
    full, emptied = segment(scene.frame), segment(without(scene.frame, thing, scene.support))

    def again(result):
        frame = retake(result.frame, rng, 0.5)
        return replace(result, frame=frame if with_depth else Frame(frame.color))

    for before, after in [(full, emptied), (emptied, full)]:
        tracker = Tracker()
        results = [tracker.follow(again(result)) for result in [before] * 4 + [after] * 3]
        first, last = results[0], results[-1]
        assert ((last.objects > 0) == (after.objects > 0))[thing].mean() > 0.9
        assert id_at(last, thing) not in first.objects[first.objects > 0]
        assert (last.objects == first.objects)[(first.objects > 0) & ~thing].mean() > 0.9


def test_a_thing_taken_from_under_the_arm_is_gone_and_its_successor_has_a_new_id(scene):
    thing, frame, tracker = largest(scene), scene.frame, Tracker()
    old = id_at(tracker.update(frame), thing)
    emptied = without(frame, thing, scene.support)
    rows, columns = np.nonzero(thing)
    mask = np.ones(frame.shape, bool)
    mask[rows.min() - 5 : rows.max() + 5, columns.min() - 5 : columns.max() + 5] = False
    tracker.update(emptied, mask=mask)
    assert old not in tracker.update(emptied).objects
    other = frame.color.copy()
    other[thing] ^= 128
    assert id_at(tracker.update(Frame(other, frame.depth, frame.camera)), thing) not in (0, old)


def halves(is_object):
    """A red and a green patch on grey, which a method may or may not call objects."""
    labels = np.ones((60, 80), np.int32)
    labels[15:45, 10:35], labels[15:45, 45:70] = 2, 3
    color = np.uint8([[0, 0, 0], [90, 90, 90], [220, 40, 40], [40, 220, 40]])[labels]
    frame = Frame(color, np.where(labels > 1, 0.9, 1.0))
    return Segmentation(frame, labels, np.array([False, False, *is_object]), np.ones(4, np.float32), None)


@pytest.mark.parametrize(("patience", "returns"), [(None, True), (30, False)])
def test_a_masked_object_is_waited_for_long_unless_patience_is_given(patience, returns):
    tracker, both = Tracker(patience=patience), halves([True, True])
    masked = replace(
        halves([True, False]), labels=np.where(np.arange(80) < 40, both.labels, 0).astype(np.int32)
    )
    results = [tracker.follow(result) for result in [both, both, *[masked] * 40, both]]
    assert results[-1].objects[30, 60] > 0
    assert (results[-1].objects[30, 60] == results[0].objects[30, 60]) == returns


@pytest.mark.parametrize("found_first", [False, True])
def test_a_method_that_long_disagrees_overrules_the_first_frame(found_first):
    tracker = Tracker()
    tracker.follow(halves([True, found_first]))
    found = [tracker.follow(halves([True, not found_first])).objects[30, 60] > 0 for _ in range(155)]
    assert found[:140] == [found_first] * 140
    assert found[-3:] == [not found_first] * 3


def test_a_frames_mask_adds_to_the_trackers(scene):
    rows, columns = np.indices(scene.frame.shape)
    tracker = Tracker(mask=rows > 20)
    np.testing.assert_array_equal(
        tracker.update(scene.frame, columns > 30).labels > 0, (rows > 20) & (columns > 30)
    )
    np.testing.assert_array_equal(tracker.update(scene.frame).labels > 0, rows > 20)
    with pytest.raises(ValueError, match="the frame's shape"):
        tracker.update(scene.frame, mask=np.ones((3, 3)))


def test_a_workspace_gives_the_support(scene):
    tracker = Tracker(workspace=Workspace(support=scene.support))
    for _ in range(2):
        assert tracker.update(scene.frame).support == pytest.approx(scene.support, abs=1e-5)


@pytest.mark.parametrize("masked", [False, True])
def test_an_object_that_the_arm_cut_in_the_first_frame_becomes_whole(masked):
    tiles = np.uint8([70, 130])[(np.indices((120, 160, 1)) // 12).sum(axis=0) % 2]

    def behind_arm(left):
        arm = np.zeros((120, 160), bool)
        arm[:, left : left + 30] = True
        labels = np.ones(arm.shape, np.int32)
        labels[30:90, 40:left], labels[30:90, left + 30 : 120] = 2, 3 if 40 < left < 90 else 2
        labels[:, :40] = labels[:, 120:] = 1
        color = np.where(labels[..., None] > 1, np.uint8([220, 40, 40]), tiles)
        color[arm] = 200
        frame = Frame(color, np.where(arm, 0.5, np.where(labels > 1, 0.9, 1.0)))
        labels[arm] = 0 if masked else 4
        is_object = np.isin(np.arange(5), labels) & np.isin(np.arange(5), (2, 3))
        return Segmentation(frame, labels, is_object, np.ones(5, np.float32), None)

    tracker = Tracker()
    first, *_, last = (tracker.follow(behind_arm(left)) for left in (35, 50, 65, 80, 95, 110, 125, 125, 125))
    expected = np.zeros((120, 160), int)
    expected[30:90, 40:120] = first.objects[60, 100]
    np.testing.assert_array_equal(last.objects, expected)


def test_ids_survive_an_arm_that_is_too_near_to_have_depth(scene):
    tracker = Tracker()
    first = tracker.update(scene.frame)
    for frame, bar in sweep(scene.frame, 10, shadow=0):
        color = np.where(bar[..., None], np.uint8([250, 120, 0]), frame.color)
        tracker.update(Frame(color, np.where(bar, np.nan, frame.depth), frame.camera))
    assert (tracker.update(scene.frame).objects == first.objects)[first.objects > 0].mean() > 0.97
