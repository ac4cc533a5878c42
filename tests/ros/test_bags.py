import pickle
import shutil
import sqlite3
import sys
import tracemalloc

import numpy as np
import pytest

from rgbdseg import Camera
from rgbdseg.io.folders import list_frames
from rgbdseg.sensors import open_source
from ros.bag_writing import (
    COLOR,
    DEPTH,
    FOCAL,
    INFO,
    OPTICAL,
    START,
    Messages,
    color_image,
    depth_image,
    write_bag,
)

ROS = Messages()


def check_frames(path, numbers, **options):
    with open_source(path, **options) as source:
        frames = list(source)
    assert [frame.timestamp - START for frame in frames] == pytest.approx(np.divide(numbers, 10), abs=1e-6)
    for frame, number in zip(frames, numbers, strict=True):
        assert np.array_equal(frame.color, color_image(number))
        assert np.array_equal(np.rint(np.nan_to_num(frame.depth) * 1000), depth_image(number))
        assert frame.camera == Camera(FOCAL, FOCAL, 31.5, 23.5, 64, 48)
    return source


def test_a_ros_1_bag(tmp_path):
    check_frames(write_bag(tmp_path / "run.bag", Messages(ros1=True).stream(range(3))), range(3))


@pytest.mark.parametrize(("name", "suffix"), [("run", ".db3"), ("run.m", ".mcap")])
def test_a_ros_2_bag_as_a_folder_as_a_file_and_without_metadata(tmp_path, name, suffix):
    folder = write_bag(tmp_path / name, ROS.stream(range(3)))
    check_frames(folder, range(3))
    (folder / "metadata.yaml").unlink()
    check_frames(folder, range(3))
    check_frames(next(folder.glob(f"*{suffix}")), range(3))


@pytest.mark.parametrize("compression", ["FILE", "MESSAGE"])
def test_a_compressed_bag(tmp_path, compression):
    check_frames(write_bag(tmp_path / "run", ROS.stream(range(2)), compression), range(2))


def test_a_bag_without_type_definitions(tmp_path):
    path = next(write_bag(tmp_path / "run", ROS.stream(range(2))).glob("*.db3"))
    database = sqlite3.connect(path)
    database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    database.close()
    check_frames(path, range(2))


