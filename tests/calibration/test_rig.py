import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from calibration import rendered
from calibration.rendered import BOARD, TRUTH
from rgbdseg.calibration import Calibration
from rgbdseg.calibration.geometry import locate, project
from rgbdseg.registration import Lens

VIEW = rendered.view(rendered.POSES[5])


def test_a_frame_is_pinhole_and_its_depth_lies_on_the_board():
    frame = TRUTH.frame(VIEW.color, VIEW.raw, raw=True, name="a", timestamp=2.0)
    corners, pinhole = BOARD.find(frame.color), Lens(frame.camera)
    points = locate(BOARD, corners, pinhole)
    assert np.abs(project(points, pinhole) - corners).max() < 0.2
    centre = rendered.ROTATION @ rendered.POSES[5][3:] + rendered.TRANSLATION
    np.testing.assert_allclose(points.mean(axis=0), centre, atol=0.001)
    x, y = np.rint(corners).astype(int).T
    np.testing.assert_allclose(frame.depth[y, x], points[:, 2], atol=0.004)
    assert (frame.name, frame.timestamp) == ("a", 2.0)


def test_units_of_depth():
    generic = replace(TRUTH, disparity=None)
    for depth, raw in ((1.0, False), (np.uint16(1000), False), (np.uint16(759), True)):
        frame = generic.frame(VIEW.color, np.full((480, 640), depth), raw=raw)
        assert np.nanmedian(frame.depth) == pytest.approx(0.997, abs=0.002)


def test_refuses_other_sizes():
    with pytest.raises(ValueError, match="color is 320x240"):
        TRUTH.frame(VIEW.color[::2, ::2], VIEW.raw, raw=True)
    with pytest.raises(ValueError, match="depth is 320x240"):
        TRUTH.frame(VIEW.color, VIEW.raw[::2, ::2], raw=True)


def test_survives_a_file_with_a_bom_and_a_pickle(tmp_path):
    expected, path = TRUTH.frame(VIEW.color, VIEW.raw, raw=True), tmp_path / "é.json"
    TRUTH.save(path)
    path.write_text(path.read_text(), "utf-8-sig")
    assert len(pickle.dumps(TRUTH)) < 2000
    for copy in (Calibration.load(path), pickle.loads(pickle.dumps(TRUTH))):
        np.testing.assert_array_equal(copy.frame(VIEW.color, VIEW.raw, raw=True).depth, expected.depth)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"translation": [-25, 0, 0]}, "metres"),
        ({"rotation": np.diag([1, 1, -1]).tolist()}, "rotation matrix"),
        ({"disparity": [-0.003, 3.1]}, "c0"),
        ({"depth": {}}, "has no 'fx'"),
    ],
)
def test_refuses_bad_fields(tmp_path, change, message):
    path = tmp_path / "c.json"
    TRUTH.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        Calibration.load(path)


@pytest.mark.parametrize("name", ["c.json", "c.yml"])
@pytest.mark.parametrize("data", [b"", b"[1]", b"\x89PNG", b"%YAML:1.0\nR: [1,", b"%YAML:1.0\nR: 1"])
def test_refuses_other_files_by_name(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=name):
        Calibration.load(tmp_path / name)
