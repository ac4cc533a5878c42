from types import SimpleNamespace

import pytest

from rgbdseg.sensors.pairing import Pairing
from rgbdseg.sensors.realsense_clock import Timeline

CAMERA, HOST = SimpleNamespace(name="hardware_clock"), SimpleNamespace(name="global_time")


@pytest.mark.parametrize(
    ("video", "depth", "expected"),
    [
        ([0], [102, 269], [(0, 102)]),
        ([0, 167, 333], [102, 269], [(167, 102), (333, 269)]),
        ([0, 333], [102, 269], [(0, 102), (333, 269)]),
        ([0, 333], [167, 333], [(333, 333)]),
    ],
)
def test_the_nearest_image_is_the_partner_unless_it_is_a_frame_away(video, depth, expected):
    pairing = Pairing(6)
    arrivals = sorted([(ms, False) for ms in video] + [(ms, True) for ms in depth])
    pairs = [pairing.add(ms, ms / 1000, is_depth=is_depth) for ms, is_depth in arrivals]
    assert [pair[:2] for pair in [*pairs, pairing.take(ended=True)] if pair] == expected


def test_time_runs_on_when_the_streams_change_clocks_one_after_the_other():
    timeline = Timeline("it")
    images = [
        (5.0, CAMERA, 100.02, True),
        (1e9, HOST, 100.03, False),
        (1e9 + 1, HOST, 101.02, True),
        (1e9 + 1, HOST, 101.09, False),  # late, but on the depth's clock again
    ]
    seconds = [timeline.seconds(*image, is_depth=is_depth) for *image, is_depth in images]
    assert seconds == pytest.approx([0, 0.01, 1, 1], abs=1e-5)


def test_two_clocks_that_nothing_relates_are_named():
    timeline = Timeline("walk.bag")
    timeline.seconds(5, CAMERA, None, is_depth=True)
    with pytest.raises(ValueError, match=r"two clocks.*hardware_clock and global_time"):
        timeline.seconds(1e9, HOST, None, is_depth=False)
