"""Folders as public data sets and users' recorders lay them out."""

import json
import shutil

import cv2
import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from rgbdseg import synthetic
from rgbdseg.io.folders import labelled_frames, list_frames

K = np.array([[60.0, 0, 31.5], [0, 60, 23.5], [0, 0, 1]])
CAMERA = {"fx": 60, "fy": 60, "cx": 31.5, "cy": 23.5}


@pytest.fixture(scope="module")
def rendered():
    scenes = [synthetic.table(seed, size=(64, 48)) for seed in range(3)]
    return [
        (one.frame.color, np.rint(np.nan_to_num(one.frame.depth) * 1000).astype("u2"), one.truth.astype("u1"))
        for one in scenes
    ]


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".json":
            path.write_text(json.dumps(content))
        elif path.suffix == ".npy":
            np.save(path, content)
        elif path.suffix == ".mat":
            savemat(path, content)
        elif isinstance(content, str):
            path.write_text(content)
        elif path.suffix in (".txt", ".log"):
            np.savetxt(path, content)
        else:
            path.write_bytes(cv2.imencode(path.suffix.lower(), content)[1].tobytes())

    return write


@pytest.fixture
def lay(put, rendered):
    """Writes three frames. In the patterns for colour, depth and labels, 0 is a number and 1 a word."""

    def write(*patterns):
        for number, (word, images) in enumerate(zip(("ant", "bee", "cat"), rendered, strict=True)):
            for pattern, image in zip(patterns, images, strict=False):
                if pattern:
                    put(pattern.format(number, word), image)

    return write


@pytest.fixture
def check(rendered):
    def compare(frames, *, labels=False):
        assert len(frames) == len(rendered)
        for files, (_, depth, truth) in zip(frames, rendered, strict=True):
            np.testing.assert_allclose(np.nan_to_num(files.read().depth), depth / 1000, rtol=1e-6)
            if labels:
                np.testing.assert_array_equal(files.read_truth()[0], truth)

    return compare


@pytest.mark.parametrize(
    ("patterns", "name"),
    [
        (("rgb/{0:06}.png", "depths/{0:06}.png", "label/{0:06}.png"), "000001"),
        (("color/{0}.png", "aligned_depth_to_color/{0}.png", "instance-filt/{0}.png"), "1"),
        (("Colour/{1}.JPG", "Depth/{1}.png", "Masks/{1}.png"), "bee"),
        (("JPEGImages/{0}.jpg", "depth/{0:04}.png", "Annotations/{0}.png"), "1"),
        (("left/{0}.png", "depth/{0}.png"), "1"),
        (("rgb/rgb_{0}.png", "depth/depth_{0}.png", "semantic_class/semantic_class_{0}.png"), "rgb_1"),
        (("frame-{0:06}.color.jpg", "frame-{0:06}.depth.png"), "frame-000001"),
        (("{0:06}-color.png", "{0:06}-depth.png", "{0:06}-label.png"), "000001"),
        (("color_{0}.png", "depth_{0}.npy"), "1"),
        (("{1}RGB.png", "{1}Depth.tiff", "{1}Mask.png"), "bee"),
        (("mask_{0}_rgb.png", "mask_{0}_depth.png"), "mask_1"),
        (("{1}.png", "{1}_depth.png", "{1}_mask.png"), "bee"),
        (("{0}.jpg", "{0}.png"), "1"),
        (("rgb_{0:05}.jpg", "sync_depth_{0:05}.png"), "00001"),
        (("{0:04}-c1.jpg", "{0:04}-d.pgm"), "0001-c1"),
        (("r-131516670{0}.129542-24661.ppm", "d-131516670{0}.123456-24650.pgm"), "r-1315166701.129542-24661"),
        (("rgb/170000000{0}100000000.png", "depth/170000000{0}108000000.png"), "1700000001100000000"),
        (("room0/results/frame{0:06}.jpg", "room0/results/depth{0:06}.png"), "frame000001"),
        (("depth_test/{0}_color.png", "depth_test/{0}_depth.png"), "1"),
        (("color/depth_{1}.png", "depth/depth_{1}.png", "labels/depth_{1}.png"), "depth_bee"),
        (("{0:04}/color.png", "{0:04}/depth.png", "{0:04}/label.png"), "0001"),
        (("test/{0}/rgb/0.png", "test/{0}/depth/0.png"), "1_0"),
        (("images/{1}/0.png", "depth/{1}/0.png", "labels/{1}/0.png"), "bee_0"),
        (("camera/color/image_raw/{0}.png", "camera/depth/image_rect_raw/{0}.png"), "1"),
    ],
)
def test_one_rule_pairs_them_all(tmp_path, lay, put, check, patterns, name):
    lay(*patterns)
    put("camera.json", CAMERA)
    frames = list_frames(tmp_path)
    check(frames, labels=len(patterns) == 3)
    assert (frames[1].name, frames[1].camera.fx, frames.notes.left_out) == (name, 60, {})


