import json

import cv2
import numpy as np
import pytest

from rgbdseg import Camera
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
        ("c.json", json.dumps({**OURS, "version": 2}), "upgrade"),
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
