"""Mock clones are laid out with paths that the real repositories have."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from rgbdseg.io.folders import list_frames

SCRIPTS = Path(__file__).resolve().parents[2] / "datasets"
sys.path.append(str(SCRIPTS))

import decoding  # noqa: E402
from manifest import describe, read_manifest  # noqa: E402
from rebuild import rebuild  # noqa: E402
from sources import SETS  # noqa: E402

COLOR = np.random.default_rng(0).integers(256, size=(24, 32, 3), dtype=np.uint8)
DEPTH = np.random.default_rng(1).integers(400, 900, (24, 32), dtype=np.uint16)
LABELS = np.zeros((24, 32), np.uint8)
LABELS[2:9, 3:11], LABELS[12:20, 15:30] = 2, 1
PAINTED = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255)], np.uint8)[LABELS]
POSE = np.array([[0, 1, 0, 0.5], [-1, 0, 0, 0.25], [0, 0, 1, 2], [0, 0, 0, 1]])
POSE_TEXT = "\n".join(" ".join(map(str, row)) for row in POSE)
CORNERS = [[(3, 2), (10, 2), (10, 8), (3, 8)], [(15, 12), (29, 12), (29, 19), (15, 19)]]
POLYGONS = {"annotations": [{"polygon": {"path": [{"x": x, "y": y} for x, y in one]}} for one in CORNERS]}
SHELF, LEAVES = "data/sample/scene-0000", "Datasets/Mask_rcnn_training_dataset"

CLONES = {
    ("ycbv", "0001"): {
        "Example Scenes/0001/000002-color.png": ~COLOR,
        "Example Scenes/0001/000004-color.png": COLOR,
        "Example Scenes/0001/000004-depth.png": DEPTH * 10,
        "Example Scenes/0001/000004-label.png": LABELS * 7,
    },
    ("shelf", "frame-000003"): {
        f"{SHELF}/frame-000003.color.png": COLOR,
        f"{SHELF}/frame-000003.depth.png": (DEPTH * 10 << 3) | (DEPTH * 10 >> 13),
        f"{SHELF}/segm/frame-000003.segm.png": LABELS * 6,
    },
    ("komatsuna", "00_000_00"): {
        "Image_data/KOMATSUNA/rgbd_plant/rgb_00_000_00.png": COLOR,
        "Image_data/KOMATSUNA/rgbd_label/label_00_000_00.png": PAINTED,
    },
    ("plants/komatsuna_days", "00_00_000_03"): {
        "multi_plant/rgb_00_00_000_03.png": COLOR,
        "multi_label/label_00_00_000_03.png": PAINTED,
    },
    ("plants/fluorescence", "1"): {
        f"{LEAVES}/Images/1.png": COLOR,
        f"{LEAVES}/Annotations/1.json": json.dumps(POLYGONS),
        f"{LEAVES}/Annotations/11.json": "{}",
    },
    ("plants/lettuce", "2024-03-13_14_17_28"): {
        "Sample_Images/RGB_Images_Sample/image_2024-03-13 14_17_28.png": COLOR,
        "Trait_Extraction/Sample_Images/DEPTH_Images_Sample/depthimg_2024-03-13 14_17_28.png": DEPTH,
    },
    ("scenes/icbin", "3_0001"): {
        "cxx_3d_seg/test/3/rgb/0001.png": COLOR,
        "cxx_3d_seg/test/3/depth/0001.png": DEPTH,
    },
    ("scenes/nyu_rooms", "0002"): {"NYUDv2/val/color/0002.png": COLOR, "NYUDv2/depth/000002.png": DEPTH},
    ("scenes/single_objects", "sugar"): {"demo/data/sugar.npy": {"image": COLOR, "depth": DEPTH / 1000}},
    ("sequences/mug", "000001"): {
        "data/000001_rgb.png": COLOR,
        "data/000001_depth.png": DEPTH,
        "data/000001_pose.txt": POSE_TEXT,
    },
    ("sequences/shelf", "000001"): {
        f"{SHELF}/frame-000001.color.png": COLOR,
        f"{SHELF}/frame-000001.depth.png": DEPTH * 10,
        f"{SHELF}/cam.info.txt": f"# for frame-000000\n{'0 ' * 16}\n# for frame-000001\n{POSE_TEXT}\n#",
    },
}


def lay_out(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        elif isinstance(content, dict):
            np.save(path, content)
        else:
            Image.fromarray(content).save(path)
    return folder


def mock(tmp_path, name, frame):
    """The clone's folder, and the arguments of `rebuild`."""
    origin = SETS[name][0]
    parts = {"color": COLOR, "depth": DEPTH, "labels": LABELS}
    files = {f"{part}/{frame}.png": image for part, image in parts.items() if getattr(origin, part)}
    files["camera.json"] = '{"fx": 30, "fy": 30, "cx": 16, "cy": 12}'
    entry = describe(lay_out(tmp_path / "expected", files))
    clone = lay_out(tmp_path / "clones" / origin.repository, CLONES[name, frame])
    return clone, (entry, [origin], tmp_path / "clones", tmp_path / "out")


