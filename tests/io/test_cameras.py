import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import scipy.io

from rgbdseg import Camera, Frame
from rgbdseg.io.cameras import encode_camera, read_camera, read_camera_file

CAMERA = Camera(500, 510, 320, 240, 640, 480)
ROWS = [500, 0, 320, 0, 510, 240, 0, 0, 1]
SIZE = {"width": 640, "height": 480}
OURS = {"fx": 500, "fy": 510, "cx": 320, "cy": 240, **SIZE}
OPEN3D = {"intrinsic_matrix": [500, 0, 0, 0, 510, 0, 320, 240, 1], **SIZE}
FILES = {
    "ours.json": encode_camera(CAMERA).decode(),
    "floats.JSON": json.dumps({**OURS, "width": 640.0, "fx": "500"}),
    "open3d.json": json.dumps(OPEN3D),
    "posed.json": json.dumps({"extrinsic": [], "intrinsic": OPEN3D}),
    "nested.json": json.dumps({"K": np.reshape(ROWS, (3, 3)).tolist(), **SIZE}),
    "ros.yaml": f"image_width: 640\nimage_height: 480\ncamera_matrix:\n  rows: 3\n  data: {ROWS}\n",
    "echo.YML": f"height: 480\nwidth: 640\nK: {ROWS}\n---\n",
    "flat.yaml": "xres: 640\nyres: 480\nfx: 5e2 # px\nfy: 510\ncx: 320\ncy: 240\n",
    "calib.txt": "cam0=[500 0 320; 0 510 240; 0 0 1]\ndoffs=1\nbaseline=100\nwidth=640\nheight=480\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("windows", [False, True])
def test_every_format_gives_the_same_camera(tmp_path, name, windows):
    text = "\ufeff" + FILES[name].replace("\n", "\r\n") if windows else FILES[name]
    (tmp_path / name).write_bytes(text.encode())
    assert read_camera(tmp_path / name) == CAMERA


@pytest.mark.parametrize("name", ["cv.yml", "cv.xml", "cv.json"])
def test_files_that_opencv_writes(tmp_path, name):
    storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("depth_intrinsics", np.eye(3))
    storage.write("camera_matrix", np.reshape(ROWS, (3, 3)).astype(float))
    storage.release()
    assert read_camera(tmp_path / name) == CAMERA


@pytest.mark.parametrize("stated", [0.0002, 0.2, 5000])
def test_the_three_meanings_of_depth_scale(tmp_path, stated):
    (tmp_path / "c.json").write_text(json.dumps({**OURS, "depth_scale": stated}))
    assert read_camera_file(tmp_path / "c.json").view().depth_scale == pytest.approx(0.0002)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.json", '{"fx": 1, "fy": 1, "cx": 1}', "no 'cy'"),
        ("c.json", "[]", "no 'fx'"),
        ("c.json", FILES["ours.json"][:30], "bad JSON"),
        ("c.json", json.dumps({**OURS, "version": 3}), "upgrade"),
        ("c.json", json.dumps({**OURS, "fx": "500,5"}), "fx must be a finite number"),
        ("c.json", json.dumps({**OURS, "width": 640.5}), "integer"),
        ("c.json", json.dumps({"K": [1] * 9}), "0 0 1"),
        ("c.json", json.dumps({"1": OURS, "2": {**OURS, "fx": 9}}), "different cameras"),
        ("c.yaml", FILES["ros.yaml"][:-9], "bad YAML"),
        ("c.yaml", "K: [1, 2]", "9 numbers"),
        ("c.xml", "<opencv_storage>", "no element"),
    ],
)
def test_bad_files_are_named_in_one_line(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"{name}.*{cause}.*$"):
        read_camera(tmp_path / name)


def lines(matrix, between=" "):
    return "".join(between.join(map(str, row)) + "\n" for row in matrix)


K = np.array([[500.5, 0, 320.25], [0, 510, 240], [0, 0, 1]])
K4 = np.block([[K, np.zeros((3, 1))], [np.eye(4)[3:]]])
SCALARS = {"fx": 500.5, "fy": 510, "cx": 320.25, "cy": 240}
DEPTH_CAMERA = {"fx": 380, "fy": 380, "cx": 300, "cy": 200, "width": 848, "height": 480, "k1": 0.1}
UNSIZED = {
    "cam_K.txt": lines(K),
    "four.txt": "# intrinsics\n" + lines(K4, "\t"),
    "printed.txt": f"Camera matrix:\n{K}\n",
    "matrix.csv": lines(K, ", "),
    "german.csv": "Kamera;;\n" + lines(K, ";").replace(".", ","),
    "row.csv": "fx,fy,cx,cy\n500.5,510,320.25,240\n",
    "bare.txt": "500.5 510 320.25 240",
    "pairs.ini": "[DEPTH]\nfx=1\nfy=1\ncx=1\ncy=1\n[RGB]\nFx = 500.5\nFy = 510\nPPx = 320.25\nPPy = 240\n",
    "info.txt": f"m_depthIntrinsic = 9 0 1 0 9 1 0 0 1\nm_calibrationColorIntrinsic = {K4.ravel()}",
    "array.json": json.dumps(K.tolist()),
    "any_name.json": json.dumps({"pose": np.eye(4).tolist(), "proj": K.tolist()}),
    "sensor.intr": json.dumps({"_K": 0, **{f"_{key}": value for key, value in SCALARS.items()}}),
    "offsets.json": json.dumps({"fx": 500.5, "fy": 510, "x_offset": 320.25, "y_offset": 240}),
    "pairs.json": json.dumps({"focalLength": [500.5, 510], "principalPoint": [320.25, 240]}),
    "both.json": json.dumps({"depth": DEPTH_CAMERA, "color": {"intrinsics": SCALARS}, "board": {"width": 9}}),
    "suffixes.json": json.dumps({"K_depth": (K * [[2], [2], [1]]).tolist(), "K_rgb": K.tolist()}),
    "alias.yaml": f"first: &k {K.tolist()}\nrgb:\n  K: *k\n",
}