def test_other_pictures_and_litter_are_no_frames(tmp_path, lay, put, check, rendered):
    lay("{0}_color.png", "{0}_depth.png", "{0}_label.png")
    for pattern in ("{0}_coord.png", "{0}_depth_vis.png", "{0}_depth.jpg", "{0}_label_color.png"):
        lay(pattern)
    for name in ("._0_color.png", "__MACOSX/color/0.png", "mesh/texture.png", "preview.jpg"):
        put(name, rendered[0][0])
    put("Thumbs.db", "x")
    (tmp_path / "loop").symlink_to(tmp_path)
    check(list_frames(tmp_path), labels=True)


@pytest.mark.parametrize("output", ["out", "."])
def test_our_output_inside_the_input_is_no_input(tmp_path, lay, command, output):
    lay("a/{0}.jpg", "a/{0}.png")
    before = list_frames(tmp_path)
    for _ in range(2):
        assert (
            command("segment", tmp_path, "--keep-frames", "--export", "coco", "-o", tmp_path / output)[0] == 0
        )
        assert command("inspect", tmp_path, "-o", tmp_path / output)[0] == 0
    assert list_frames(tmp_path) == before


@pytest.mark.parametrize(
    ("second", "ignored"),
    [
        (("rgb/{0}.png",), "rgb"),
        ((None, "aligned_depth/{0}.png"), "aligned_depth/"),
        ((None, "depth/{0}.npy"), "*.npy"),
    ],
)
def test_two_readings_are_both_named(tmp_path, lay, check, second, ignored):
    lay("color/{0}.png", "depth/{0}.png")
    lay(*second)
    with pytest.raises(ValueError, match=r"could both be.*--ignore") as error:
        list_frames(tmp_path)
    assert ignored.strip("*/") in str(error.value)
    check(list_frames(tmp_path, ignore=ignored))


def test_two_kinds_of_depth_in_a_flat_folder_are_two_readings(tmp_path, lay):
    lay("{0}_RGB.png", "{0}_perfect_depth.tiff")
    lay(None, "{0}_stereo_depth.tiff")
    with pytest.raises(ValueError, match=r"perfect_depth.*stereo_depth"):
        list_frames(tmp_path)


def test_the_plain_folder_wins_and_the_other_is_named(tmp_path, lay):
    lay("color/{0}.png", "depth/{0}.png")
    lay("depth_color/{0}.png", "depth_raw/{0}.png")
    frames = list_frames(tmp_path)
    assert frames[0].depth.parent.name == "depth"
    assert ["depth_raw" in text for text in frames.notes.warnings] == [True]


def test_names_with_nothing_in_common_are_not_paired_by_order(tmp_path, lay):
    lay("color/{1}.png", "depth/{0}.png")
    with pytest.raises(ValueError, match=r"no depth map pairs.*0\.png.*ant\.png"):
        list_frames(tmp_path)


def test_two_sets_of_labels_stop_only_what_needs_labels(tmp_path, lay, check):
    lay("color/{0}.png", "depth/{0}.png", "mask_anna/{0}.png")
    lay(None, None, "mask_ben/{0}.png")
    check(list_frames(tmp_path))
    with pytest.raises(ValueError, match=r"mask_anna and .*mask_ben"):
        labelled_frames(tmp_path)


