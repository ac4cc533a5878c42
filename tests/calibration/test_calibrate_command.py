import json
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from calibration import rendered
from rgbdseg import sensors
from rgbdseg.calibration import Calibration
from rgbdseg.calibration.capture import capture
from rgbdseg.io.cameras import read_camera

BOARD = ("--board", "8x6", "--square", 0.04)


def held(views, times=3):
    return iter([(view.color, view.ir, view.raw) for view in views for _ in range(times)]).__next__


def test_captures_and_calibrates_again_from_the_saved_views(command, monkeypatch, tmp_path):
    kinect = SimpleNamespace(calibration_view=held(rendered.views()))
    monkeypatch.setattr(sensors, "Kinect", lambda device: nullcontext(kinect))
    monkeypatch.chdir(tmp_path)
    status, out, _ = command("calibrate", "views", *BOARD, "--capture", 8)
    assert status == 0
    assert "saved view 0007, 8 of 8" in out
    assert len(json.loads((tmp_path / "calibration.json").read_text())["report"]["errors"]) == 8

    (tmp_path / "views/ir/0001.png").unlink()
    assert "--overwrite" in command("calibrate", "views", *BOARD)[2]
    assert "rejected 0001: no ir image" in command("calibrate", "views", *BOARD, "--overwrite")[1]
    rig = Calibration.load("calibration.json")
    assert rendered.pose_error(rig)[1] < 0.5
    assert rig.depth.camera.cx == pytest.approx(rendered.DEPTH.camera.cx, abs=1)

    colors = sorted(tmp_path.glob("views/color/*"))
    assert command("calibrate", "--color", *colors, *BOARD, "-o", "camera.json")[0] == 0
    assert read_camera("camera.json").fx == pytest.approx(525, abs=1)
    assert "overwrite" in command("calibrate", "views", *BOARD, "-o", colors[0])[2]
    assert command("calibrate", "--color", *colors[:3], *BOARD, "-o", "weak.json")[0] == 1
    assert not (tmp_path / "weak.json").exists()


def test_capture_waits_for_a_still_board_and_keeps_earlier_views(tmp_path):
    a, b, c = rendered.views()[:3]
    assert list(capture(held([a, b, c, c], 1), rendered.BOARD, tmp_path, 1)) == [
        "hold still",
        "saved view 0000, 1 of 1",
    ]
    assert list(capture(held([a]), rendered.BOARD, tmp_path, 1))[-1] == "saved view 0001, 1 of 1"


def test_capture_gives_up(tmp_path):
    blank = np.zeros((48, 64), np.uint8)
    with pytest.raises(TimeoutError, match="show the whole board"):
        list(capture(lambda: (blank, blank, blank), rendered.BOARD, tmp_path, 1, patience=0.05))


def test_pose_from_a_file_of_pairs(command, tmp_path):
    known, pairs, output = (tmp_path / name for name in ("known.json", "pairs.csv", "new.json"))
    Calibration(rendered.COLOR, rendered.DEPTH, np.eye(3), np.zeros(3)).save(known)
    header = "ir_x, ir_y, depth, color_x, color_y"
    np.savetxt(
        pairs, rendered.pairs(rendered.DEPTH), delimiter=",", header=header, comments="", encoding="utf-8-sig"
    )
    assert command("calibrate", "--known", known, "--pairs", pairs, "-o", output)[0] == 0
    assert rendered.pose_error(Calibration.load(output))[1] < 1.5
    pairs.write_text("1,2,3,4,5\n1,2,3,4,5\n")
    assert "header" in command("calibrate", "--known", known, "--pairs", pairs, "-o", output)[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["views"], "--board"),
        (["views", *BOARD], "has no views"),
        (["views", "--board", "8", "--square", 0.04], "joined by x"),
        (["views", "--board", "8x6", "--square", 40], "in metres"),
        (["--color", "a.png", "b.png", "--ir", "a.png", *BOARD], "2 colour and 1 IR"),
        (["--known", "a.yml", *BOARD], "leave out --board"),
        (["views", *BOARD, "-o", "c.yml"], ".json"),
    ],
)
def test_mistakes(command, monkeypatch, tmp_path, words, message):
    monkeypatch.chdir(tmp_path)
    status, _, errors = command("calibrate", *words)
    assert status != 0
    assert message in errors
    assert errors.count("\n") == 1
    assert not list(tmp_path.iterdir())
