import numpy as np
import pytest

from rgbdseg.metrics import consensus


@pytest.mark.parametrize(
    ("labels", "truth", "expected"),
    [
        ([5, 5, 9, 9], [1, 1, 2, 2], 1),
        ([1, 1, 1, 2], [1, 1, 1, 1], ((3 - 1) + 3 + 1) / 8),
        ([1, 1, 1, 1, 1, 1], [1, 1, 1, 2, 2, 3], (3 + 2 + 1 + (3 - 2 - 1)) / 12),
        ([1, 2, 3, 1, 2, 3, 1, 2, 3], [1, 1, 1, 2, 2, 2, 3, 3, 3], 6 * (1 - 2) / 18),
        ([1, 1, 1, 2], [0, 0, 1, 2], 1),
        ([0, 0, -4, -4], [1, 1, 2**40, 2**40], 1),
    ],
)
def test_cases_worked_by_hand(labels, truth, expected):
    assert consensus(labels, truth) == pytest.approx(expected)


def test_void_is_a_value_or_a_mask():
    labels, truth = np.array([1, 1, 1, 1]), np.array([1, 1, 255, 255])
    assert consensus(labels, truth) == 0.5
    assert consensus(labels, truth, void=255) == consensus(labels, truth, void=truth == 255) == 1
    assert np.isnan(consensus(labels, truth, void=truth > 0))


def test_a_label_per_pixel_needs_no_dense_table():
    labels = np.arange(1, 480 * 640 + 1).reshape(480, 640)
    assert consensus(labels, labels[::-1]) == 1


def test_bad_input():
    with pytest.raises(ValueError, match="same shape"):
        consensus([1, 2], [1])
    with pytest.raises(TypeError, match="integer"):
        consensus([1.5], [1])
