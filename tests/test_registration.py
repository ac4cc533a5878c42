import cv2
import numpy as np
import pytest

from rgbdseg import Camera
from rgbdseg.registration import Lens, Registration

DEPTH = Lens(Camera(290, 290, 160, 120, 320, 240), (-0.1, 0.05, 0.002, -0.001, 0))
TURN, SHIFT = cv2.Rodrigues(np.array([0.02, -0.03, 0.03]))[0], np.array([0.05, 0.002, -0.004])


def plane_depth(lens, normal, offset):
    return offset / (lens.rays() @ normal)


@pytest.mark.parametrize("zoom", [0.5, 1, 1.1, 3.3])
def test_a_slanted_plane_arrives_whole_and_in_place(zoom):
    width, height = round(320 * zoom), round(240 * zoom)
    color = Lens(
        Camera(360 * zoom, 360 * zoom, width / 2, height / 2, width, height), (0.15, -0.2, 0.001, 0.002, 0.05)
    )
    normal = np.array([0.6, 0.5, 1])
    registration = Registration(DEPTH, color, TURN, SHIFT)
    found = registration(plane_depth(DEPTH, normal, 1.5), threads=1)
    expected = plane_depth(color, TURN @ normal, 1.5 + TURN @ normal @ SHIFT)
    inner = np.s_[height // 12 : -height // 12, width // 12 : -width // 12]
    np.testing.assert_allclose(found[inner], expected[inner], rtol=0.005, equal_nan=False)
    np.testing.assert_array_equal(found, registration(plane_depth(DEPTH, normal, 1.5), threads=3))


def test_a_near_card_hides_the_wall_on_one_side_and_leaves_a_gap_on_the_other():
    lens = Lens(Camera(200, 200, 50, 20, 100, 40))
    depth = np.full((40, 100), 2.0)
    depth[:, 30:50] = 0.5
    row = Registration(lens, lens, np.eye(3), (0.05, 0, 0))(depth)[20]
    np.testing.assert_array_equal(row, np.repeat([np.nan, 2, np.nan, 0.5, 2], [5, 30, 15, 20, 30]))


def test_distortion_does_not_fold_the_outside_into_the_image():
    wide, narrow = Lens(Camera(60, 60, 160, 120, 320, 240)), Lens(Camera(300, 300, 80, 60, 160, 120), (-0.3,))
    depth = np.where(np.hypot(*np.moveaxis(wide.rays()[..., :2], -1, 0)) > 1.2, 1.0, 3.0)
    assert (Registration(wide, narrow, np.eye(3), (0, 0, 0))(depth) == 3).all()


def test_bad_depth_is_missing_and_a_wrong_size_is_refused():
    registration = Registration(DEPTH, DEPTH, TURN, SHIFT)
    assert np.isnan(registration(np.resize([0, -1, np.nan, np.inf, -np.inf], (240, 320)))).all()
    with pytest.raises(ValueError, match="calibrated shape"):
        registration(np.ones((480, 640)))
