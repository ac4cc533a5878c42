import cv2
import numpy as np
import pytest

from rgbdseg import Camera, stereo
from rgbdseg.io.middlebury_calib import read_calibration


def test_disparity_files(tmp_path, write_pfm):
    expected = np.array([[1.5, np.nan], [20, 100]])
    pfm = write_pfm(tmp_path / "d.pfm", np.nan_to_num(expected, nan=np.inf))
    np.testing.assert_allclose(stereo.read_disparity(pfm), expected, rtol=1e-6)
    cv2.imwrite(str(tmp_path / "d.png"), np.nan_to_num(expected * 256).astype(np.uint16))
    np.testing.assert_array_equal(stereo.read_disparity(tmp_path / "d.png", 256), expected)
    with pytest.raises(ValueError, match="give its disparity scale"):
        stereo.read_disparity(tmp_path / "d.png")


@pytest.mark.parametrize(("height", "reduction"), [(370, 3), (555, 2), (1110, 1)])
def test_2006_depth_is_the_same_at_every_size(tmp_path, height, reduction):
    for name in ("view1", "view5", "disp1"):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((height, 20), 120, np.uint8))
    assert "250 is assumed" in stereo.read_middlebury(tmp_path).caveat
    (tmp_path / "dmin.txt").write_text("200\n")
    scene = stereo.read_middlebury(tmp_path)
    assert scene.caveat is None
    np.testing.assert_allclose(scene.truth, 120 / reduction, rtol=1e-6)
    depth = stereo.to_frame(scene.left, scene.truth, scene.rig).depth
    np.testing.assert_allclose(depth, 3740 * 0.16 / 320, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cam0=[9 0 4; 0 9 4; 0 0 1]\nbaseline=100", "has no 'doffs'"),
        ("cam0=[9 0 4]\nbaseline=100\ndoffs=0", "malformed"),
        ("cam0=[9 0 4; 0 9 4; 0 0 1]\nbaseline=0\ndoffs=0", "baseline must be positive"),
    ],
)
def test_bad_calibration(tmp_path, text, message):
    (tmp_path / "calib.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_calibration(tmp_path / "calib.txt")


def test_real_calibration(data):
    camera, *rest = read_calibration(data / "middlebury/Motorcycle_calib_only/calib.txt")
    assert camera == Camera(3997.684, 3997.684, 1176.728, 1011.728, 2964, 1988)
    assert rest == pytest.approx([0.193001, 131.111, 280])
