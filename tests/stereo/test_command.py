import shlex
from pathlib import Path

import numpy as np
import pytest

from rgbdseg.io.folders import list_frames
from rgbdseg.io.images import encode_color

PAIR = "scene/im0.png scene/im1.png"


@pytest.fixture
def run(command, pair, write_pfm, tmp_path, monkeypatch):
    """Runs `rgbdseg stereo` beside a scene in the 2014 layout."""
    monkeypatch.chdir(tmp_path)
    scene = Path("scene")
    scene.mkdir()
    (scene / "im0.png").write_bytes(encode_color(pair.left))
    (scene / "im1.png").write_bytes(encode_color(pair.right))
    (scene / "calib.txt").write_text("cam0=[100 0 48; 0 100 32; 0 0 1]\ndoffs=3\nbaseline=50\nndisp=20\n")
    write_pfm(scene / "disp0.pfm", pair.truth)
    write_pfm(Path("small.pfm"), pair.truth[:9])
    Path("camera.json").write_text('{"fx": 100, "fy": 100, "cx": 48, "cy": 32}')
    return lambda line: command("stereo", *line.split())


def test_a_scene_is_scored_and_the_suggested_command_segments_it(run, command):
    status, output, _ = run("scene")
    assert status == 0
    assert 0 < float(output.split("bad pixels: ")[1].split("%")[0]) < 18
    assert list_frames("out")[0].read().depth[32, 60] == pytest.approx(5 / 17, rel=0.01)
    assert command(*shlex.split(output.split("next: rgbdseg ")[1]))[0] == 0


@pytest.mark.parametrize(
    "rig", ["--calibration scene/calib.txt", "--camera camera.json --baseline .05 --offset 3"]
)
def test_given_disparity_becomes_depth_without_rounding(run, pair, rig):
    assert run(f"scene/im0.png --disparity scene/disp0.pfm {rig}")[0] == 0
    frame = list_frames("out")[0].read()
    np.testing.assert_allclose(frame.depth, 5 / (pair.truth + 3), rtol=1e-6)
    np.testing.assert_array_equal(frame.color, pair.left)
    assert frame.camera.fx == 100


def test_depth_without_a_rig_is_not_metric(run):
    assert "NOT in metres" in run(PAIR)[1]
    frame = list_frames("out")[0].read()
    assert frame.camera is None
    assert np.nanmedian(frame.depth) == pytest.approx(1)


@pytest.mark.parametrize(("first", "second"), [(PAIR, "scene"), ("scene", PAIR)])
def test_relative_and_metric_frames_never_share_a_folder(run, first, second):
    assert run(first)[0] == run(f"{first} --name again")[0] == 0
    assert "another camera or scale" in run(second)[2]
    assert len(list_frames("out")) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scene/im0.png", "add the right image"),
        (".", "Middlebury scene"),
        ("scene scene/im1.png", "is a folder"),
        (f"{PAIR} --camera camera.json", "both --camera and --baseline"),
        (f"{PAIR} --camera camera.json --baseline 50", "is in metres"),
        (f"{PAIR} --calibration scene/calib.txt --baseline 1", "leave out"),
        (f"{PAIR} --truth small.pfm", "left image's size"),
        ("scene/im0.png --disparity small.pfm", "left image's size"),
        ("scene/im0.png --disparity scene/im1.png", "colour picture"),
        ("scene/im0.png scene/im0.png", "no pixel has a positive disparity"),
        ("scene --name a/b", "no slash"),
    ],
)
def test_bad_input_gets_one_line_and_no_files(run, line, message):
    status, _, errors = run(line)
    assert status == 1
    assert message in errors
    assert errors.count("\n") == 1
    assert not Path("out").exists()
