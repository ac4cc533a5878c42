"""Guards against losing accuracy on real frames."""

import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.io.images import read_mask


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
        ("ycbv", {"grouping_f": 0.92}),
        ("shelf", {"grouping_f": 0.6}),
        ("scenes/cabinet", {"overlap_f": 0.97, "grouping_f": 0.97}),
        ("scenes/mug", {"overlap_recall": 0.9, "overlap_f": 0.83}),  # the robot is no object
    ],
)
def test_accuracy_holds_on_sets_that_no_model_was_trained_on(data, name, floors):
    assert shortfalls(data / name, "objects", floors) == {}


@pytest.mark.parametrize(
    ("name", "method", "floors"),
    [
        # Its labels follow the depth's edges, while ours also heed colour, as other sets' labels do.
        ("osd", "objects", {"overlap_f": 0.98, "boundary_f": 0.945}),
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


def case(data, name, **options):
    folder = data / "scenes/cases" / name
    frame = rgbdseg.read_frame(folder / "color.png", folder / "depth.png", folder / "camera.json")
    return rgbdseg.segment(frame, **options)


def test_parts_in_a_bin_are_measured_from_its_floor(data):
    result = case(data, "bin_wrong_support")
    np.testing.assert_allclose(result.support, (0, -0.174, -0.985, 0.8), atol=0.01)
    assert all(0.015 < record["height_m"] < 0.095 for record in result.measure())


def test_flush_cartons_of_different_colours_are_apart(data):
    assert case(data, "conveyor_flush").is_object.sum() == 3


def test_a_mask_of_only_the_pile_keeps_all_of_it(data):
    mask = read_mask(data / "scenes/cases/mask_objects_only/mask.png")
    result = case(data, "mask_objects_only", mask=mask)
    assert (result.objects[mask] > 0).mean() > 0.98
    assert result.support is None or result.support[3] == pytest.approx(0.59, abs=0.03)
