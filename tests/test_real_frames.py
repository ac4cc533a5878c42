"""Guards against losing accuracy. The shipped models were trained on osd and komatsuna alone."""

import numpy as np
import pytest

import rgbdseg
from rgbdseg.io.folders import list_frames


@pytest.mark.parametrize(
    ("name", "method", "floors"),
    [
        ("osd", "objects", {"overlap_f": 0.985, "boundary_f": 0.97}),
        ("ycbv", "objects", {"grouping_f": 0.84}),
        ("shelf", "objects", {"grouping_f": 0.6}),
        ("komatsuna", "leaves", {"overlap_f": 0.92}),
    ],
)
def test_accuracy_holds(data, name, method, floors):
    scores = rgbdseg.evaluate(data / name, method, strict=True).mean
    assert {key: scores[key] for key in floors if scores[key] < floors[key]} == {}


def test_depth_times_five_gives_the_same_labels(data):
    for files in list_frames(data / "osd")[::5]:
        frame = files.read()
        scaled = rgbdseg.segment(frame.color, frame.depth * 5, frame.camera)
        np.testing.assert_array_equal(scaled.labels, rgbdseg.segment(frame).labels)


def test_rooms_are_mostly_background(data):
    for files in list_frames(data / "rooms"):
        assert (rgbdseg.segment(files.read()).objects > 0).mean() < 0.3
