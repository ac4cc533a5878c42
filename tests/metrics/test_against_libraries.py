"""The core's matching and outlines, against SciPy's and OpenCV's, which take a whole table or mask."""

import cv2
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from rgbdseg import _core
from rgbdseg.metrics import score_frame


@pytest.mark.parametrize("levels", [1, 2, 3, 1000])
def test_the_assignment_is_scipys_even_among_ties(levels):
    rng = np.random.default_rng(levels)
    for _ in range(300):
        shape = np.sort(rng.integers(0, 25, 2))
        table = rng.integers(1, levels + 1, shape) / levels * (rng.random(shape) < rng.random() ** 2)
        rows, columns = table.nonzero()
        assigned = _core.assign_columns(rows, columns, table[rows, columns], *shape)
        assert assigned.tolist() == linear_sum_assignment(table, maximize=True)[1].tolist()


def test_outlines_are_opencvs_outer_contours():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = rng.integers(1, 20, 2)
        labels = np.where(rng.random(shape) < rng.random(), 7, rng.integers(-1, 3, shape))
        expected = np.zeros(shape, np.uint8)
        for label in (-1, 1, 2, 7):
            mask = (labels == label).astype(np.uint8)
            contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            cv2.drawContours(expected, contours, -1, 1)
        assert np.array_equal(_core.mark_outlines(labels), expected)


def test_a_segment_for_every_two_pixels_needs_no_full_table():
    """That table would take 190 GB, and each segment's box is a large part of the image."""
    labels = 1 + np.random.default_rng(0).permutation(480 * 640).reshape(480, 640) // 2
    scores = score_frame(labels, labels, labels.max() + 1 - labels)
    assert scores == {**dict.fromkeys(scores, 1), "hamming": 0}
