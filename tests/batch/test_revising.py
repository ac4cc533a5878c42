"""Saving a corrected frame into its batch."""

import csv
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.batch import open_results, segment_folder
from rgbdseg.batch.revising import Snapshot, save_checked
from rgbdseg.batch.store import open_store
from rgbdseg.io.frames import write_frame
from rgbdseg.results.inventory import read_batch_file

RELEASED = Path(__file__).parents[1] / "released"


def remove_first(results, number, **options):
    """Gives the id that was removed."""
    opened, result = Snapshot.take(results[number]), results[number].load()
    id = result.measure()[0]["id"]
    save_checked(result.remove([id]), opened, results, **options)
    return id


def rows(out):
    return [
        (row["frame"], int(row["id"]))
        for row in csv.DictReader((out / "segments.csv").read_text().splitlines())
    ]


@pytest.mark.parametrize("method", ["objects", "leaves"])
def test_saving_writes_all_that_a_rerun_would(method, make_set, out, contents, tmp_path):
    folder = make_set() if method == "objects" else tmp_path / "set"
    for day in range(3 * (method == "leaves")):
        write_frame(folder, f"day{day}", synthetic.plant(0, size=(160, 120)).frame)
    options = {"method": method, "export": ["coco", "ply"], "cup_diameter": 0.01}
    options["track"] = method == "objects"  # with leaves, a rerun carries a correction on to later days
    segment_folder(folder, out, **options)
    before, results = contents(out), open_results(out)
    save_checked(results[0].load(), Snapshot.take(results[0]), results)
    showing_checks = {"growth.png", "plants.csv", "segments.csv"} if method == "leaves" else set()
    changed = {name for name, data in contents(out).items() if data != before[name]}
    assert changed == {f"{results[0].folder.name}/result.json", *showing_checks}
    listed, id = rows(out), remove_first(results, 1)
    assert rows(out) == [row for row in listed if row != (results[1].name, id)]
    saved = contents(out)
    assert list(segment_folder(folder, out, **options).edited) == [results[0].name, results[1].name]
    assert contents(out) == saved


def test_a_lone_result_keeps_its_frame_and_exports(video, out):
    rgbdseg.segment(video[0]).save(out, export="coco")
    names = sorted(out.iterdir())
    id = remove_first(open_results(out), 0)
    assert sorted(out.iterdir()) == names
    assert id not in rgbdseg.Segmentation.load(out).objects


def test_a_released_batch_can_be_corrected(tmp_path):
    out = shutil.copytree(RELEASED / "batch", tmp_path / "batch")
    listed, id = rows(out), remove_first(open_results(out, RELEASED / "recording"), 1)
    assert rows(out) == [row for row in listed if row != ("1", id)]
    picks = csv.DictReader((out / "picks.csv").read_text().splitlines())
    assert {row["frame"] for row in picks} == {"0", "1"}
    assert list(segment_folder(RELEASED / "recording", out).edited) == ["1"]


def test_painted_and_absent_frames_keep_their_rows(make_set, out):
    segment_folder(folder := make_set(), out)
    for path in folder.glob("*/10.png"):
        path.unlink()
    for name in "12":
        objects = cv2.imread(str(out / name / "objects.png"), cv2.IMREAD_UNCHANGED)
        objects[:9, :9] = 500
        cv2.imwrite(str(out / name / "objects.png"), objects)
    listed, id = rows(out), remove_first(open_results(out), 0)
    assert set(rows(out)) == {*listed, ("1", 500), ("2", 500)} - {("1", id)}


@pytest.mark.parametrize("edited", ["segments.csv", "1/segments.csv"])
def test_notes_in_a_table_are_not_replaced_unasked(edited, make_set, out, contents):
    segment_folder(make_set(), out)
    with (out / edited).open("a") as table:
        table.write("looks fine\n")
    before = contents(out)
    with pytest.raises(FileExistsError, match="edited"):
        remove_first(open_results(out), 0)
    assert contents(out) == before
    id = remove_first(open_results(out), 0, overwrite=True)
    assert ("1", id) not in rows(out)


def test_what_changed_since_opening_is_not_replaced_unasked(make_set, out):
    segment_folder(make_set(), out)
    results = open_results(out)
    opened, result = Snapshot.take(results[0]), results[0].load()
    id = remove_first(results, 0)
    with pytest.raises(FileExistsError, match="changed by something else"):
        save_checked(result, opened, results)
    assert not np.any(results[0].load().objects == id)


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no lock on folders")
def test_a_running_batch_is_not_disturbed(make_set, out):
    segment_folder(make_set(), out)
    with open_store(out), pytest.raises(OSError, match="another run is writing"):
        remove_first(open_results(out), 0)


def test_a_damaged_frame_does_not_hold_up_the_saving_of_another(make_set, out):
    segment_folder(make_set(), out)
    (out / "2/labels.png").write_bytes(b"")
    listed, id = rows(out), remove_first(open_results(out), 0)
    assert rows(out) == [row for row in listed if row != ("1", id) and row[0] != "2"]
    assert list(read_batch_file(out)["failures"]) == ["2"]


@pytest.mark.parametrize("change", [{"depth_scale": 0.002}, {"cup_diameter": 0.005}, {"export": "coco"}])
def test_a_frame_that_was_checked_under_other_options_is_tabled_under_the_latest(
    change, make_set, out, contents
):
    segment_folder(folder := make_set(), out, keep_frames=True)
    remove_first(open_results(out), 0)
    segment_folder(folder, out, **change)
    remove_first(open_results(out), 1)
    saved = contents(out)
    segment_folder(folder, out, **change)
    assert contents(out) == saved


def test_the_rows_of_a_released_batch_of_leaves_get_the_columns_of_today(out):
    for name in "ab":
        shutil.copytree(RELEASED / "result_leaves", out / name)
    for table in ("segments.csv", "plants.csv"):
        header = (out / "a" / table).read_text().splitlines()[0]
        (out / table).write_text(f"frame,timestamp_s,{header}\n")
    index = json.loads((out / "b/result.json").read_text())
    (out / "b/result.json").write_text(json.dumps({**index, "name": "b", "stamp": "0"}))
    (out / "batch.json").write_text('{"version": 1, "files": ["segments.csv", "plants.csv"], "failures": {}}')
    remove_first(open_results(out), 0)
    header, *plants = csv.reader((out / "plants.csv").read_text().splitlines())
    assert "b" in [row[0] for row in plants]
    assert {len(row) for row in plants} == {len(header)}
