import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.methods import METHODS

every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def scene():
    return synthetic.table(3)


@every_method
def test_labels_cover_the_frame_and_objects_reuse_their_ids(scene, method):
    result = rgbdseg.segment(scene.frame, method=method)
    assert result.labels.dtype == result.objects.dtype == np.int32
    assert np.array_equal(np.unique(result.labels), np.arange(1, result.labels.max() + 1))
    assert ((result.objects == 0) | (result.objects == result.labels)).all()


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"leaves"}))
def test_objects_leave_out_the_background(scene, method):
    found = rgbdseg.segment(scene.frame, method=method).objects > 0
    assert found[scene.truth > 0].mean() > 0.7
    assert found[scene.truth == 0].mean() < 0.1


@every_method
def test_labels_do_not_depend_on_the_thread_count(scene, method):
    one, *others = (rgbdseg.segment(scene.frame, method=method, threads=n) for n in (1, 2, 5))
    assert all(np.array_equal(one.labels, other.labels) for other in others)
    assert all(np.array_equal(one.objects, other.objects) for other in others)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("method", ["potts", "game"])
def test_a_failure_to_find_the_background_reaches_the_caller(scene, method, threads, monkeypatch):
    def fail(*_):
        raise MemoryError("no room")

    monkeypatch.setattr(rgbdseg.Objects, "run", fail)
    with pytest.raises(MemoryError, match="no room"):
        rgbdseg.segment(scene.frame, method=method, threads=threads)


def test_labels_do_not_depend_on_the_instruction_set(scene, tmp_path, run_with_instruction_set):
    np.savez(tmp_path / "frame.npz", scene.frame.color, scene.frame.depth)
    script = (
        "import sys, zlib, numpy, rgbdseg; frame = rgbdseg.Frame(*numpy.load(sys.argv[1]).values());"
        "print([zlib.crc32(rgbdseg.segment(frame, method=m).labels) for m in rgbdseg.methods.METHODS])"
    )
    outputs = {
        run_with_instruction_set(cap, script, tmp_path / "frame.npz")
        for cap in ("baseline", "avx2", "avx512")
    }
    assert len(outputs) == 1


@every_method
def test_masked_pixels_are_zero_and_affect_nothing(scene, method):
    frame, mask = scene.frame, np.zeros(scene.truth.shape, bool)
    mask[50:400, 100:500] = True
    labels = rgbdseg.segment(frame, method=method, mask=mask).labels
    assert np.array_equal(labels > 0, mask)
    other = np.where(mask[..., None], frame.color, 99), np.where(mask, frame.depth, 7)
    assert np.array_equal(rgbdseg.segment(*other, frame.camera, method=method, mask=mask).labels, labels)


def test_a_video_goes_on_while_nothing_is_in_range(scene):
    assert not rgbdseg.Tracker(depth_range=(300, 1500)).update(scene.frame).labels.any()


def test_depth_range_masks_known_depths_only(scene):
    far = float(np.nanmedian(scene.frame.depth))
    labels = rgbdseg.segment(scene.frame, depth_range=(0, far)).labels
    assert np.array_equal(labels == 0, scene.frame.depth > far)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "magic"}, "'potts'"),
        ({"method": rgbdseg.Potts}, "settings object"),
        ({"mask": np.ones((2, 2))}, "shape"),
        ({"depth_range": (2, 1)}, "near < far"),
        ({"depth_range": (300, 1500)}, "leaves out all the depth"),
        ({"depth_range": 2}, "near, far"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
        ({"depth_scale": 0.001}, "its own"),
    ],
)
def test_bad_arguments_are_named(scene, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        rgbdseg.segment(scene.frame, **options)