@pytest.mark.parametrize("pattern", ["depth/{0}.png", "{0}.png", "scan_{0}_depth.npy"])
def test_depth_alone(tmp_path, lay, put, check, pattern):
    lay(None, pattern)
    put("intrinsic_depth.txt", K)
    check(frames := list_frames(tmp_path))
    assert frames[0].camera.fx == 60


def test_bundles(tmp_path, rendered, check):
    for number, (color, depth, _) in enumerate(rendered):
        np.savez(tmp_path / f"{number}.npz", rgb=color, depth=depth, K=K)
    check(frames := list_frames(tmp_path))
    assert frames[0].read().camera.fx == 60


@pytest.mark.parametrize(
    "files",
    [
        {"cam_K.txt": K},
        {"camK.npy": K, "cam0_wrt_table.npy": np.eye(4)},
        {"Intrinsics.json": CAMERA, "scene_gt.json": {"0": []}},
        {"d435.json": CAMERA, "notes.json": [1]},
        {"camera.json": CAMERA, "camera-intrinsics.txt": K},
        {
            "intrinsic/intrinsic_color.txt": np.block([[K, np.zeros((3, 1))], [np.eye(4)[3]]]),
            "intrinsic/intrinsic_depth.txt": K * [2, 2, 1],
            "intrinsic/extrinsic_color.txt": np.eye(4),
        },
        {f"meta/{number}.mat": {"intrinsic_matrix": K, "factor_depth": 1000} for number in range(3)},
    ],
)
def test_the_camera_is_found(tmp_path, lay, put, files):
    lay("rgb/{0}.png", "depth/{0}.png")
    for name, content in files.items():
        put(name, content)
    frames = list_frames(tmp_path)
    assert [files.camera.intrinsics for files in frames] == [(60, 60, 31.5, 23.5)] * 3
    assert frames.notes.warnings == []


def test_a_frame_may_have_its_own_camera_and_fails_alone_with_it(tmp_path, lay, put):
    lay("color/{1}.png", "depth/{1}.png")
    put("camera.json", CAMERA)
    put("cameras/bee.json", CAMERA | {"fx": 70})
    assert [files.camera.fx for files in list_frames(tmp_path)] == [60, 70, 60]
    put("cameras/ant.json", {"fx": 1})
    ant, bee, _ = list_frames(tmp_path)
    assert bee.read().camera.fx == 70
    with pytest.raises(ValueError, match=r"ant\.json"):
        ant.read()


def test_cameras_that_disagree_are_both_named(tmp_path, lay, put):
    lay("color/{0}.png", "depth/{0}.png")
    put("camera.json", CAMERA)
    put("intrinsics.json", CAMERA | {"fx": 70})
    with pytest.raises(ValueError, match=r"camera\.json and .*intrinsics\.json"):
        list_frames(tmp_path)
    assert list_frames(tmp_path, camera=tmp_path / "intrinsics.json")[0].camera.fx == 70


def test_a_camera_outside_the_folder_is_taken_only_if_it_fits(tmp_path, lay, put):
    lay("room0/results/frame{0}.jpg", "room0/results/depth{0}.png")
    lay("own/color/{0}.png", "own/depth/{0}.png")
    put("cam_params.json", {"camera": CAMERA | {"w": 64, "h": 48, "scale": 6553.5}})
    frames = list_frames(tmp_path / "room0")
    assert frames[0].read().depth_scale == pytest.approx(1 / 6553.5)
    assert "cam_params.json" in frames.notes.warnings[0]
    assert list_frames(tmp_path / "own")[0].camera is None
    put("cam_params.json", {"fx": 525, "fy": 525, "cx": 320, "cy": 240})
    assert list_frames(tmp_path / "room0")[0].camera is None


