import sys

import pytest

from rgbdseg.io.ros.topics import RosOptions
from rgbdseg.ros.inbox import Inbox
from ros.bag_writing import COLOR, DEPTH, INFO, OPTICAL, START, Messages

ROS = Messages()


def deliver(inbox, numbers, but=()):
    for _, topic, message in ROS.stream(numbers):
        if topic == INFO and topic not in but:
            inbox.add_info(topic, message)
        elif topic not in but:
            inbox.add_image(topic, message, is_depth=topic == DEPTH)


def taken(inbox):
    item = inbox.take(0)
    return item and (item[1].color[0, 0, 2], round(item[1].depth[-1, -1] * 1000) - 1000)


def test_only_the_newest_whole_frame_is_taken():
    inbox = Inbox(RosOptions())
    deliver(inbox, range(50))
    deliver(inbox, [50], but=[DEPTH])
    assert [taken(inbox), taken(inbox)] == [(49, 49), None]
    deliver(inbox, [50], but=[COLOR])
    assert taken(inbox) == (50, 50)
    deliver(inbox, [0])  # as when a bag plays in a loop
    assert taken(inbox) == (0, 0)


def test_lost_images_do_not_pass_for_a_lower_rate():
    inbox = Inbox(RosOptions())
    deliver(inbox, range(10))
    for number in range(10, 50, 4):
        deliver(inbox, [number], but=[DEPTH])
        deliver(inbox, [number + 1], but=[COLOR])
    assert taken(inbox) is None


def test_what_is_lacking_is_named():
    inbox = Inbox(RosOptions())
    deliver(inbox, [0], but=[DEPTH, INFO])
    assert inbox.why_idle() == "no depth has arrived"
    deliver(inbox, [1], but=[INFO])
    with pytest.raises(ValueError, match="no calibrated CameraInfo"):
        inbox.take(0)


def test_frames_get_their_pose_from_a_tree_that_stays_small():
    inbox = Inbox(RosOptions())
    for second in range(-100, 2):
        inbox.add_transforms(ROS.tf(second, "odom", OPTICAL, x=second), is_static=False)
    deliver(inbox, [4])
    header, frame = inbox.take(0)
    assert (header.stamp.sec, frame.pose[0, 3]) == (START, pytest.approx(0.4, abs=1e-5))
    assert len(inbox._transforms._links[OPTICAL].times) <= 11


def test_without_ros_the_command_says_so(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    status, _, errors = command("ros")
    assert status == 1 and "source its setup.bash" in errors
