import tracemalloc

import numpy as np
import pytest

from rgbdseg import Camera, Frame, game, segment
from rgbdseg.geometry.frame import MAX_PIXELS
from rgbdseg.registration import Lens, Registration


def test_a_frame_over_the_limit_is_refused_before_it_is_copied():
    color = np.broadcast_to(np.uint8(0), (MAX_PIXELS // 8000 + 1, 8000, 3))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="megapixels"):
            segment(color, color[..., 0])
        assert tracemalloc.get_traced_memory()[1] < MAX_PIXELS / 10
    finally:
        tracemalloc.stop()


def test_a_focal_length_that_would_round_to_zero_is_named():
    with pytest.raises(ValueError, match=r"focal length.*1e-300"):
        segment(np.zeros((2, 2, 3)), camera=Camera(1, 1e-300, 0, 0))


HUGE = np.array([[1, 1e300, 1]])


def test_doubles_beyond_single_precision_are_missing_depth():
    lens = Lens(Camera.typical(3, 1))
    np.testing.assert_array_equal(Frame(np.zeros((1, 3, 3)), HUGE).depth, [[1, np.nan, 1]])
    np.testing.assert_array_equal(Registration(lens, lens, np.eye(3), (0, 0, 0))(HUGE), [[1, np.nan, 1]])
    assert game.minimax_path(HUGE, (0, 0), (0, 2)).drop == np.inf


def test_a_depth_range_may_end_beyond_single_precision():
    labels = segment(np.zeros((1, 2, 3)), [[1.0, 3.0]], depth_range=(2, 1e300)).labels
    assert labels.tolist() == [[0, 1]]
