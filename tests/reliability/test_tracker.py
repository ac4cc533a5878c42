from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Frame, PotGrid, Tracker, segment
from rgbdseg.methods import METHODS


def videos(items):
    """A few unrelated frames, mostly of one size."""
    return awkward.shapes.flatmap(
        lambda shape: st.lists(
            items(shapes=st.sampled_from([shape, shape, shape, (9, 7)])), min_size=2, max_size=3
        )
    )


def assert_only_renamed(tracked, plain):
    pairs = np.unique(tracked.labels.astype(np.int64) << 32 | plain.labels)
    assert pairs.size == np.unique(tracked.labels).size == np.unique(plain.labels).size
    np.testing.assert_array_equal(tracked.labels > 0, plain.labels > 0)
    np.testing.assert_array_equal(tracked.objects > 0, plain.objects > 0)
    np.testing.assert_array_equal(tracked.confidence[tracked.labels], plain.confidence[plain.labels])


def assert_sound(tracked, plain):
    np.testing.assert_array_equal(tracked.labels > 0, plain.labels > 0)
    np.testing.assert_array_equal(np.flatnonzero(tracked.is_object), np.setdiff1d(tracked.objects, 0))
    assert tracked.is_object.size == tracked.confidence.size > tracked.labels.max()


@pytest.mark.parametrize("method", METHODS)
@given(data=st.data())
def test_a_tracker_starts_from_what_its_method_finds(method, data):
    first = data.draw(awkward.frames())
    options = {"method": method, "mask": data.draw(awkward.masks(first.shape))}
    tracker = Tracker(**options)
    assert_only_renamed(tracker.update(first), segment(first, **options))
    second = data.draw(awkward.frames(st.just(first.shape)))
    assert_sound(tracker.update(second), segment(second, **options))


@given(videos(awkward.segmentations), st.integers(0, 2))
def test_an_id_never_passes_between_objects_and_background(results, patience):
    tracker, objects, background = Tracker(patience=patience), set(), set()
    for result in results:
        tracked = tracker.follow(result)
        assert_sound(tracked, result)
        objects.update(np.unique(tracked.labels[tracked.objects > 0]))
        background.update(np.unique(tracked.labels[tracked.objects == 0]))
    assert not objects & background


@given(videos(awkward.segmentations), st.sampled_from([None, 0, 86_400]), st.booleans())
def test_any_days_give_every_leaf_a_plant(results, pause, with_grid):
    tracker = Tracker("leaves", grid=PotGrid(2, 2, (0, 0, 8, 8)) if with_grid else None)
    for day, result in enumerate([results[0], *results]):
        frame = Frame(result.frame.color, result.frame.depth, depth_scale=1, timestamp=pause and day * pause)
        result = replace(result, frame=frame, of_leaves=True)
        tracked = tracker.follow(result)
        assert_sound(tracked, result)
        np.testing.assert_array_equal(tracked.plant_of > 0, tracked.is_object)
        if pause:
            np.testing.assert_array_equal(tracked.objects > 0, result.objects > 0)


@given(videos(awkward.segmentations), st.lists(st.sampled_from([0, 0.01, 0.3, -50]), min_size=4, max_size=4))
def test_any_frames_with_poses_give_finite_boxes(results, places):
    tracker, fusable = Tracker(), False
    for result, place in zip([results[0], *results], places, strict=False):
        pose = np.eye(4)
        pose[0, 3] = pose[2, 3] = place
        frame = result.frame.with_pose(pose)
        assert_sound(tracker.follow(replace(result, frame=frame)), result)
        fusable = frame.depth is not None and frame.camera is not None
    for record in tracker.measure() if fusable else ():
        assert np.isfinite(list(record.values())).all()
        assert np.isfinite(tracker.points(record["id"])).all()


@given(awkward.segmentations(), st.integers(0, 2**32))
def test_a_still_view_with_changing_patches_and_segments_stays_sound(result, seed):
    tracker, rng, frame = Tracker(), np.random.default_rng(seed), result.frame
    for _ in range(8):
        patch = tuple(slice(*np.sort(rng.integers(0, side + 1, 2))) for side in frame.shape)
        color, labels = frame.color.copy(), np.roll(result.labels, rng.integers(3), axis=1)
        color[patch], labels[patch] = rng.integers(256), rng.integers(result.is_object.size)
        is_object = rng.random(result.is_object.size) < 0.7
        is_object[0] = False
        changed = replace(result, frame=Frame(color), labels=labels, is_object=is_object)
        assert_sound(tracker.follow(changed), changed)