def test_the_parts_of_a_split_bag_are_joined_but_other_bags_are_not(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    entries = list(Messages(ros1=True).stream(range(4)))
    write_bag(folder / "run_9.bag", entries[:4])
    write_bag(folder / "run_10.bag", entries[4:])
    check_frames(folder, range(4))
    shutil.copy(folder / "run_9.bag", folder / "other.bag")
    with pytest.raises(OSError, match="several bags"):
        open_source(folder)


def test_images_pair_by_stamp_however_late_they_were_logged(tmp_path):
    entries = [
        (time + 2.5 * (topic == DEPTH), topic, message)
        for time, topic, message in ROS.stream(range(30))
        if (round(time, 2), topic) not in ((0.23, DEPTH), (0.51, COLOR))
    ]
    bag = write_bag(tmp_path / "run.m", sorted(entries, key=lambda entry: entry[0]))
    assert check_frames(bag, [0, 1, 3, 4, *range(6, 30)]).dropped == 2
    frames = list_frames(bag)
    assert f"1 of 29 images on {COLOR} have no partner" in frames.notes.warnings[0]
    assert [pickle.loads(pickle.dumps(frames[index])).read().color[0, 0, 2] for index in (9, 0, 9)] == [
        11,
        0,
        11,
    ]


def test_images_without_stamps_pair_by_the_time_of_logging(tmp_path):
    entries = list(ROS.stream(range(3)))
    for *_, message in entries:
        message.header = ROS.header(None, OPTICAL)
    frames = list(open_source(write_bag(tmp_path / "run", entries)))
    assert [(f.color[0, 0, 2], round(f.depth[-1, -1] * 1000)) for f in frames] == [
        (n, 1000 + n) for n in range(3)
    ]


@pytest.mark.parametrize(
    ("name", "focal", "distorts"), [("image_raw", 60, True), ("image_rect_color", 55, False)]
)
def test_rectified_images_use_the_projection(tmp_path, name, focal, distorts):
    info = ROS.info(0, d=(-0.1, 0, 0, 0, 0), rectified_focal=55)
    entries = [entry for entry in ROS.stream([0], color=f"/camera/color/{name}") if entry[1] != INFO]
    camera = next(open_source(write_bag(tmp_path / "run", [*entries, (1, INFO, info)]))).camera
    assert (camera.fx, camera.distorts) == (focal, distorts)


def test_aligned_depth_does_not_take_the_camera_of_the_raw_depth(tmp_path):
    entries = [*ROS.stream([0], depth="/camera/depth_registered/image")]
    entries.append((1, "/camera/depth/camera_info", ROS.info(0, frame="", focal=30)))
    check_frames(write_bag(tmp_path / "run", entries), [0])


def unaligned(lacking="", d=(0,) * 5):
    """The depth camera has half the focal length, and sits 5 cm to the right of the colour camera."""
    own = "camera_depth_optical_frame"
    depth = np.full((48, 64), 1.0, np.float32)
    depth[20:28, 25:33] = 0.5
    entries = [
        (0, COLOR, ROS.image(0, color_image(0), "rgb8")),
        (0, INFO, ROS.info(0, d=d)),
        (0, "/camera/depth/image_raw", ROS.image(0, depth, "32FC1", own)),
        (0, "/camera/depth/camera_info", ROS.info(0, own, focal=30, d=d)),
        (9, "/tf_static", ROS.tf(9, "camera_link", own, x=0.02)),
        (9, "/tf_static", ROS.tf(9, "/camera_link", OPTICAL, x=-0.03)),
    ]
    return [entry for entry in entries if entry[1] != lacking]


@pytest.mark.parametrize("d", [(0,) * 5, (0.3, 0, 0, 0, 0, 0.3, 0, 0)], ids=["pinhole", "rational"])
def test_depth_is_registered_by_tf(tmp_path, d):
    (frame,) = open_source(write_bag(tmp_path / "run", unaligned(d=d)))
    assert np.array_equal(frame.depth < 0.7, frame.color[..., 2] == 220)
    assert frame.pose is None  # the camera's own links say nothing of where it is


@pytest.mark.parametrize("lacking", ["/tf_static", "/camera/depth/camera_info"])
def test_depth_that_cannot_be_registered_is_refused(tmp_path, lacking):
    bag = write_bag(tmp_path / "run", unaligned(lacking))
    with pytest.raises(
        ValueError, match=r"registering it needs the .*(/tf_static|/camera/depth/).*--registered"
    ):
        open_source(bag)
    assert next(open_source(bag, registered=True)).depth[20, 25] == 0.5


@pytest.fixture
def moving(tmp_path):
    entries = [(0, "/tf_static", ROS.tf(0, "arm", OPTICAL, x=0.1)), *ROS.stream(range(4))]
    entries += [(0, "/tf_static", ROS.tf(0, "map", "base", x=5))]
    entries += [(time, "/tf", ROS.tf(time, "base", "arm", x=time, yaw=5 * time)) for time in (0, 0.15, 0.22)]
    return write_bag(tmp_path / "run.m", sorted(entries, key=lambda entry: entry[0]))


def test_poses_are_interpolated_along_the_tree(moving):
    frames = list(open_source(moving, world_frame="base"))
    for frame, time in zip(frames, (0, 0.1, 0.2), strict=False):
        heading = np.array([np.cos(5 * time), np.sin(5 * time), 0])
        np.testing.assert_allclose(frame.pose[:3, 0], heading, atol=1e-4)
        np.testing.assert_allclose(frame.pose[:3, 3], (time, 0, 0) + 0.1 * heading, atol=1e-4)
    assert frames[3].pose is None
    assert next(open_source(moving)).pose[0, 3] == pytest.approx(5.1)
    with pytest.raises(ValueError, match="to odom: it hangs from arm, base, map"):
        open_source(moving, world_frame="odom")


def test_a_recording_of_a_bag_keeps_its_poses(moving, tmp_path, command):
    assert command("record", moving, "-o", tmp_path / "copy")[0] == 0
    check_frames(tmp_path / "copy", range(4))
    for copied, original in zip(open_source(tmp_path / "copy"), open_source(moving), strict=True):
        assert np.array_equal(copied.pose, original.pose)


def test_a_bag_is_inspected(moving, tmp_path, command):
    status, said, _ = command("inspect", next(moving.glob("*.mcap")), "-o", tmp_path / "out")
    assert status == 0 and f"{COLOR} with {DEPTH}" in said and "poses: for 3 frames" in said


@pytest.mark.parametrize("track", [(), ("--track",)])
def test_a_bag_is_a_batch_that_resumes(moving, tmp_path, command, track):
    bag, out = next(moving.glob("*.mcap")), tmp_path / "out"
    assert "4 written, 0 already done, 0 failed" in command("segment", bag, "-o", out, *track)[1]
    shutil.rmtree(out / "000002")
    moved = bag.rename(tmp_path / "moved.mcap")
    assert "1 written, 3 already done" in command("segment", moved, "-o", out, *track)[1]
    other = write_bag(tmp_path / "other", ROS.stream(range(5, 9)))
    assert "holds the batch of" in command("segment", other, "-o", out, *track)[2]


def test_a_damaged_message_costs_only_its_frame(tmp_path, command):
    entries = list(ROS.stream(range(4)))
    entries[3] = 0.11, COLOR, b"\0\1\0\0junk"
    entries[6][2].data = entries[6][2].data[:100]
    status, said, errors = command("segment", write_bag(tmp_path / "run", entries), "-o", tmp_path / "out")
    assert status == 1 and "2 written" in said and f"a message on {COLOR} is damaged" in said
    assert "cannot have 100 bytes" in errors


@pytest.mark.parametrize(("name", "cure"), [("run.bag", "rosbag reindex"), ("run.m", "mcap recover")])
def test_a_bag_that_was_cut_short_names_the_cure(tmp_path, command, name, cure):
    bag = write_bag(tmp_path / name, Messages(ros1=name == "run.bag").stream(range(2)))
    bag = next(bag.glob("*.mcap"), bag)
    bag.write_bytes(bag.read_bytes()[:20_000])
    status, _, errors = command("segment", bag, "-o", tmp_path / "out")
    assert status == 1 and cure in errors and not (tmp_path / "out").exists()


def test_the_extra_is_named_and_a_folder_has_no_topics(moving, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="is no ROS bag"):
        list_frames(tmp_path, color_topic=COLOR)
    monkeypatch.setitem(sys.modules, "rosbags.rosbag2", None)
    with pytest.raises(ImportError, match=r"\.\[ros\]"):
        open_source(moving)


def test_memory_holds_no_pixels_of_other_frames(tmp_path):
    def peak(count):
        bag = write_bag(tmp_path / str(count), ROS.stream(range(count)))
        tracemalloc.start()
        assert sum(1 for _ in open_source(bag)) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert (peak(120) - peak(20)) / 100 < 3000  # bytes a frame, whose pixels take 15,000
