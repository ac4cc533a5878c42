"""All that release 0.1.0 stored must open whole."""

import csv
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Camera, Segmentation
from rgbdseg.batch import segment_folder
from rgbdseg.calibration import Calibration
from rgbdseg.io.cameras import read_camera
from rgbdseg.io.folders import list_frames
from rgbdseg.methods.models import load_model
from rgbdseg.sensors import open_source

RELEASED = Path(__file__).with_name("released")
CAMERA = Camera(262.5, 262.5, 159.5, 119.5)


def document(name):
    return json.loads((RELEASED / name).read_text())


def image(name):
    return cv2.imread(str(RELEASED / name), cv2.IMREAD_UNCHANGED)


def assert_is_stored_in(folder, result):
    index = document(f"{folder}/result.json")
    np.testing.assert_array_equal(result.labels, image(f"{folder}/labels.png"))
    np.testing.assert_array_equal(result.objects, image(f"{folder}/objects.png"))
    assert dict(enumerate(result.confidence[1:], 1)) == pytest.approx(
        {int(id): value for id, value in index["confidence"].items()}, abs=1e-5
    )
    assert result.support == pytest.approx(index["support"], abs=1e-6)
    assert result.of_leaves == index["of_leaves"]


@pytest.mark.parametrize("number", [0, 1])
def test_the_model_gives_the_results_that_it_gave_then(number, tmp_path):
    """This also fails if a feature keeps its name and changes its value or its scale."""
    frame = list_frames(RELEASED / "recording")[number].read()
    load_model(RELEASED / "model.npz").save(tmp_path / "again.npz")
    for model in (RELEASED / "model.npz", tmp_path / "again.npz"):
        assert_is_stored_in(f"batch/{number}", rgbdseg.segment(frame, method=rgbdseg.Objects(model=model)))


@pytest.mark.parametrize(("cell", "kind"), [(5, "objects"), (4, "leaves"), (6, None)])
def test_the_kind_of_a_model_follows_from_its_cell(cell, kind, tmp_path):
    with np.load(RELEASED / "model.npz") as arrays:
        np.savez(tmp_path / "model.npz", **{**arrays, "cell": cell})
    assert load_model(tmp_path / "model.npz").kind == kind


def test_the_calibration():
    stored, calibration = document("calibration.json"), Calibration.load(RELEASED / "calibration.json")
    for name, lens in (("color", calibration.color), ("depth", calibration.depth)):
        assert list(lens.distortion) == stored[name].pop("distortion")
        assert lens.camera == Camera(**stored[name])
    np.testing.assert_array_equal(calibration.rotation, stored["rotation"])
    np.testing.assert_array_equal(calibration.translation, stored["translation"])


def test_the_settings():
    method = rgbdseg.read_settings(RELEASED / "settings.json")
    assert method == rgbdseg.Potts(**document("settings.json")["settings"])


def test_the_camera():
    assert read_camera(RELEASED / "recording/camera.json") == CAMERA


def test_the_recording():
    with open_source(str(RELEASED / "recording")) as source:
        frames = list(source)
    assert [frame.timestamp for frame in frames] == [0, 0.033333]
    for number, frame in enumerate(frames):
        assert frame.camera.intrinsics == CAMERA.intrinsics
        np.testing.assert_array_equal(frame.color, image(f"recording/color/{number}.png")[..., ::-1])
        np.testing.assert_allclose(
            np.nan_to_num(frame.depth), image(f"recording/depth/{number}.png") / 1000, 1e-6
        )


def test_the_result_with_its_frame():
    result = Segmentation.load(RELEASED / "result_leaves")
    assert_is_stored_in("result_leaves", result)
    assert result.frame.camera == Camera(**document("result_leaves/result.json")["camera"])
    with np.load(RELEASED / "result_leaves/frame.npz") as arrays:
        np.testing.assert_array_equal(result.frame.color, arrays["color"])
        np.testing.assert_array_equal(result.frame.depth, arrays["depth"])
    rows = list(csv.DictReader((RELEASED / "result_leaves/segments.csv").read_text().splitlines()))
    measured = [(leaf["id"], leaf["area_px"]) for leaf in result.measure()]
    assert measured == [(int(row["id"]), int(row["area_px"])) for row in rows]


def test_the_batch_opens_and_can_be_run_again(tmp_path):
    for files in list_frames(RELEASED / "recording"):
        frame = files.read()
        assert_is_stored_in(f"batch/{frame.name}", Segmentation.load(RELEASED / "batch" / frame.name, frame))
    output = shutil.copytree(RELEASED / "batch", tmp_path / "batch")
    outcome = segment_folder(RELEASED / "recording", output, workers=1)
    assert (outcome.written + outcome.reused, outcome.failures, outcome.edited) == (2, {}, {})
