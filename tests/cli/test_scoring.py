"""`rgbdseg evaluate`, `rgbdseg tune` and `--settings`."""

import json
import shutil

import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.evaluation.sheet import MOST_FRAMES, draw_sheet
from rgbdseg.io.folders import labelled_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.io.images import encode_labels, read_image
from rgbdseg.metrics.summary import SCORES


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    for seed, name in enumerate(["a", "b scène", "c"]):
        scene = synthetic.table(seed, size=(160, 120))
        write_frame(folder, name, scene.frame, scene.truth)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "set")


def strict_json(path):
    return json.loads(path.read_bytes(), parse_constant=pytest.fail)


@pytest.mark.parametrize("score", ["overlap_f", "hamming"])
def test_the_worst_frame_comes_first_and_the_report_holds_its_scores(command, folder, tmp_path, score):
    stripes = np.tile(np.arange(160, dtype=np.int32) // 4, (120, 1))
    (folder / "labels/b scène.png").write_bytes(encode_labels(stripes))
    status, out, _ = command("evaluate", folder, "--score", score, "-o", tmp_path)
    assert status == 0 and out.splitlines()[2].startswith("b scène")
    result = rgbdseg.segment(labelled_frames(folder)[1].read())
    expected = rgbdseg.metrics.score_frame(result.labels, result.objects, stripes)
    report = strict_json(tmp_path / "scores.json")
    assert report["frames"][0] == {"name": "b scène", "scores": expected}
    assert tuple(report["mean"]) == SCORES
    assert report["mean"][score] == pytest.approx(np.mean([f["scores"][score] for f in report["frames"]]))


def test_a_bad_frame_and_an_empty_one_lose_nothing_else(command, folder, tmp_path):
    (folder / "depth/c.png").write_bytes(b"broken")
    (folder / "labels/a.png").write_bytes(encode_labels(np.zeros((120, 160), np.int32)))
    status, _, err = command("evaluate", folder, "--score", "consensus", "-o", tmp_path)
    assert status == 1 and "failed: c:" in err and "1 of 3" in err
    report = strict_json(tmp_path / "scores.json")
    assert list(report["failures"]) == ["c"]
    assert [f["scores"]["consensus"] for f in report["frames"]] == [report["mean"]["consensus"], None]
    assert read_image(tmp_path / "worst.png").any()
    with pytest.raises(ValueError, match="truncated or damaged"):
        rgbdseg.evaluate(folder, strict=True)


def test_a_bad_option_is_not_blamed_on_the_frames(folder):
    with pytest.raises(ValueError, match="threads"):
        rgbdseg.evaluate(folder, threads=0)


def test_frames_of_one_name_are_refused(folder):
    with pytest.raises(ValueError, match="2 frames are named 'a'"):
        rgbdseg.evaluate(labelled_frames(folder) * 2)


def test_the_sheet_is_bounded_for_many_frames_and_large_ids(folder):
    calls = []

    def run(frame):
        calls.append(frame)
        return (np.full(frame.shape, 2**31 - 1, np.int32),) * 2

    sheet = draw_sheet([(labelled_frames(folder)[0], "long " * 99)] * 5000, run)
    assert len(calls) == MOST_FRAMES and max(sheet.shape) < 4000


@pytest.mark.parametrize(
    ("name", "output"), [("tune", "camera.json"), ("tune", "labels/a.png"), ("evaluate", "color")]
)
def test_the_set_is_never_changed(command, folder, name, output):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*.*")}

    before = contents()
    status, _, err = command(name, folder, "-o", folder / output)
    assert status == 1 and "choose another output" in err and contents() == before


def test_tuned_settings_give_the_reported_score(command, folder, tmp_path):
    pytest.importorskip("optuna")
    (folder / "labels/c.png").unlink()
    path = tmp_path / "mine.json"
    options = "--method", "potts", "--set", "min_size=0", "--score", "consensus", "--trials", 6
    status, out, err = command("tune", folder, *options, "-o", path)
    assert status == 1 and "failed: c:" in err and "1 left out: defaults" in out
    method, record = rgbdseg.read_settings(path), strict_json(path)["tuning"]
    assert method.min_size == 0 and method != rgbdseg.Potts(min_size=0)
    command("evaluate", folder, "--settings", path, "-o", tmp_path)
    scores = {frame["name"]: frame["scores"] for frame in strict_json(tmp_path / "scores.json")["frames"]}
    assert scores == {"a": record["tuned_on"]["best"], "b scène": record["held_out"]["best"]}


def test_options_override_a_settings_file_but_not_its_method(command, folder, tmp_path):
    rgbdseg.write_settings(tmp_path / "s.json", rgbdseg.Potts(features="color", scale=3))
    words = "segment", folder / "color/a.png", "--settings", tmp_path / "s.json", "-o", tmp_path
    assert command(*words, "--set", "scale=1.2")[0] == 0
    method = rgbdseg.Potts(features="color", scale=1.2)
    expected = rgbdseg.segment(rgbdseg.read_frame(folder / "color/a.png"), method=method)
    np.testing.assert_array_equal(read_image(tmp_path / "labels.png"), expected.labels)
    status, _, err = command(*words, "--method", "leaves")
    assert status == 1 and "leave out --method" in err
