"""Guards against losing accuracy on real frames."""

import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame


def shortfalls(folder, method, floors):
    """The mean scores that are under their floors or NaN, and the frames that have no score above 0."""
    evaluation = rgbdseg.evaluate(folder, method, strict=True)
    short = {key: evaluation.mean[key] for key, floor in floors.items() if not evaluation.mean[key] >= floor}
    for name, scores in evaluation.scores.items():
        # Grouping F alone would not notice that no segment was called an object.
        if not all(scores[key] > 0 for key in ("overlap_recall", *floors)):
            short[name] = scores
    return short


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("ycbv", {"grouping_f": 0.84}),
        ("shelf", {"grouping_f": 0.6}),
        ("scenes/cabinet", {"overlap_f": 0.88, "grouping_f": 0.96}),
        ("scenes/mug", {"overlap_recall": 0.9, "grouping_f": 0.83}),  # only the mug is labelled
    ],
)
def test_accuracy_holds_on_sets_that_no_model_was_trained_on(data, name, floors):
    assert shortfalls(data / name, "objects", floors) == {}


@pytest.mark.parametrize(
    ("name", "method", "floors"),
    [
        ("osd", "objects", {"overlap_f": 0.985, "boundary_f": 0.97}),
        ("komatsuna", "leaves", {"overlap_f": 0.92}),
    ],
)
def test_the_models_still_fit_the_sets_that_they_were_trained_on(data, name, method, floors):
    assert shortfalls(data / name, method, floors) == {}


def test_the_guard_fails_when_nothing_is_found_or_a_score_is_nan(tmp_path):
    scene = synthetic.table(0, size=(160, 120))
    write_frame(tmp_path / "labelled", "0", scene.frame, scene.truth)
    write_frame(tmp_path / "empty", "0", scene.frame, 0 * scene.truth)
    assert not shortfalls(tmp_path / "labelled", lambda _: (scene.truth, scene.truth), {"grouping_f": 0.9})
    assert shortfalls(tmp_path / "labelled", lambda _: (scene.truth, 0 * scene.truth), {"grouping_f": 0.9})
    assert "consensus" in shortfalls(tmp_path / "empty", "objects", {"consensus": -1})


def test_depth_times_five_gives_the_same_labels(data):
    for files in list_frames(data / "osd")[::5]:
        frame = files.read()
        scaled = rgbdseg.segment(frame.color, frame.depth * 5, frame.camera)
        expected = rgbdseg.segment(frame)
        assert expected.objects.any()
        np.testing.assert_array_equal(scaled.labels, expected.labels)


def test_rooms_are_mostly_background_but_not_empty(data):
    shares = [(rgbdseg.segment(files.read()).objects > 0).mean() for files in list_frames(data / "rooms")]
    assert 0 < max(shares) < 0.3
