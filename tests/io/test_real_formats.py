"""Other people's files, as they saved them."""

import numpy as np
import pytest

from rgbdseg import read_frame
from rgbdseg.io.cameras import read_camera
from rgbdseg.io.folders import list_frames

PCL = "frame_20121214T142255.814212"


@pytest.mark.parametrize(
    ("folder", "words", "said"),
    [
        ("tum", "TUM_color.png TUM_depth.png --depth-scale 0.0002", "to 9.33 m"),
        ("sunrgbd", "SUN_color.jpg SUN_depth.png --depth-format sunrgbd", "to 9.87 m"),
        ("nyu_raw", "NYU_color.ppm NYU_depth.pgm --depth-format kinect-raw", "range 1.33 to 7.30 m"),
        ("open3d_redwood", "00000.jpg 00000.png --camera camera_primesense.json", "to 2.70 m"),
        (
            "exr",
            "000000080-opaque-rgb-img.jpg 000000080-opaque-depth-img.exr --camera camera_intrinsics.yaml",
            "921 px\ndepth: unit 1 m",
        ),
        ("iphone_arkit", "image.jpg arkit_depth.png", "to 3.51 m"),
        ("pcd_organised", "table_scene_mug_stereo_textured.pcd", "focal length 964"),
    ],
)
def test_frames_are_segmented(command, data, monkeypatch, tmp_path, folder, words, said):
    monkeypatch.chdir(data / "formats" / folder)
    status, output, errors = command("segment", *words.split(), "--threads", 1, "-o", tmp_path)
    assert (status, errors) == (0, "")
    assert said in output


def test_the_cloud_and_the_tiffs_are_one_frame(data):
    folder = data / "formats/tiff_uint16"
    cloud, pair = (
        read_frame(folder / f"{PCL}.pcd"),
        read_frame(folder / f"{PCL}_rgb.tiff", folder / f"{PCL}_depth.tiff"),
    )
    np.testing.assert_allclose(cloud.depth, pair.depth, atol=1e-3)
    np.testing.assert_array_equal(cloud.color, pair.color)
    assert cloud.camera.fx == pytest.approx(525, abs=0.1)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["pcd_organised/colored_cloud.pcd"], "unorganised"),
        (["sunrgbd/SUN_color.jpg", "sunrgbd/SUN_depth.png"], "--depth-format sunrgbd"),
        (["nyu_raw/NYU_color.ppm", "nyu_raw/NYU_depth.pgm"], "--depth-format kinect-raw"),
    ],
)
def test_files_that_would_be_misread_are_refused(data, names, cause):
    with pytest.raises(ValueError, match=cause):
        read_frame(*(data / "formats" / name for name in names))


@pytest.mark.parametrize(
    ("name", "intrinsics", "width"),
    [
        ("azure_kinect_intrinsics/intrinsic.json", (601.74, 601.53, 636.66, 364.35), 1280),
        ("bop/scene_camera.json", (572.41, 573.57, 325.26, 242.05), None),
        ("opencv_filestorage/kinect_calibration.yml", (530.09, 526.36, 328.22, 268.73), 640),
        ("ros_camera_info/rgb_1411051177.yaml", (533.54, 534.32, 316.74, 242.14), 640),
        ("../calibration/kinect_v2/calib_color.yaml", (1067.46, 1069.91, 983.57, 531.85), None),
    ],
)
def test_cameras(data, name, intrinsics, width):
    camera = read_camera(data / "formats" / name)
    assert camera.intrinsics == pytest.approx(intrinsics, abs=0.01)
    assert camera.width == width


def test_an_open3d_recording_brings_its_camera(data):
    frames = list_frames(data / "formats/realsense_sequence")
    assert len(frames) == 30
    assert frames[-1].read().camera.cx == pytest.approx(321.25, abs=0.01)
