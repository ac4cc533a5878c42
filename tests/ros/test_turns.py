"""Quaternions and their interpolation, against SciPy's."""

from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from rgbdseg.geometry.poses import rotation_of
from rgbdseg.io.ros.transforms import Transforms

TURNS = Rotation.from_quat(np.random.default_rng(0).normal(size=(20, 4))).as_quat()


def test_quaternions_of_any_length_and_number():
    assert rotation_of(1.01 * TURNS) == pytest.approx(Rotation.from_quat(TURNS).as_matrix())
    assert rotation_of(TURNS[:0]).shape == (0, 3, 3)


def message(nanoseconds, quaternion):
    header = Fields(stamp=Fields(sec=1, nanosec=nanoseconds), frame_id="world")
    motion = Fields(
        translation=Fields(x=0, y=0, z=0), rotation=Fields(**dict(zip("xyzw", quaternion, strict=True)))
    )
    return Fields(transforms=[Fields(header=header, child_frame_id="camera", transform=motion)])


def test_a_pose_between_two_samples_turns_evenly_the_shorter_way():
    for pair in [*TURNS.reshape(-1, 2, 4), (TURNS[0], TURNS[0]), (TURNS[0], -TURNS[0])]:
        transforms = Transforms()
        for nanoseconds, quaternion in zip((0, 10**8), pair, strict=True):
            transforms.add(message(nanoseconds, quaternion), is_static=False)
        expected = Slerp([0, 1], Rotation.from_quat(pair))(0.3).as_matrix()
        assert transforms.find("camera", "world", 1.03)[:3, :3] == pytest.approx(expected)
