"""Agreement with the scorer that is kept beside the real frames, and shares no code with the package."""

import runpy

import numpy as np
import pytest

from rgbdseg.io.folders import labelled_frames
from rgbdseg.metrics import score_frame


@pytest.fixture(scope="module")
def assert_agrees(data):
    path = data.parent / "tools" / "score.py"
    if not path.exists():
        pytest.skip("the independent scorer is not here")
    reference = runpy.run_path(str(path))["score_frame"]

    def check(labels, objects, truth, void):
        expected = reference(labels, objects, np.where(void, 255, truth))
        scores = score_frame(labels, objects, truth, void)
        assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12, nan_ok=True)

    return check


def test_random_blocks(assert_agrees):
    rng = np.random.default_rng(0)
    for _ in range(100):
        labels, truth = (
            rng.integers(0, rng.integers(1, 12), (24 // side, 36 // side)).repeat(side, 0).repeat(side, 1)
            for side in rng.choice([1, 3, 4, 12], 2)
        )
        assert_agrees(
            labels, labels * (labels % 3 > 0), truth, rng.random(truth.shape) < rng.choice([0, 0.1])
        )


@pytest.mark.parametrize("name", ["osd", "ycbv", "shelf", "komatsuna"])
def test_real_labels_shifted_and_cut(assert_agrees, data, name):
    for files in labelled_frames(data / name)[::-20]:
        truth, void = files.read_truth()
        shifted = np.roll(truth, (2, -3), (0, 1))
        labels = 1 + 2 * shifted + (np.arange(truth.shape[1]) > truth.shape[1] // 2)
        assert_agrees(labels, labels * (shifted > 0), truth, void)
