from dataclasses import replace

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Camera
from rgbdseg.registration import Lens, Registration


def vectors(values, size):
    return st.tuples(*[st.sampled_from(values)] * size)


@given(data=st.data(), shape=awkward.shapes, color_shape=awkward.shapes)
def test_any_rig_gives_positive_finite_depth_or_none(data, shape, color_shape):
    camera, color_camera = data.draw(awkward.cameras(shape)), data.draw(awkward.cameras(color_shape))
    color_camera = replace(color_camera, fx=min(color_camera.fx, 8 * camera.fx))
    distortions = st.just((0,)) | vectors([0, 0.1, -0.3, 1e6, -1e6], 5)
    register = Registration(
        Lens(camera, data.draw(distortions)),
        Lens(color_camera, data.draw(distortions)),
        cv2.Rodrigues(np.array(data.draw(vectors([0, 0.02, np.pi / 2, np.pi], 3)), float))[0],
        data.draw(vectors([0, 0.05, -1, 1e30, 3e38], 3)),
    )
    depth = data.draw(awkward.images(awkward.DEPTHS, np.float32, shape))
    registered = register(depth, threads=1)
    assert registered.shape == color_shape
    assert (np.isnan(registered) | (np.isfinite(registered) & (registered > 0))).all()
    np.testing.assert_array_equal(register(depth, threads=3), registered)


@given(data=st.data(), shape=awkward.shapes)
def test_a_camera_registered_to_itself_keeps_its_depth(data, shape):
    depth = data.draw(awkward.images(awkward.DEPTHS, np.float32, shape))
    lens = Lens(Camera.typical(*shape[::-1]))
    registered = Registration(lens, lens, np.eye(3), (0, 0, 0))(depth)
    ordinary = (depth > 1e-20) & (depth < 1e20)
    np.testing.assert_array_equal(registered[ordinary], depth[ordinary])
    assert np.isnan(registered[~(np.isfinite(depth) & (depth > 0))]).all()
