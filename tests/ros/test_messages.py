import cv2
import numpy as np
import pytest

from rgbdseg.io.ros.images import decode_image
from rgbdseg.io.ros.stamps import pair_stamps
from rgbdseg.io.ros.topics import RosOptions, choose_images
from rgbdseg.io.ros.transforms import Transforms
from ros.bag_writing import Messages, color_image, depth_image, inverse_depth, png, run_lengths

ROS = Messages()
RGB, MILLIMETRES = color_image(7), depth_image(7)
BGR, METRES = RGB[..., ::-1], MILLIMETRES / np.float32(1000)
JPEG = cv2.imencode(".jpg", BGR)[1].tobytes()


def mosaic(order):
    raw = np.zeros(RGB.shape[:2], np.uint8)
    for place, letter in enumerate(order):
        raw[place // 2 :: 2, place % 2 :: 2] = RGB[place // 2 :: 2, place % 2 :: 2, "rgb".index(letter)]
    return raw


COLORS = {
    "padded rows": ROS.image(0, RGB, "rgb8", padding=5),
    "bgr8": ROS.image(0, BGR, "bgr8"),
    "bgra8": ROS.image(0, np.dstack([BGR, BGR[..., 0]]), "bgra8"),
    "yuyv": ROS.image(0, cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_YUYV), "yuv422_yuy2"),
    "bayer_rggb8": ROS.image(0, mosaic("rggb"), "bayer_rggb8"),
    "bayer_grbg8": ROS.image(0, mosaic("grbg"), "bayer_grbg8"),
    "jpeg": ROS.compressed(0, JPEG, "jpeg"),
    "jpeg of rgb8": ROS.compressed(0, JPEG, "rgb8; jpeg compressed bgr8"),
    "png in rgb order": ROS.compressed(0, png(RGB), "rgb8; png compressed rgb8"),
}


@pytest.mark.parametrize("name", COLORS)
def test_colour_comes_in_rgb_order(name):
    pixels = decode_image(COLORS[name])
    assert np.abs(pixels[[5, 24], [5, 32], :3].astype(int) - RGB[[5, 24], [5, 32]]).max() <= 4


DEPTHS = {
    "big-endian": ROS.image(0, MILLIMETRES.astype(">u2"), "16UC1", padding=3),
    "png": ROS.compressed(0, png(MILLIMETRES), "16UC1; png compressed"),
    "compressedDepth": ROS.compressed(0, bytes(12) + png(MILLIMETRES), "16UC1; compressedDepth png"),
    "no header": ROS.compressed(0, png(MILLIMETRES), "16UC1; compressedDepth"),
    "rvl": ROS.compressed(0, run_lengths(MILLIMETRES), "16UC1; compressedDepth rvl"),
}


@pytest.mark.parametrize("name", DEPTHS)
def test_integer_depth_is_exact(name):
    values = decode_image(DEPTHS[name])
    assert values.dtype == np.uint16 and np.array_equal(values, MILLIMETRES)


def test_compressed_float_depth_is_inverted():
    values = decode_image(ROS.compressed(0, inverse_depth(METRES), "32FC1; compressedDepth"))
    np.testing.assert_allclose(values, np.where(METRES > 0, METRES, np.nan), atol=2e-4)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (ROS.image(0, RGB, "nv21"), "'nv21' is not read"),
        (ROS.image(0, RGB, "rgba8"), "cannot have 9216 bytes"),
        (ROS.compressed(0, JPEG[:-200], "jpeg"), "damaged"),
        (ROS.compressed(0, bytes(99), "h264"), "'h264' image .* not read"),
        (ROS.compressed(0, run_lengths(MILLIMETRES)[:-40], "16UC1; compressedDepth rvl"), "damaged"),
    ],
)
def test_a_bad_image_is_named(message, cause):
    with pytest.raises(ValueError, match=cause):
        decode_image(message)


# The right colour topic comes first, and the right depth topic second.
DRIVERS = {
    "RealSense": "color/image_raw aligned_depth_to_color/image_raw depth/image_rect_raw "
    "infra1/image_rect_raw color/image_raw/compressed aligned_depth_to_infra1/image_raw",
    "OpenNI": "rgb/image_rect_color depth_registered/image_raw rgb/image_raw rgb/image_mono "
    "depth/image ir/image",
    "Azure Kinect": "rgb/image_raw depth_to_rgb/image_raw depth/image_raw rgb_to_depth/image_raw "
    "ir/image_raw",
    "Kinect v2": "qhd/image_color_rect qhd/image_depth_rect qhd/image_mono_rect",
    "Gazebo": "depth_camera/image_raw depth_camera/depth/image_raw",
    "compressed": "color/image_raw/compressed depth/image_raw/compressedDepth",
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_topics_of_common_drivers_are_found_by_name(driver):
    topics = [f"/camera/{name}" for name in DRIVERS[driver].split()]
    encodings = dict.fromkeys([*topics, "/webcam/image_raw"], "")
    assert choose_images(encodings, RosOptions()) == tuple(topics[:2])


def test_encodings_tell_what_names_do_not():
    encodings = {"/cam/a": "bgr8", "/cam/b": "32fc1", "/cam/c": "mono8", "/cam/ir": "16uc1"}
    assert choose_images(encodings | {"/cam/depth/view": "rgb8"}, RosOptions()) == ("/cam/a", "/cam/b")


def test_two_cameras_are_listed_and_one_topic_chooses():
    topics = dict.fromkeys(
        [f"/{at}/{kind}/image" for at in ("head", "wrist") for kind in ("rgb", "depth")], ""
    )
    with pytest.raises(ValueError, match="--color-topic, from /head/rgb/image, /wrist/rgb/image"):
        choose_images(topics, RosOptions())
    for options in (RosOptions(color_topic="wrist/rgb/image"), RosOptions(depth_topic="/wrist/depth/image")):
        assert choose_images(topics, options) == ("/wrist/rgb/image", "/wrist/depth/image")
    with pytest.raises(ValueError, match="/hand is no image topic with messages: choose from /head"):
        choose_images(topics, RosOptions(color_topic="/hand"))


def test_an_image_whose_partner_was_lost_takes_no_other():
    assert pair_stamps([0, 0.1, 0.2, 0.3], [0.03, 0.23, 0.33]) == {0: 0, 2: 1, 3: 2}
    assert pair_stamps([0, 0.2], [0, 0.1, 0.2, 0.3]) == {0: 0, 1: 2}


def test_thinned_transforms_give_the_same_poses():
    tree, times = Transforms(), 1_700_000_000 + np.array([0.105, 0.555])
    for step in range(100):
        tree.add(ROS.tf(step / 100, "map", "camera", x=step**2, yaw=step / 50), is_static=False)
    before = [tree.find("camera", "map", time) for time in times]
    tree.forget(times[1] + 10, times)
    assert np.array_equal([tree.find("camera", "map", time) for time in times], before)
    assert len(tree._links["camera"].times) == 5
