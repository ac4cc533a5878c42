import signal
import time

import numpy as np
import pytest

from rgbdseg import Camera, Frame
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.sensors import recording
from sensors import fakenect
from sensors.processes import start_command


def frame(number, focal=10):
    depth = np.arange(48, dtype=np.uint16).reshape(6, 8) * 1391 + number
    color = np.full((6, 8, 3), number, np.uint8)
    return Frame(color, depth, Camera(focal, focal, 4, 3), name=f"f{number}", timestamp=number)


@pytest.fixture
def folder(tmp_path):
    for number in range(5):
        write_frame(tmp_path / "in", f"f{number}", frame(number))
    return tmp_path / "in"


def whole_frames(folder):
    files = list_frames(folder)
    rows = (folder / "timestamps.csv").read_text().splitlines()
    assert [row.split(",")[0] for row in rows] == ["name", *(entry.name for entry in files)]
    assert sorted((folder / "depth").iterdir()) == [entry.depth for entry in files]
    return [entry.read() for entry in files]


@pytest.mark.parametrize(("limit", "count"), [([], 5), (["--frames", 2], 2), (["--seconds", 0.09], 3)])
def test_frames_come_back_as_they_were(command, folder, tmp_path, limit, count):
    status, output, errors = command("record", folder, "-o", tmp_path / "out", *limit)
    assert (status, errors) == (0, "")
    assert f"wrote: {count} frames" in output
    for number, saved in zip(range(count), whole_frames(tmp_path / "out"), strict=True):
        np.testing.assert_array_equal(saved.depth, frame(number).depth)
        np.testing.assert_array_equal(saved.color, frame(number).color)
        assert (saved.camera, saved.depth_scale) == (frame(0).camera, 0.001)
        assert saved.timestamp == pytest.approx(number / 30, abs=1e-6)


def test_an_earlier_recording_is_left_alone(command, folder):
    before = sorted(folder.rglob("*"))
    status, _, errors = command("record", folder, "-o", folder)
    assert status == 1
    assert "record into a new one" in errors
    assert sorted(folder.rglob("*")) == before


def test_overwrite_replaces_a_recording_only_with_a_whole_one(command, folder, tmp_path):
    out = tmp_path / "out"
    command("record", folder, "-o", out)
    (out / "notes.txt").write_text("mine")
    assert command("record", folder, "-o", out, "--frames", 2, "--overwrite")[0] == 0
    assert {path.name for path in out.iterdir()} == {
        "color",
        "depth",
        "camera.json",
        "timestamps.csv",
        "notes.txt",
    }
    assert len(whole_frames(out)) == 2
    (folder / "color/f1.png").write_bytes(b"")
    assert command("record", folder, "-o", out, "--overwrite")[0] == 1
    assert len(whole_frames(out)) == 2


def test_a_source_that_fails_at_once_leaves_nothing(command, folder, tmp_path):
    (folder / "color" / "f0.png").write_bytes(b"")
    assert command("record", folder, "-o", tmp_path / "out")[0] == 1
    assert not (tmp_path / "out").exists()


def test_a_failed_write_is_an_error(command, folder, tmp_path, monkeypatch):
    def write(root, name, frame, **options):
        if name == "f4":
            raise OSError("the disk is full")
        write_frame(root, name, frame)

    monkeypatch.setattr(recording, "write_frame", write)
    status, _, errors = command("record", folder, "-o", tmp_path / "out")
    assert (status, errors) == (1, "rgbdseg: error: the disk is full\n")
    assert len(whole_frames(tmp_path / "out")) == 4


def test_a_disk_too_full_for_one_frame_leaves_nothing(command, folder, tmp_path, monkeypatch):
    def write(root, *_, **options):
        (root / "depth").mkdir(exist_ok=True)
        raise OSError("the disk is full")

    monkeypatch.setattr(recording, "write_frame", write)
    assert command("record", folder, "-o", tmp_path / "out")[0] == 1
    assert not (tmp_path / "out").exists()


def test_a_change_of_camera_is_refused(tmp_path):
    with recording.Recording(tmp_path) as out, pytest.raises(ValueError, match="camera changes at frame f1"):
        out.add(frame(0))
        out.add(frame(1, focal=11))


def record_kinect(tmp_path, environment):
    rig = fakenect.write_calibration(tmp_path / "rig.json")
    return start_command(["record", "kinect", "--calibration", rig, "-o", tmp_path / "out"], environment)


def test_an_unplugged_kinect_leaves_a_whole_folder_and_tells_of_drops(tmp_path):
    process = record_kinect(tmp_path, fakenect.replay(tmp_path / "fake", range(4), without_color=[1]))
    try:
        errors = process.communicate(timeout=30)[1]
    finally:
        process.kill()
    assert process.returncode == 1
    assert "1 frames were dropped" in errors
    assert "error: Kinect 0 stopped sending" in errors
    depths = [saved.depth[100, 100] for saved in whole_frames(tmp_path / "out")]
    np.testing.assert_allclose(depths, fakenect.metres(np.array([800, 802, 803])), atol=1e-5)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_whole_folder(tmp_path, stop):
    process = record_kinect(tmp_path, fakenect.replay(tmp_path / "fake", range(30), stall=True))
    try:
        deadline = time.monotonic() + 30
        while not (tmp_path / "out" / "camera.json").exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(stop)
        errors = process.communicate(timeout=30)[1]
    finally:
        process.kill()
    assert process.returncode == 0, errors
    assert whole_frames(tmp_path / "out")
