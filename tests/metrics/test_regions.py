"""Hamming distance and symmetric best Dice, on cases worked by hand."""

import math

import pytest

from rgbdseg.metrics import hamming, score_frame, symmetric_best_dice

TRUTH = [[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, 2]]
FOUND = [[0, 0, 0, 5], [0, 0, 5, 5], [6, 6, 7, 7]]


def test_hamming_by_hand():
    # True segments lose 0 + 1 + 2 pixels, and found ones 1 + 0 + 0 + 0, of 12 each way.
    assert hamming(FOUND, TRUTH) == hamming(TRUTH, FOUND) == pytest.approx(4 / 24)


def test_hamming_ignores_names_and_counts_id_zero():
    assert hamming([[3, 3, 0, 0]], [[0, 0, 9, 9]]) == 0
    assert hamming([[1, 2, 3, 3]], [[0, 0, 9, 9]]) == 1 / 8


def test_hamming_leaves_out_void():
    assert hamming(FOUND, TRUTH, void=2) == 2 / 16
    assert math.isnan(hamming([[1]], [[255]], void=255))


def test_best_dice_takes_the_worse_direction():
    # True objects reach 6/7 and 2/3; found ones 6/7, 2/3 and 2/3.
    expected = pytest.approx((6 / 7 + 4 / 3) / 3)
    assert symmetric_best_dice(FOUND, TRUTH) == expected
    assert symmetric_best_dice(TRUTH, FOUND) == expected
    assert symmetric_best_dice(FOUND, TRUTH, void=2) == pytest.approx(6 / 7)


def test_best_dice_is_not_the_dice_of_the_largest_overlap():
    # Object 1 shares 3 pixels with 5 (Dice 6/15) and 2 with 6 (4/7); object 2 has 14/17 with 5.
    truth, found = [[1] * 5 + [2] * 7], [[6] * 2 + [5] * 10]
    assert symmetric_best_dice(found, truth) == pytest.approx((4 / 7 + 14 / 17) / 2)


@pytest.mark.parametrize(
    ("found", "truth", "score"), [([0, 0], [0, 0], 1), ([1, 1], [0, 0], 0), ([0, 1], [1, 0], 0)]
)
def test_background_is_no_object(found, truth, score):
    assert symmetric_best_dice([found], [truth]) == symmetric_best_dice([truth], [found]) == score


def test_score_frame_takes_hamming_from_labels_and_dice_from_objects():
    scores = score_frame([[1, 1, 2, 3]], [[1, 1, 0, 0]], [[7, 7, 0, 0]])
    assert (scores["hamming"], scores["symmetric_best_dice"]) == (1 / 8, 1)
