"""The forms that labels come in, and what the commands say about doubtful ones."""

import base64
import json
import shutil

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.folders import labelled_frames
from rgbdseg.io.frames import write_frame


@pytest.fixture(scope="module")
def scene():
    return synthetic.table(1, size=(160, 120))


@pytest.fixture
def folder(tmp_path, scene):
    write_frame(tmp_path / "set", "000007", scene.frame)
    (tmp_path / "set/labels").mkdir()
    return tmp_path / "set"


def save(folder, image, name="labels/000007.png"):
    (folder / name).parent.mkdir(exist_ok=True)
    cv2.imwrite(str(folder / name), image.astype(np.uint8))


def truth_of(folder, **options):
    return labelled_frames(folder, **options)[0].read_truth()


def assert_same_objects(found, truth):
    np.testing.assert_array_equal(found > 0, truth > 0)
    pairs = np.unique(np.c_[found.ravel(), truth.ravel()], axis=0)
    assert len(pairs) == np.unique(found).size == np.unique(truth).size


@pytest.mark.parametrize("behind", [0, 255])
def test_a_colour_for_each_object(folder, scene, command, behind):
    colors = np.random.default_rng(0).integers(1, 255, (scene.truth.max() + 1, 3))
    colors[0] = behind
    save(folder, colors[scene.truth])
    assert_same_objects(truth_of(folder, background=[0xFFFFFF])[0], scene.truth)
    assert ("--background 0xFFFFFF" in command("inspect", folder, "-o", folder.parent)[1]) == (behind == 255)
    save(folder, np.dstack([colors[scene.truth], (scene.truth > 0) * 255]))
    assert_same_objects(truth_of(folder)[0], scene.truth)


def test_a_mask_for_each_object_and_the_visible_ones_first(folder, scene):
    for index, number in enumerate(np.unique(scene.truth)[1:]):
        save(folder, (scene.truth == number) * 255, f"mask_visib/000007_{index:06}.png")
        save(folder, np.full(scene.truth.shape, 255), f"mask/000007_{index:06}.png")
    save(folder, scene.truth * 0, "mask_visib/000007_000099.png")  # an object that is wholly hidden
    truth, void = truth_of(folder)
    assert_same_objects(truth, scene.truth)
    assert not void.any()


@pytest.mark.parametrize("place", ["labels", "color"])
def test_labelme(folder, place):
    patch = base64.b64encode(cv2.imencode(".png", np.eye(2, dtype=np.uint8))[1]).decode()
    shapes = [
        {"label": "box", "group_id": 1, "points": [[2, 3], [9, 3], [9, 6], [2, 6]]},
        {"label": "box", "group_id": 1, "shape_type": "rectangle", "points": [[30, 9], [20, 5]]},
        {
            "label": "box",
            "group_id": None,
            "shape_type": "mask",
            "points": [[50, 60], [51, 61]],
            "mask": patch,
        },
        {"label": "__ignore__", "shape_type": "circle", "points": [[100, 100], [110, 100]]},
        {"label": "tip", "shape_type": "point", "points": [[70, 70]]},
    ]
    path = folder / place / "000007.json"
    path.write_text(json.dumps({"shapes": shapes, "imageWidth": 160, "imageHeight": 120}))
    expected = np.zeros((120, 160), int)
    expected[3:7, 2:10] = expected[5:10, 20:31] = 1
    expected[[60, 61], [50, 51]] = 2
    truth, void = truth_of(folder)
    np.testing.assert_array_equal(truth, expected)
    assert void.sum() == pytest.approx(np.pi * 10.5**2, rel=0.05)
    path.write_text(json.dumps({"shapes": shapes, "imageWidth": 320, "imageHeight": 240}))
    with pytest.raises(ValueError, match=r"000007\.json.*320x240"):
        truth_of(folder)
    path.write_text(json.dumps({"shapes": [{"label": "box"}]}))
    with pytest.raises(ValueError, match="lacks 'points'"):
        truth_of(folder)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco_agrees_with_its_own_tools(folder):
    tools = pytest.importorskip("pycocotools.mask")
    polygon = [[10.2, 10.7, 80.5, 20.1, 60.3, 70.9, 40, 30.5]]
    speckled = np.zeros((120, 160), np.uint8, order="F")
    speckled[80:, 100:] = np.random.default_rng(0).random((40, 60)) > 0.3
    packed = {"size": [120, 160], "counts": tools.encode(speckled)["counts"].decode()}
    annotations = [
        {"image_id": 4, "segmentation": polygon},
        {"image_id": 4, "segmentation": packed},
        {"image_id": 4, "segmentation": {"size": [120, 160], "counts": [0, 120, 19080]}, "iscrowd": 1},
        {"image_id": 5, "segmentation": [[0, 0, 99, 0, 99, 99]]},
    ]
    images = [{"id": 4, "file_name": "color\\000007.jpg"}, {"id": 5, "file_name": "other/000007.jpg"}]
    (folder / "labels/instances.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    truth, void = truth_of(folder)
    theirs = tools.decode(tools.frPyObjects(polygon, 120, 160))[..., 0] > 0
    assert ((truth == 1) != theirs).sum() < 0.02 * theirs.sum()
    np.testing.assert_array_equal(truth == 2, speckled)
    assert void.sum() == void[:, 0].sum() == 120


def test_our_coco_export_serves_as_labels(folder, command, tmp_path):
    command("segment", folder, "--export", "coco", "-o", tmp_path / "out")
    shutil.copy(tmp_path / "out/coco.json", folder)
    assert rgbdseg.evaluate(folder).mean["overlap_f"] == 1


@pytest.mark.parametrize("name", ["evaluate", "tune", "train"])
def test_labels_of_only_0_and_255_are_refused(folder, scene, command, tmp_path, name):
    save(folder, (scene.truth > 0) * 255)
    status, out, err = command(name, folder, "-o", tmp_path / "out")
    assert status == 1 and "255 means unscored" in err and "overlap" not in out


@pytest.mark.parametrize("number", [255, 99])
def test_other_background_ids_are_pointed_out_and_can_be_named(folder, scene, command, tmp_path, number):
    def evaluate(*words):
        _, out, _ = command("evaluate", folder, "-o", tmp_path / "out", *words)
        return out, json.loads((tmp_path / "out/scores.json").read_text())["mean"]

    save(folder, scene.truth)
    out, right = evaluate()
    assert "warning" not in out
    points = scene.frame.camera.unproject(*np.indices((120, 160))[::-1], scene.clean_depth)
    table = np.abs(points @ scene.support[:3] + scene.support[3]) < 0.003
    save(folder, np.where((scene.truth == 0) & (table | (number == 255)), number, scene.truth))
    assert f"--background {number}" in evaluate()[0]
    out, scores = evaluate("--background", f"200,{number}")
    assert scores == right and "warning" not in out
