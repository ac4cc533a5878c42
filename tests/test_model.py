import pickle

import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.methods.merge.model import Model


@pytest.fixture
def saved(tmp_path):
    Model.shipped("leaves").save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_a_saved_or_sent_model_gives_the_same_labels(saved):
    frame = synthetic.plant(0, size=(320, 240)).frame
    expected = rgbdseg.segment(frame, method="leaves").labels
    for model in (saved, pickle.loads(pickle.dumps(Model.load(saved)))):
        np.testing.assert_array_equal(
            rgbdseg.segment(frame, method=rgbdseg.Objects(model=model)).labels, expected
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer release"),
        ({"cell": 99}, "macropixel size"),
        ({"grow_1": np.zeros((3, 4))}, "do not fit"),
        ({"seed_0": np.full((24, 39), np.nan)}, "not finite"),
        ({"seed_0": np.array([{}])}, "allow_pickle"),
    ],
)
def test_a_bad_model_is_refused(saved, change, cause):
    with np.load(saved) as arrays:
        changed = {**arrays, **change}
    np.savez(saved, **changed)
    with pytest.raises(ValueError, match=cause):
        rgbdseg.Objects(model=saved)


def test_a_truncated_model_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:5000])
    with pytest.raises(ValueError, match="not a usable model"):
        rgbdseg.Objects(model=saved)
