"""Workspaces and picks from the command line, and in batches."""

import csv
import json

import numpy as np
import pytest

from rgbdseg import Segmentation, Workspace
from rgbdseg.batch import segment_folder
from rgbdseg.io.frames import write_frame


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(autouse=True)
def folders(empty, filled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, scene in enumerate(empty[:2]):
        write_frame("empty", str(name), scene.frame)
    write_frame("work", "a", filled.frame, filled.truth)
    write_frame("work", "b", empty[3].frame, empty[3].truth)


@pytest.mark.parametrize(
    "views", [["empty"], ["empty/color/0.png", "empty/depth/0.png", "--camera", "empty/camera.json"]]
)
def test_from_the_empty_cell_to_picks(command, views, filled, tmp_path):
    status, output, _ = command("workspace", *views, "-o", "cell.json")
    assert (status, "support: " in output) == (0, True)
    assert command("segment", "work", "--workspace", "cell.json", "-o", "all")[0] == 0
    picks = rows(tmp_path / "all/picks.csv")
    assert {pick.pop("frame") + pick.pop("timestamp_s") for pick in picks} == {"a"}
    assert {filled.truth[int(pick["row_px"]), int(pick["column_px"])] for pick in picks} == {1, 2, 3}

    frame = "work/color/a.png", "work/depth/a.png", "--camera", "work/camera.json"
    assert command("segment", *frame, "--workspace", "cell.json", "-o", "one")[0] == 0
    assert rows(tmp_path / "one/picks.csv") == picks
    assert Segmentation.load("one").support == Workspace.load("cell.json").support
    assert command("segment", *frame, "--cup-diameter", 0.4, "-o", "one")[0] == 0
    assert rows(tmp_path / "one/picks.csv") == []


def test_evaluate_obeys_the_workspace(command, tmp_path):
    command("workspace", "--box", 5, 5, 5, 6, 6, 6)
    for more, finds in (([], True), (["--workspace", "workspace.json"], False)):
        assert command("evaluate", "work", *more)[0] == 0
        scores = {
            one["name"]: one["scores"]
            for one in json.loads((tmp_path / "out/scores.json").read_text())["frames"]
        }
        assert (scores["a"]["found_75"] > 0) == finds


def test_the_workspace_and_the_cup_are_part_of_the_stamp(empty):
    cell, other = (Workspace.from_empty(scene.frame, support=scene.support) for scene in empty[:2])
    cell.save("cell.json")
    steps = [
        ({}, 2),
        ({"workspace": cell}, 2),
        ({"workspace": "cell.json"}, 0),
        ({"workspace": other}, 2),
        ({"workspace": other, "cup_diameter": 0.03}, 2),
    ]
    for keywords, written in steps:
        assert segment_folder("work", "out", workers=1, **keywords).written == written


def test_a_batch_takes_the_poses_of_its_folder(filled, tmp_path):
    (tmp_path / "work/poses").mkdir()
    for name in "ab":
        np.savetxt(f"work/poses/{name}.txt", filled.pose)
    assert segment_folder("work", "out", workspace=Workspace((0, 0, 1, 0), axes="world")).failures == {}
    assert json.loads((tmp_path / "out/a/result.json").read_text())["support"] == pytest.approx(
        filled.support
    )


def test_edited_picks_are_kept(tmp_path):
    segment_folder("work", "out", workers=1)
    table = tmp_path / "out/a/picks.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:2]))
    assert list(segment_folder("work", "out", workers=1).edited) == ["a"]
    assert [pick["frame"] for pick in rows(tmp_path / "out/picks.csv")].count("a") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["workspace"], "give views of the empty cell"),
        (["workspace", "empty", "-o", "empty/camera.json"], "was not written by rgbdseg"),
        (["workspace", "empty", "--axes", "world"], "needs the pose"),
        (["workspace", "nowhere"], "does not exist"),
        (["segment", "work", "--workspace", "work/camera.json"], "none of the fields"),
        (["segment", "work", "--workspace", "absent.json"], "absent.json"),
        (["segment", "work", "--cup-diameter", "20"], "in metres"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(command, words, message, tmp_path):
    status, _, errors = command(*words)
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert {path.name for path in tmp_path.iterdir()} == {"empty", "work"}
