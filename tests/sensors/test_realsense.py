import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from rgbdseg.sensors import RealSense, open_source
from sensors.needs import need

need(find_spec("pyrealsense2"), "pyrealsense2")

from sensors.software_camera import FOCAL, SQUARE, UNIT, WALL, SoftwareCamera, rs, write_recording  # noqa: E402

NUMBERS = [*range(1, 13), 15]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_recording(tmp_path_factory.mktemp("realsense") / "desk.db3", NUMBERS)


def check(frame, number):
    assert frame.color[0, 0].tolist() == [200, 100, number]
    assert frame.depth[5, 50] == pytest.approx((WALL + number) * UNIT, abs=1e-6)
    assert frame.timestamp == pytest.approx((number - 1) / 30, abs=1e-5)
    assert frame.camera.intrinsics == (FOCAL, FOCAL, 79.5, 59.5)
    square = np.flatnonzero(np.isclose(frame.depth[60], SQUARE * UNIT))
    assert square.mean() == pytest.approx(79.5 + 12, abs=1)


def plug_in(monkeypatch, *cameras):
    # The library does not list software devices.
    devices = [camera.device for camera in cameras]
    monkeypatch.setattr(rs, "context", lambda: SimpleNamespace(query_devices=lambda: devices))


@pytest.mark.parametrize("color_format", ["rgb8", "bgr8"])
def test_a_camera_gives_aligned_frames_in_its_own_unit(monkeypatch, color_format):
    camera = SoftwareCamera(color_format, serial="22")
    plug_in(monkeypatch, SoftwareCamera(serial="11"), camera)
    with open_source("realsense:22") as source:
        for number in (1, 2, 5):
            camera.send(number)
            check(next(source), number)
        assert source.dropped == 2


def test_a_slow_reader_loses_the_oldest_frames_and_is_told():
    camera = SoftwareCamera()
    with RealSense(camera.device) as source:
        camera.send(1)
        next(source)
        for number in range(2, 12):
            camera.send(number)
        check(next(source), 8)
        assert source.dropped == 6


def test_a_silent_camera_times_out_and_is_released():
    camera = SoftwareCamera()
    with pytest.raises(TimeoutError, match="sent no frame"):
        next(RealSense(camera.device, timeout=0.1))
    assert not camera.depth.get_active_streams()


def test_an_absent_camera_is_named(monkeypatch):
    plug_in(monkeypatch)
    with pytest.raises(OSError, match="no RealSense found"):
        open_source("realsense")
    plug_in(monkeypatch, SoftwareCamera(serial="11"))
    with pytest.raises(OSError, match="serial number 5: choose from 11"):
        open_source("realsense:5")


def test_a_recording_gives_every_frame_once(recording):
    with open_source(recording) as source:
        frames = list(source)
    assert [frame.name for frame in frames] == [f"{index:06d}" for index in range(len(NUMBERS))]
    for frame, number in zip(frames, NUMBERS, strict=True):
        check(frame, number)


def test_a_recording_left_open_lets_the_process_end(recording):
    script = "import sys, rgbdseg.sensors as s; source = s.open_source(sys.argv[1]); next(source)"
    subprocess.run([sys.executable, "-c", script, recording], check=True, timeout=30)


def test_record_keeps_a_unit_finer_than_a_millimetre(recording, command, tmp_path):
    status, _, errors = command("record", recording, "-o", tmp_path / "out")
    assert status == 0
    assert "2 frames were dropped" in errors
    for frame, number in zip(open_source(tmp_path / "out"), NUMBERS, strict=True):
        check(frame, number)


def test_a_recording_without_colour_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no colour stream"):
        open_source(write_recording(tmp_path / "depth.db3", [1], color_format=None))


@pytest.mark.parametrize("name", ["junk.bag", "junk.db3"])
def test_a_broken_recording_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"junk" * 100)
    with pytest.raises(OSError, match=f"{name} cannot be read"):
        open_source(tmp_path / name)
