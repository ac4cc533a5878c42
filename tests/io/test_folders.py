import json
import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

from rgbdseg import Camera, read_frame
from rgbdseg.calibration import Calibration
from rgbdseg.io.folders import labelled_frames, list_frames
from rgbdseg.registration import Lens

COLOR = np.full((2, 3, 3), 90, np.uint8)
DEPTH = np.full((2, 3), 1500, np.uint16)
IDS = np.array([[0, 1, 2], [255, 7, 0]], np.uint8)


@pytest.fixture
def put(tmp_path):
    def write(name, image=COLOR):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())
        return path

    return write


def test_frames_come_in_natural_order_without_stray_files(tmp_path, put):
    for name in ("a10.png", "a2.JPG", "B1.png", "3.v2.png", "._a2.png"):
        put(f"color/{name}")
    (tmp_path / "color/notes.txt").touch()
    (tmp_path / "color/old.png").mkdir()
    frames = list_frames(tmp_path)
    assert [files.name for files in frames] == ["3.v2", "a2", "a10", "B1"]
    assert frames[0].read().name == "3.v2"
    assert frames[0].read().depth is None


def test_files_pair_by_stem_and_survive_pickling(tmp_path, put):
    put("color/a.jpg")
    put("depth/a.TIFF", DEPTH)
    (tmp_path / "camera.json").write_text(json.dumps({"fx": 5, "fy": 5, "cx": 1, "cy": 1}))
    (files,) = pickle.loads(pickle.dumps(list_frames(tmp_path, depth_scale=0.002)))
    assert files.read().camera == Camera(5, 5, 1, 1)
    np.testing.assert_allclose(files.read().depth, 3, rtol=1e-6)
    assert list_frames(tmp_path, camera=Camera(9, 9, 1, 1))[0].camera.fx == 9


def test_a_missing_file_fails_only_its_own_frame(tmp_path, put):
    put("color/a.png")
    put("color/b.png")
    put("depth/a.png", DEPTH)
    put("labels/a.png", IDS)
    whole, lacking = labelled_frames(tmp_path)
    assert whole.read().shape == whole.read_truth()[0].shape
    with pytest.raises(FileNotFoundError, match=r"no depth map.*depth.b\.png"):
        lacking.read()
    with pytest.raises(FileNotFoundError, match=r"no labels.*labels.b\.png"):
        lacking.read_truth()


def test_bad_folders_are_refused(tmp_path, put):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        list_frames(tmp_path / "absent")
    with pytest.raises(ValueError, match="no frames"):
        list_frames(tmp_path)
    with pytest.raises(NotADirectoryError):
        list_frames(put("color/a.png"))
    with pytest.raises(ValueError, match="no labels"):
        list_frames(tmp_path)[0].read_truth()
    (tmp_path / "labels").mkdir()
    with pytest.raises(ValueError, match="no labels"):
        labelled_frames(tmp_path)
    put("color/a.jpg")
    with pytest.raises(ValueError, match=r"a\.jpg and .*a\.png"):
        list_frames(tmp_path)


@pytest.mark.parametrize(("dtype", "unscored"), [(np.uint8, True), (np.uint16, False)])
def test_255_is_unscored_in_8_bit_files_only(tmp_path, put, dtype, unscored):
    put("color/a.png")
    put("labels/a.png", IDS.astype(dtype))
    truth, void = labelled_frames(tmp_path)[0].read_truth()
    assert truth.dtype == np.int32
    assert truth.tolist() == [[0, 1, 2], [0 if unscored else 255, 7, 0]]
    assert void.tolist() == [[False] * 3, [unscored, False, False]]


def test_a_palette_png_gives_its_indices(tmp_path, put):
    put("color/a.png")
    path = put("labels/a.png", IDS)
    image = Image.fromarray(IDS)
    image.putpalette(np.random.default_rng(0).bytes(768))
    image.save(path)
    (files,) = labelled_frames(tmp_path)
    truth, void = files.read_truth()
    assert truth.tolist() == [[0, 1, 2], [0, 7, 0]]
    assert void.sum() == 1
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(ValueError, match="truncated"):
        files.read_truth()


@pytest.mark.parametrize(
    ("name", "image", "message"),
    [
        ("a.png", IDS.T.copy(), "is 2x3, but .* is 3x2"),
        ("a.png", np.random.default_rng(0).integers(0, 255, (9, 9, 3), np.uint8), "one flat colour"),
        ("a.tiff", IDS.astype(np.float32), "integer ids"),
        ("a.jpg", IDS, "JPEG"),
    ],
)
def test_bad_labels_are_refused(tmp_path, put, name, image, message):
    put("color/a.png")
    put(f"labels/{name}", image)
    with pytest.raises(ValueError, match=message):
        labelled_frames(tmp_path)[0].read_truth()