def test_unix_times_alone_make_no_tum_sequence(tmp_path, lay, put, check, rendered):
    lay("rgb/170000000{0}.100000.png", "depth/170000000{0}.110000.png")
    put("rgb/1700000001.500000.png", rendered[0][0])
    check(frames := list_frames(tmp_path))
    assert (frames[1].camera, frames[1].timestamp) == (None, 1700000001.1)
    assert frames.notes.left_out == {"no depth map within 20 ms": [tmp_path / "rgb/1700000001.500000.png"]}
    for number, (_, depth, _) in enumerate(rendered):
        put(f"depth/170000000{number}.110000.png", depth * 5)
    check(list_frames(tmp_path))


TURNS = Rotation.random(3, random_state=0)
POSES = np.array(
    [np.block([[turn, np.c_[[n, 2, 3]]], [np.eye(4)[3]]]) for n, turn in enumerate(TURNS.as_matrix())]
)
INVERSES = np.linalg.inv(POSES)


@pytest.mark.parametrize(
    "files",
    [
        {f"pose/{n}.txt": pose for n, pose in enumerate(POSES)},
        {f"frame-{n:06}.pose.txt": pose[:3] for n, pose in enumerate(POSES)},
        {"traj.txt": np.vstack([POSES.reshape(3, 16), np.eye(4).ravel()])},
        {"camera_poses.npy": POSES},
        {
            "trajectory.log": "".join(
                "0 0 1\n" + "".join(" ".join(map(str, row)) + "\n" for row in p) for p in POSES
            )
        },
        {
            "groundtruth.txt": np.c_[[5.001, 6, 7], POSES[:, :3, 3], TURNS.as_quat()][::-1],
            "timestamps.csv": "name,timestamp\n0,5\n1,6\n2,7\n",
        },
        {
            "scene_camera.json": {
                n: {"cam_K": K.tolist(), "cam_R_w2c": m[:3, :3].tolist(), "cam_t_w2c": list(m[:3, 3] * 1000)}
                for n, m in enumerate(INVERSES)
            }
        },
    ],
)
def test_poses_go_from_camera_to_world(tmp_path, lay, put, files):
    lay("rgb/{0}.png", "depth/{0}.png")
    put("annotated_poses/0.txt", np.eye(4))
    for name, content in files.items():
        put(name, content)
    frames = list_frames(tmp_path)
    np.testing.assert_allclose([files.pose for files in frames], POSES, atol=1e-9)
    assert frames.notes.warnings == []


def test_a_lost_pose_is_none_and_a_bad_file_is_named(tmp_path, lay, put):
    lay("rgb/{0}.png", "depth/{0}.png")
    for number, pose in enumerate([POSES[0], np.full((4, 4), -np.inf), POSES[2]]):
        put(f"pose/{number}.txt", pose)
    assert [files.pose is None for files in list_frames(tmp_path)] == [False, True, False]
    shutil.rmtree(tmp_path / "pose")
    put("traj.txt", "1 2 3\nfour\n")
    assert "line 2 of" in list_frames(tmp_path).notes.warnings[0]


def test_a_scene_keeps_its_own_files_whatever_it_is_called(tmp_path, lay, put):
    for number, name in enumerate(["depth_scan", "frames"]):
        lay(name + "/rgb/{0}.png", name + "/depth/{0}.png")
        put(f"{name}/camera.json", CAMERA | {"fx": 60 + number})
        put(f"{name}/traj.txt", POSES.reshape(3, 16))
    found = [(files.scene, files.camera.fx, files.pose[0, 3]) for files in list_frames(tmp_path)]
    assert found == [(name, fx, n) for name, fx in (("depth_scan", 60), ("frames", 61)) for n in range(3)]


@pytest.mark.parametrize(
    "patterns",
    [("color/{0}.png", "depth/{0}.bin"), ("{0}_rgb.png", "{0}_depth.h5"), ("rgb/{0}.heic", "depth/{0}.png")],
)
def test_a_format_that_is_not_read_is_named_and_not_passed_over(tmp_path, lay, put, patterns):
    lay(*(pattern if pattern.endswith(".png") else None for pattern in patterns))
    (odd,) = (pattern for pattern in patterns if not pattern.endswith(".png"))
    for number in range(3):
        put(odd.format(number), "?" * 99)
    with pytest.raises(ValueError, match=odd.format(0)):
        list_frames(tmp_path)[0].read()
