import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from rgbdseg.io.folders import list_frames
from rgbdseg.sensors import RealSense, RealSenseRecording, open_source
from sensors.needs import need

need(find_spec("pyrealsense2"), "pyrealsense2")

from sensors.software_camera import (  # noqa: E402
    BASELINE,
    CAMERA_CLOCK,
    FOCAL,
    HOST_CLOCK,
    SQUARE,
    UNIT,
    WALL,
    SoftwareCamera,
    rs,
    write_recording,
)

NUMBERS = [*range(1, 13), 15]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_recording(tmp_path_factory.mktemp("realsense") / "desk", NUMBERS)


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
    with pytest.raises(OSError, match=r"no RealSense found.*L515"):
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
        open_source(write_recording(tmp_path / "depth", [1], color_format=None))


@pytest.mark.parametrize("name", ["junk.bag", "junk.db3"])
def test_a_broken_recording_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"junk" * 100)
    with pytest.raises(OSError, match=f"{name} cannot be read"):
        open_source(tmp_path / name)


@pytest.mark.parametrize("model", ["inverse_brown_conrady", "modified_brown_conrady", "brown_conrady"])
def test_depth_lands_where_the_library_projects_it_through_a_distorting_lens(model):
    rotation = cv2.Rodrigues(np.array([0.1, 0.2, 0.02]))[0]  # puts the square near a corner
    distortion = getattr(rs.distortion, model), [-0.4, 0.07, -0.001, 0.001, -0.02]
    camera = SoftwareCamera(distortion=distortion, rotation=rotation)
    with RealSense(camera.device) as source:
        camera.send(1)
        frame = next(source)
    rows, columns = np.nonzero(frame.depth < 0.7)
    lens = camera.streams[1][1].as_video_stream_profile().get_intrinsics()
    centre = rotation @ (0, 0, SQUARE * UNIT) + (BASELINE, 0, 0)
    expected = rs.rs2_project_point_to_pixel(lens, centre.tolist())
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=1)
    assert frame.camera.project(centre) == pytest.approx(expected, abs=0.05)
    assert abs(FOCAL * centre[0] / centre[2] + 79.5 - columns.mean()) > 1.5  # a pinhole's place


def test_a_camera_whose_streams_are_on_two_clocks_gives_frames():
    camera = SoftwareCamera()
    with RealSense(camera.device) as source:
        # The colour's time is its arrival, which a busy machine can put too far from the depth's to pair.
        for number in range(1, 5):
            camera.send(number, (CAMERA_CLOCK, HOST_CLOCK))
        frame = next(source)
    assert frame.depth[5, 50] == pytest.approx((WALL + int(frame.color[0, 0, 2])) * UNIT, abs=2.5 * UNIT)


def test_streams_that_never_meet_are_not_blamed_on_the_cable():
    camera = SoftwareCamera()
    with RealSense(camera.device, timeout=1) as source, pytest.raises(TimeoutError, match="too far apart"):
        camera.send(1, (CAMERA_CLOCK, (CAMERA_CLOCK[0], 9000)))
        next(source)


def test_a_real_recording_whose_nearest_depth_is_missing_opens(data):
    with open_source(data / "formats/realsense_bag/single_depth_color_640x480.bag") as source:
        (frame,) = source
    assert frame.camera.fx == pytest.approx(613.2, abs=0.1)
    assert np.isfinite(frame.depth).mean() > 0.5


def check_listing_agrees(path):
    """`list_frames` reads a recording as a bag, without librealsense."""
    pytest.importorskip("rosbags")
    with open_source(path) as source:
        for played, files in zip(source, list_frames(path), strict=True):
            listed = files.read()
            assert (listed.camera, listed.depth_scale, listed.pose) == (
                played.camera,
                played.depth_scale,
                None,
            )
            assert np.array_equal(listed.color, played.color)
            assert (
                np.isclose(listed.depth, played.depth, atol=played.depth_scale, equal_nan=True).mean() > 0.995
            )


def test_a_recording_is_also_a_batch(tmp_path):
    rotation = cv2.Rodrigues(np.array([0.1, 0.2, 0.02]))[0]
    check_listing_agrees(write_recording(tmp_path / "desk", [1, 2, 3], rotation=rotation))


def test_a_real_recording_is_also_a_batch(data):
    check_listing_agrees(data / "formats/realsense_bag/single_depth_color_640x480.bag")


def write_ros_bag(folder):
    """Colour and depth as `ros2 bag record` saves them from the camera's ROS driver."""
    writer = pytest.importorskip("rosbags.rosbag2").Writer(folder, version=8)
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS2_HUMBLE)
    types = SimpleNamespace(**{name.rpartition("/")[2]: kind for name, kind in store.types.items()})
    header, matrix = types.Header(types.Time(10, 0), "camera"), np.eye(3).ravel()
    whole = types.RegionOfInterest(0, 0, 0, 0, False)
    lens = types.CameraInfo(header, 6, 8, "plumb_bob", np.zeros(5), matrix, matrix, np.zeros(12), 0, 0, whole)
    messages = {
        "color/image_raw": types.Image(header, 6, 8, "rgb8", 0, 24, np.ones(144, np.uint8)),
        "color/camera_info": lens,
        "depth/image_rect_raw": types.Image(header, 6, 8, "16UC1", 0, 16, np.ones(96, np.uint8)),
        "depth/camera_info": lens,
    }
    with writer:
        for topic, message in messages.items():
            connection = writer.add_connection(
                f"/camera/camera/{topic}", message.__msgtype__, typestore=store
            )
            writer.write(connection, 10**10, store.serialize_cdr(message, message.__msgtype__))
    return next(folder.glob("*.db3"))


def test_a_plain_ros_bag_is_named(tmp_path):
    with pytest.raises((ValueError, OSError), match="plain ROS 2 bag"):
        RealSenseRecording(write_ros_bag(tmp_path / "run"))