def test_a_real_set(data):
    frames = labelled_frames(data / "osd")
    assert len(frames) == 75
    assert frames[0].read().shape == frames[0].read_truth()[0].shape == (480, 640)


def test_timestamps_reach_the_frames(tmp_path, put):
    put("color/001.png")
    put("color/002.png")
    listing = tmp_path / "timestamps.csv"
    listing.write_bytes(b"\xef\xbb\xbfName, Timestamp \r\n001,12.5\r\n,\r\n")
    frames = list_frames(tmp_path)
    assert [files.read().timestamp for files in frames] == [12.5, None]
    assert frames[0].sources == [tmp_path / "color/001.png", listing]
    listing.write_text("name,timestamp\n001,12,5\n")
    with pytest.raises(ValueError, match=r"timestamps\.csv.*line 2"):
        list_frames(tmp_path)
    listing.write_text("name,timestamp\n1,12.5\n")
    assert [files.timestamp for files in list_frames(tmp_path)] == [12.5, None]
    listing.write_text("name,timestamp\n7,12.5\n")
    with pytest.raises(ValueError, match="names none of the frames"):
        list_frames(tmp_path)


@pytest.mark.parametrize("listed", [False, True])
def test_tum_pairs_by_time_in_its_own_unit(tmp_path, put, listed):
    for part, times in {"rgb": (0.1, 0.13, 0.5), "depth": (0.119, 0.3, 0.51)}.items():
        lines = ["# timestamp filename"]
        for index, time in enumerate(times):
            stamp = f"{1305031102 + time:.6f}"
            name = f"{part}/{index if listed else stamp}.png"
            put(
                name,
                np.full((480, 640), *((9, np.uint8) if part == "rgb" else (5000 * (index + 1), np.uint16))),
            )
            lines.append(f"{stamp} {name}")
        if listed:
            (tmp_path / f"{part}.txt").write_text("\n".join(lines))
    frames = [files.read() for files in list_frames(tmp_path)]
    assert [frame.timestamp - 1305031102 for frame in frames] == pytest.approx([0.13, 0.5], abs=1e-5)
    assert [frame.depth[0, 0] for frame in frames] == pytest.approx([1, 3])
    assert frames[0].camera.fx == 525
    assert list_frames(tmp_path, depth_scale=0.001)[0].read().depth[0, 0] == pytest.approx(5)


def test_bop_has_a_camera_and_unit_for_each_image(tmp_path, put):
    entries = {n: {"cam_K": [n, 0, 1, 0, n, 1, 0, 0, 1], "depth_scale": n / 10} for n in (1, 10)}
    (tmp_path / "scene_camera.json").write_text(json.dumps(entries))
    pairs = [(put(f"rgb/{n:06}.jpg"), put(f"depth/{n:06}.png", DEPTH)) for n in entries]
    listed = [files.read() for files in list_frames(tmp_path)]
    for frames in (listed, [read_frame(*pair, tmp_path / "scene_camera.json") for pair in pairs]):
        assert [frame.camera.fx for frame in frames] == [1, 10]
        assert [frame.depth[0, 0] for frame in frames] == pytest.approx([0.15, 1.5])


@pytest.mark.parametrize(
    ("value", "options"), [(5000, {"depth_scale": 0.0002}), (759, {"depth_format": "kinect-raw"})]
)
def test_a_calibration_registers_the_depth(tmp_path, put, value, options):
    lens = Lens(Camera(20, 20, 7.5, 5.5, 16, 12))
    Calibration(lens, lens, np.eye(3), [0, 0, 0.1]).save(tmp_path / "rig.json")
    put("color/a.png", np.zeros((12, 16, 3), np.uint8))
    put("depth/a.png", np.full((12, 16), value, np.uint16))
    (files,) = pickle.loads(pickle.dumps(list_frames(tmp_path, calibration=tmp_path / "rig.json", **options)))
    assert files.read().depth[6, 8] == pytest.approx(1.1, abs=1e-3)
    assert files.read().camera == lens.camera
    assert tmp_path / "rig.json" in files.sources
    with pytest.raises(ValueError, match="only one"):
        list_frames(tmp_path, calibration=tmp_path / "rig.json", camera=lens.camera)
