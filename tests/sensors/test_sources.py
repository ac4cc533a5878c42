import sys
import threading

import numpy as np
import pytest

from rgbdseg import Frame
from rgbdseg.io.frames import write_frame
from rgbdseg.sensors import Source, latest, open_source
from rgbdseg.sensors.latest import Latest
from rgbdseg.sensors.pairing import Pairing

BLACK = np.zeros((4, 4, 3), np.uint8)


@pytest.fixture
def folder(tmp_path):
    for name in "abcd":
        write_frame(tmp_path, name, Frame(BLACK))
    return tmp_path


def test_a_folder_without_timestamps_runs_at_30_hz(folder):
    assert [(f.name, f.timestamp * 30) for f in open_source(folder)] == list(
        zip("abcd", range(4), strict=True)
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("kinekt", {}, "kinekt does not exist: give kinect"),
        ("kinect:one", {}, "give its number"),
        ("realsense:", {}, "serial number"),
        ("kinect", {"depth_scale": 1}, "own depth unit"),
        ("realsense", {"calibration": "rig.json"}, "own calibration"),
        ("absent.bag", {}, "absent.bag does not exist"),
        (__file__, {}, "is not a source"),
    ],
)
def test_bad_sources_are_refused(name, options, message):
    with pytest.raises((ValueError, OSError), match=message):
        open_source(name, **options)


@pytest.mark.parametrize(("name", "module"), [("kinect", "freenect"), ("realsense", "pyrealsense2")])
def test_an_absent_driver_names_its_extra(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"pip install \".\[{name}\]"):
        open_source(name)


def test_pairs_go_by_time_and_not_by_order_of_arrival():
    pairing = Pairing(rate=10)
    arrivals = [("d0", 0.0), ("d1", 0.1), ("d2", 0.2), ("v1", 0.13), ("v2", 0.23), ("v3", 0.33), ("d4", 0.4)]
    pairs = [pairing.add(name, seconds, is_depth=name[0] == "d") for name, seconds in arrivals]
    assert [pair for pair in pairs if pair] == [("v1", "d1", 0.1), ("v2", "d2", 0.2)]


def test_a_slow_reader_gets_the_newest_frame_and_then_the_error():
    class Burst(Source):
        live, sent = True, threading.Event()

        def _read(self):
            if self._count == 5:
                self.sent.set()
                raise OSError("unplugged")
            return Frame(BLACK, name=self._next_name(), timestamp=1000 * self._count)

    with Latest(Burst()) as frames:
        assert Burst.sent.wait(10)
        assert (frames.get(10).name, frames.dropped) == ("000004", 4)
        with pytest.raises(OSError, match="unplugged"):
            frames.get(10)


@pytest.mark.parametrize(
    ("speed", "lateness", "waits"), [(1, 0, [0, 2, 1, 5]), (2, 0, [0, 1, 0.5, 2.5]), (1, 4, [0, -1, 0])]
)
def test_a_folder_plays_by_its_timestamps_and_skips_what_is_late(folder, monkeypatch, speed, lateness, waits):
    class Clock:
        def __init__(self):
            self.now, self.waits = 0, []

        def monotonic(self):
            return self.now

        def wait(self, seconds):
            self.waits.append(seconds)
            self.now += max(seconds, 0) + lateness

    (folder / "timestamps.csv").write_text("name,timestamp\na,100\nb,102\nc,103\nd,108\n")
    frames = Latest(open_source(folder), speed)
    monkeypatch.setattr(latest, "time", clock := Clock())
    monkeypatch.setattr(frames._stop, "wait", clock.wait)
    frames._run()
    assert clock.waits == waits
    assert (frames.get(0).name, frames.dropped) == ("d", 3)
