import numpy as np
import pytest

from rgbdseg.metrics import boundary, grouping_f, mean_scores, overlap, score_frame, share_found


def is_perfect(scores):
    return all(value == (0 if name == "hamming" else 1) for name, value in scores.items())


@pytest.mark.parametrize(
    ("objects", "truth", "expected"),
    [
        ([5, 5, 9, 0], [1, 1, 2, 0], (1, 1, 1)),
        ([1, 1, 1, 2], [1, 1, 1, 1], (3 / 4, 3 / 4, 3 / 4)),
        ([1, 1, 1, 1], [1, 1, 2, 0], (2 / 4, 2 / 3, 4 / 7)),
        # Taking the largest overlap first would match 3 pixels, not 4.
        ([1, 1, 1, 2, 2, 1, 1], [1, 1, 1, 1, 1, 2, 2], (4 / 7, 4 / 7, 4 / 7)),
        ([1, 0], [0, 1], (0, 0, 0)),
        ([0, 0], [0, 1], (1, 0, 0)),
        ([0, 1], [0, 0], (0, 1, 0)),
        ([0, 0], [0, 0], (1, 1, 1)),
    ],
)
def test_overlap_worked_by_hand(objects, truth, expected):
    assert overlap(objects, truth) == pytest.approx(expected)


def test_boundary_worked_by_hand():
    truth, objects = np.zeros((2, 8, 10), int)
    truth[1:6, 1:6] = 1
    objects[1:6, 1:9] = 4
    # Within 1 pixel: all but the last two columns (7 of 22), and all but the middle of the right side.
    assert boundary(objects, truth)[:2] == pytest.approx((15 / 22, 15 / 16))
    objects[3, 3] = 0
    assert boundary(objects, truth)[:2] == pytest.approx((15 / 22, 15 / 16))


def test_found_needs_a_dice_score_above_three_quarters():
    assert share_found([1, 1, 1, 0, 0], [1] * 5) == 0
    assert share_found([1, 1, 1, 1, 0, 0], [1] * 5 + [2]) == 0.5


def test_grouping_keeps_segments_more_than_half_on_objects():
    assert grouping_f([1, 1, 1, 2, 2], [1, 1, 0, 2, 0]) == pytest.approx(2 / 3)


def test_void_is_a_value_or_a_mask():
    labels, truth = np.array([[1, 1, 1, 2]]), np.array([[1, 1, 255, 255]])
    for void in (255, truth == 255):
        assert is_perfect(score_frame(labels, labels, truth, void))
    assert score_frame(labels, labels, truth)["overlap_f"] == 0.75


def test_ids_types_and_memory_order_do_not_matter():
    labels, truth = np.random.default_rng(0).integers(0, 4, (2, 6, 7)).repeat(3, 1).repeat(3, 2)
    expected = score_frame(labels, labels, truth)
    assert score_frame(labels * 2**40, labels * 2**40, np.asfortranarray(truth, np.uint8)) == expected
    assert is_perfect(score_frame(-truth, -truth, truth))
    assert boundary(truth > 1, truth > 1).f == 1


def test_a_frame_without_objects():
    empty = np.zeros((3, 3), int)
    scores = score_frame(empty + 1, empty, empty)
    assert np.isnan(mean_scores([scores])["consensus"])
    del scores["consensus"]
    assert is_perfect(scores)


def test_bad_input():
    with pytest.raises(ValueError, match=r"\(H, W\)"):
        boundary([1, 2], [1, 2])
    with pytest.raises(ValueError, match="same shape"):
        score_frame([[1]], [[1, 2]], [[1]])
    with pytest.raises(ValueError, match="no scores"):
        mean_scores([])
