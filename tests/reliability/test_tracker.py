import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Tracker, segment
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


@pytest.mark.parametrize("method", METHODS)
@given(data=st.data())
def test_a_tracker_only_renames_what_its_method_finds(method, data):
    first = data.draw(awkward.frames())
    options = {"method": method, "mask": data.draw(awkward.masks(first.shape))}
    tracker = Tracker(**options)
    for frame in (first, data.draw(awkward.frames(st.just(first.shape)))):
        assert_only_renamed(tracker.update(frame), segment(frame, **options))


@given(videos(awkward.segmentations), st.integers(0, 2))
def test_an_id_never_passes_between_objects_and_background(results, patience):
    tracker, objects, background = Tracker(patience=patience), set(), set()
    for result in results:
        tracked = tracker.follow(result)
        assert_only_renamed(tracked, result)
        objects.update(np.unique(tracked.labels[tracked.objects > 0]))
        background.update(np.unique(tracked.labels[tracked.objects == 0]))
    assert not objects & background