@pytest.mark.parametrize(("name", "frame"), CLONES)
def test_a_set_is_rebuilt_as_it_was(tmp_path, name, frame):
    _, arguments = mock(tmp_path, name, frame)
    assert rebuild(*arguments)
    assert describe(tmp_path / "out") == arguments[0]
    np.testing.assert_array_equal(list_frames(tmp_path / "out")[0].read().color, COLOR)
    if SETS[name][0].poses:
        np.testing.assert_array_equal(np.loadtxt(tmp_path / "out" / "poses" / f"{frame}.txt"), POSE)
    with pytest.raises(FileExistsError):
        rebuild(*arguments)


def test_files_that_later_commits_changed_or_deleted_are_found(tmp_path):
    clone, arguments = mock(tmp_path, "ycbv", "0001")

    def commit():
        for words in (["init"], ["add", "-A"], ["commit", "-m", "files"]):
            identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
            subprocess.run(["git", "-C", clone, *identity, *words], check=True, capture_output=True)

    commit()
    shutil.rmtree(clone / "Example Scenes")
    lay_out(clone, {"Example Scenes/0001/000004-label.png": LABELS // 2})
    commit()
    assert rebuild(*arguments)
    assert describe(tmp_path / "out") == arguments[0]


def test_other_labels_are_reported(tmp_path, capsys):
    clone, arguments = mock(tmp_path, "ycbv", "0001")
    lay_out(clone, {"Example Scenes/0001/000004-label.png": LABELS // 2})
    assert rebuild(*arguments)
    assert "1 of 1 frames; labels differs from the checksum in 1\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("part", "image", "cause"),
    [("depth", DEPTH * 3, "median depth"), ("color", COLOR // 2, "2 files could be")],
)
def test_an_unknown_unit_or_an_unsure_frame_is_left_out(tmp_path, capsys, part, image, cause):
    clone, arguments = mock(tmp_path, "ycbv", "0001")
    lay_out(clone, {f"Example Scenes/0001/000004-{part}.png": image})
    assert not rebuild(*arguments)
    assert cause in capsys.readouterr().out
    assert not (tmp_path / "out").exists()


def test_a_pickle_may_hold_only_arrays(tmp_path):
    lay_out(tmp_path, {"frame.npy": {"image": os.getcwd}})
    with pytest.raises(ValueError, match="not an array"):
        decoding.color((tmp_path / "frame.npy").read_bytes(), ".npy")


def test_without_the_clones_it_says_how_to_get_them(tmp_path):
    run = subprocess.run(
        [sys.executable, SCRIPTS / "rebuild.py", tmp_path, tmp_path], capture_output=True, text=True
    )
    assert run.returncode == 1
    assert run.stdout.count("not built: run git clone") == len(SETS)


def test_the_manifest_has_what_each_origin_needs():
    manifest = read_manifest()
    for name, origins in SETS.items():
        for frame, wanted in manifest[name]["frames"].items():
            for origin in origins:
                groups = re.findall(r"\\(\d)", f"{origin.depth} {origin.labels} {origin.poses}")
                assert max(map(int, groups), default=0) <= origin.color_pattern(frame).groups
                assert all(part in wanted for part in ("depth", "labels") if getattr(origin, part))


@pytest.mark.parametrize(
    ("name", "frame", "published", "place"),
    [
        ("osd", "learn0", "mosd", "segmentation/mOSD/learn"),
        ("scenes/cleargrasp", "000000080-opaque", "exr", "data/sample_dataset/real-val/d435"),
    ],
)
def test_published_files_give_the_frames_that_were_measured(data, tmp_path, name, frame, published, place):
    shutil.copytree(data / "formats" / published, tmp_path / SETS[name][0].repository / place)
    entry = read_manifest()[name]
    entry["frames"] = {frame: entry["frames"][frame]}
    assert rebuild(entry, SETS[name], tmp_path, tmp_path / "out")
    assert describe(tmp_path / "out") == entry
    for path in (tmp_path / "out").glob("*/*"):
        expected = cv2.imread(str(data / name / path.parent.name / path.name), cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), expected)