@pytest.mark.parametrize("name", UNSIZED)
def test_other_spellings(tmp_path, name):
    (tmp_path / name).write_text(UNSIZED[name])
    assert read_camera(tmp_path / name) == Camera(**SCALARS)


def test_matrices_as_arrays(tmp_path):
    np.save(tmp_path / "K.npy", K4)
    np.savez(tmp_path / "c.npz", mtx=K, dist=np.zeros((1, 5)), rvecs=np.zeros((20, 3, 1)))
    scipy.io.savemat(tmp_path / "c.mat", {"params": {"IntrinsicMatrix": K.T}, "poses": np.ones((3, 4, 9))})
    for name in ("K.npy", "c.npz", "c.mat"):
        assert read_camera(tmp_path / name) == Camera(**SCALARS)
    assert Frame(np.zeros((480, 640), np.uint8), None, K).camera == Camera(**SCALARS)


BENT = [-0.2, 0.1, 0.001, 0.002]
ROS = (
    f"width: 640\nheight: 480\ndistortion_model: plumb_bob\nK: {ROWS}\nP: [450,0,322,0,0,460,241,0,0,0,1,0]\n"
)
ORB = "%YAML:1.0\nCamera.type: PinHole\nCamera.width: 640\nCamera.height: 480\nCamera.RGB: 1\n" + "".join(
    f"Camera1.{key}: {value}\n"
    for key, value in zip(
        ["fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2"], [*CAMERA.intrinsics, *BENT], strict=True
    )
)
KALIBR = (
    "cam0:\n  intrinsics: [380, 380, 300, 200]\n  resolution: [848, 480]\n  rostopic: /camera/infra1/image\n"
    f"cam1:\n  camera_model: pinhole\n  intrinsics: [500, 510, 320, 240]\n  distortion_coeffs: {BENT}\n"
    "  distortion_model: radtan\n  resolution: [640, 480]\n  rostopic: /camera/color/image_raw\n"
)
DISTORTED = {
    "ros.yaml": f"{ROS}D: {BENT}\nbinning_x: 0\nroi:\n  x_offset: 0\n  width: 0\n  height: 0\n",
    "echo.txt": f"{ROS}D: {BENT}\n---\n",
    "orb.yaml": ORB,
    "kalibr.yaml": KALIBR,
    "realsense.json": json.dumps({**OURS, "model": "distortion.inverse_brown_conrady", "coeffs": [*BENT, 0]}),
    "zivid.yml": f"CameraIntrinsics:\n  CameraMatrix: {OURS}\n"
    "  Distortion: {K1: -0.2, K2: 0.1, P1: 0.001, P2: 0.002}",
    "printed.txt": f"width 640\nheight 480\ncamera matrix\n{lines([ROWS])}distortion\n{lines([BENT])}",
}


@pytest.mark.parametrize("name", DISTORTED)
def test_distortion_is_read(tmp_path, name):
    (tmp_path / name).write_text(DISTORTED[name])
    assert read_camera(tmp_path / name) == replace(CAMERA, distortion=BENT)


def test_lens_models(tmp_path):
    (tmp_path / "c.yaml").write_text(KALIBR.replace("radtan", "equidistant"))
    assert read_camera(tmp_path / "c.yaml") == replace(CAMERA, distortion=BENT, fisheye=True)
    (tmp_path / "c.yaml").write_text(KALIBR.replace("radtan", "fov"))
    with pytest.raises(ValueError, match="lens model, fov"):
        read_camera(tmp_path / "c.yaml")


def test_two_cameras_that_could_each_be_meant_are_both_named(tmp_path):
    (tmp_path / "c.yaml").write_text(KALIBR.replace("rostopic", "comment"))
    with pytest.raises(ValueError, match="'cam0' and 'cam1'"):
        read_camera(tmp_path / "c.yaml")


def test_ros_projection_binning_and_window(tmp_path):
    path, projection = tmp_path / "c.yaml", Camera(450, 460, 322, 241, 640, 480)
    path.write_text(f"{ROS}D: {BENT}")
    assert read_camera(path, rectified=True) == projection
    path.write_text(f"{ROS}D: [0, 0, 0, 0, 0]")
    assert read_camera(path) == projection
    path.write_text(
        f"{ROS}binning_x: 2\nbinning_y: 2\nroi: {{x_offset: 100, y_offset: 41, width: 400, height: 300}}"
    )
    assert read_camera(path) == Camera(225, 230, 111, 100, 200, 150)


@pytest.mark.parametrize(
    ("fields", "unit"),
    [
        ({"depth_units": 0.00025}, 0.00025),
        ({"depth_unit": "cm"}, 0.01),
        ({"factor_depth": 4000}, 0.00025),
        ({"png_depth_scale": 4000}, 0.00025),
        ({"RGBD.DepthMapFactor": 5000}, 0.0002),
        ({"depth": {"scale": 0.0001}}, 0.0001),
        ({"scale": 6553.5}, 1 / 6553.5),
        ({"scale": 0.5, "ORBextractor.scaleFactor": 1.2}, None),
        ({"cam_K": ROWS, "depth_scale": 0.01}, 0.00001),
    ],
)
def test_units_under_other_keys(tmp_path, fields, unit):
    (tmp_path / "c.json").write_text(json.dumps({**OURS, **fields}))
    assert read_camera_file(tmp_path / "c.json").view().depth_scale == pytest.approx(unit)
