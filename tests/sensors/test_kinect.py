import json
import re
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from rgbdseg.sensors import Kinect, open_source
from sensors import fakenect

READ_ALL = """
import json, sys
import numpy as np
from rgbdseg.calibration import Calibration
from rgbdseg.sensors import Kinect

frames = []
with Kinect(calibration=Calibration.load(sys.argv[1]), timeout=float(sys.argv[2])) as kinect:
    try:
        frames.extend(kinect)
    except OSError as error:
        end = str(error)
print(json.dumps({"end": end, "dropped": kinect.dropped, "frames": [
    [f.name, f.timestamp, f.color[0, 0].tolist(), float(f.depth[100, 100]),
     int(np.argmax(f.depth[240] < 0.8)), bool(np.isnan(f.depth[:30]).all())] for f in frames
]}))
"""


def read_all(tmp_path, environment, timeout):
    command = [
        sys.executable,
        "-c",
        READ_ALL,
        fakenect.write_calibration(tmp_path / "rig.json"),
        str(timeout),
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30)
    assert done.returncode == 0, done.stderr
    return json.loads(re.search(r'\{"end".*\}', done.stdout)[0])  # fakenect prints there too, at any time


def test_libfreenect_gives_paired_registered_frames_across_a_wrap_of_the_clock(tmp_path):
    seen = read_all(tmp_path, fakenect.replay(tmp_path / "fake", range(5), without_color=[2]), 10)
    assert len(seen["frames"]) == 4
    for index, (number, frame) in enumerate(zip([0, 1, 3, 4], seen["frames"], strict=True)):
        name, seconds, color, wall, edge, top_is_missing = frame
        assert (name, color, top_is_missing) == (f"{index:06d}", [200, 100, number], True)
        assert seconds == pytest.approx(number / 30)
        assert wall == pytest.approx(fakenect.metres(800 + number), abs=1e-4)
        assert edge == pytest.approx(300 + 500 * 0.025 / fakenect.metres(600), abs=1.5)
    assert seen["dropped"] == 1
    assert "stopped sending" in seen["end"]


def test_a_hung_libfreenect_times_out_and_lets_the_process_end(tmp_path):
    seen = read_all(tmp_path, fakenect.replay(tmp_path / "fake", [0], stall=True), 1)
    assert "sent no frame for 1 s" in seen["end"]


class StandIn:
    """The freenect module, for what fakenect lacks: registered depth, IR, and devices that fail."""

    RESOLUTION_MEDIUM = 1
    VIDEO_RGB, VIDEO_IR_10BIT, DEPTH_11BIT, DEPTH_REGISTERED = "rgb", "ir", "raw", "registered"

    class Kill(Exception):
        pass

    def __init__(self):
        self.count, self.device, self.start_status = 1, "device", 0
        self.held = set()
        self.modes, self.callbacks = {}, {}
        for stream in ("depth", "video"):
            vars(self).update(self._calls(stream))

    def _calls(self, stream):
        def set_mode(device, size, mode):
            if stream in self.held:
                return -1
            self.modes[stream] = mode
            return 0

        def start(device):
            if self.start_status == 0:
                self.held.add(stream)
            return self.start_status

        return {
            f"set_{stream}_mode": set_mode,
            f"set_{stream}_callback": lambda device, callback: self.callbacks.update({stream: callback}),
            f"start_{stream}": start,
            f"stop_{stream}": lambda device: self.held.remove(stream),
        }

    def init(self):
        self.held.add("context")
        return SimpleNamespace()

    def shutdown(self, context):
        self.held.remove("context")

    def num_devices(self, context):
        return self.count

    def open_device(self, context, index):
        if self.device:
            self.held.add("device")
        return self.device

    def close_device(self, device):
        self.held.remove("device")

    def base_runloop(self, context, body):
        images = {
            "rgb": ((480, 640, 3), 90, np.uint8),
            "ir": ((488, 640), 1000, np.uint16),
            "raw": ((480, 640), 700, np.uint16),
            "registered": ((480, 640), 1234, np.uint16),
        }
        for ticks in range(0, 2**32, fakenect.PERIOD):
            for stream, mode in self.modes.items():
                image = np.full(*images[mode])
                self.callbacks[stream](self.device, image, ticks)
                image[:] = 0  # as the driver reuses its memory
            time.sleep(0.005)
            try:
                body(context)
            except self.Kill:
                return


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setitem(sys.modules, "freenect", stand_in := StandIn())
    yield stand_in
    assert not stand_in.held
    assert "kinect" not in [thread.name for thread in threading.enumerate()]


def test_the_device_registers_by_default_also_after_a_calibration_view(driver):
    with open_source("kinect:0") as kinect:
        before = next(kinect)
        color, infrared, raw = kinect.calibration_view()
        after = next(kinect)
    assert (color.shape, infrared.shape, raw.shape) == ((480, 640, 3), (480, 640), (480, 640))
    assert (color.min(), infrared.min(), raw.min()) == (90, 1000, 700)
    for frame in (before, after):
        np.testing.assert_allclose(frame.depth, 1.234, rtol=1e-6)
        assert frame.camera.fx == 525
    assert list(kinect) == []


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("kinect", {"count": 0}, "no Kinect found"),
        ("kinect:1", {}, "no Kinect 1: found 1"),
        ("kinect", {"device": None}, "would not open.*udev.*1473.*audio firmware"),
        ("kinect", {"start_status": -1}, "would not stream DEPTH_REGISTERED"),
    ],
)
def test_a_device_that_fails_is_named_and_released(driver, name, fault, message):
    vars(driver).update(fault)
    with pytest.raises(OSError, match=message), open_source(name) as kinect:
        next(kinect)


def test_a_second_kinect_cannot_take_the_first_one_s_callbacks(driver):
    with Kinect(), pytest.raises(OSError, match="already has a Kinect open"):
        Kinect()
