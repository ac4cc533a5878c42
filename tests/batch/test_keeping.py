"""What a batch must not lose: earlier results, edits, other people's files and other folders' batches."""

import csv
import json
import shutil

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.batch import Outcome, segment_folder
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.io.labels import read_ids


def areas(out, frame):
    with (out / "segments.csv").open(newline="") as file:
        return {int(row["id"]): int(row["area_px"]) for row in csv.DictReader(file) if row["frame"] == frame}


def manifest(out):
    return json.loads((out / "batch.json").read_text())


def correct(path):
    """Rubs out one object and paints a new one, and gives the areas that result."""
    objects = read_ids(path)
    objects[objects == objects.max()] = 0
    objects[:4, :5] = 900
    cv2.imwrite(str(path), objects)
    return dict(zip(*np.unique(objects[objects > 0], return_counts=True), strict=True))


def as_of_first_release(out):
    """Takes out the fields that 0.1.0 did not write."""
    newer = {"batch.json": ("folder", "current", "crc32"), "result.json": ("images", "checksum")}
    for name, keys in newer.items():
        for path in out.rglob(name):
            fields = {key: value for key, value in json.loads(path.read_text()).items() if key not in keys}
            path.write_text(json.dumps({**fields, "stamp": "old"} if "stamp" in fields else fields))


@pytest.fixture
def other_set(tmp_path):
    for seed, name in enumerate("ac", 5):
        write_frame(tmp_path / "other", name, synthetic.table(seed, size=(160, 120)).frame)
    return tmp_path / "other"


def test_a_rerun_that_fails_keeps_all_but_calls_nothing_current(make_set, out, contents):
    folder = make_set("ab")
    segment_folder(folder, out)
    before = contents(out)
    report = segment_folder(folder, out, mask=np.ones((7, 3), bool))
    assert (report.written, report.reused, report.stale) == (0, 0, ["a", "b"])
    assert contents(out) == before
    assert (manifest(out)["current"], list(manifest(out)["failures"])) == (False, ["a", "b"])
    assert segment_folder(folder, out) == Outcome(reused=2)
    assert manifest(out)["current"]


@pytest.mark.parametrize("track", [False, True])
def test_a_corrected_result_is_kept_and_the_tables_show_it(command, make_set, out, contents, track):
    words = "segment", make_set("ab"), "--export", "coco", "-o", out, *["--track"] * track
    command(*words)
    original, corrected = areas(out, "a"), correct(out / "a/objects.png")
    before = contents(out / "a")
    for options in ((), ("--granularity", 0.5)):
        status, output, _ = command(*words, *options)
        assert (status, "kept: a: edited (objects.png" in output) == (0, True)
        assert contents(out / "a") == before
        assert areas(out, "a") == corrected != original
        assert {one["segment_id"]: one["area"] for one in COCO(out / "coco.json").imgToAnns[1]} == corrected
    assert command(*words, "--overwrite")[0] == 0
    assert areas(out, "a") == original


def test_a_row_taken_from_a_frames_table_leaves_the_runs_table(make_set, out):
    folder = make_set("a")
    segment_folder(folder, out)
    ids, table = list(areas(out, "a")), out / "a/segments.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:-1]))
    assert list(segment_folder(folder, out).edited) == ["a"]
    assert list(areas(out, "a")) == ids[:-1]


def test_a_result_saved_from_python_is_kept(make_set, out):
    folder = make_set("ab")
    segment_folder(folder, out)
    mine = rgbdseg.segment(list_frames(folder)[0].read(), method=rgbdseg.Objects(granularity=0))
    mine.save(out / "a")
    assert list(segment_folder(folder, out).edited) == ["a"]
    assert areas(out, "a") == {record["id"]: record["area_px"] for record in mine.measure()}
    mine.save(out / "b")
    assert list(segment_folder(folder, out).failures) == ["b"]


def test_an_edit_of_a_frame_that_has_changed_is_kept_but_not_counted(make_set, out):
    folder = make_set("ab")
    segment_folder(folder, out)
    correct(out / "a/objects.png")
    shutil.copy(folder / "color/b.png", folder / "color/a.png")
    report = segment_folder(folder, out)
    assert "images have changed" in report.failures["a"]
    assert (areas(out, "a"), read_ids(out / "a/objects.png").max()) == ({}, 900)


@pytest.mark.parametrize("name", ["coco.json", "segments.csv", "batch.json", "b/labels.png", "b/result.json"])
def test_a_file_that_is_not_ours_stops_the_run_before_any_frame(make_set, out, contents, name):
    folder = make_set("ab")
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text('{"mine": 1}')
    before = contents(out)
    with pytest.raises(FileExistsError, match=r"not written by rgbdseg.*--overwrite"):
        segment_folder(folder, out, export="coco")
    assert (contents(out), (out / name).read_text()) == (before, '{"mine": 1}')
    assert segment_folder(folder, out, export="coco", overwrite=True) == Outcome(written=2)


@pytest.mark.parametrize("is_older", [False, True])
def test_the_runs_table_is_not_replaced_once_edited(make_set, out, is_older):
    folder = make_set("a")
    segment_folder(folder, out)
    if is_older:
        as_of_first_release(out)
    table = out / "segments.csv"
    table.write_text("".join(f"{line},note\n" for line in table.read_text().splitlines()))
    with pytest.raises(FileExistsError, match=r"segments\.csv"):
        segment_folder(folder, out)


@pytest.mark.parametrize("is_older", [False, True])
def test_two_folders_do_not_mix(make_set, other_set, out, contents, tmp_path, is_older):
    folder = make_set("ab")
    segment_folder(folder, out)
    if is_older:
        as_of_first_release(out)
    with pytest.raises(FileExistsError, match="holds the batch of"):
        segment_folder(other_set, out)
    assert not segment_folder(folder.rename(tmp_path / "moved"), out).failures
    assert segment_folder(other_set, out, overwrite=True) == Outcome(written=2)
    segment_folder(other_set, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


def test_a_batch_replaces_a_lone_result_but_not_the_reverse(make_set, out, video):
    result = rgbdseg.segment(video[0])
    result.save(out)
    segment_folder(make_set("a"), out)
    assert {path.name for path in out.iterdir()} == {"a", "batch.json", "segments.csv", "picks.csv"}
    with pytest.raises(FileExistsError, match="holds the batch"):
        result.save(out)
    result.save(out, overwrite=True)
    assert not (out / "batch.json").exists()


def test_the_released_batch_is_known_as_ours(data, out):
    shutil.copytree(data / "released/batch", out, copy_function=shutil.copyfile)
    corrected = correct(out / "1/objects.png")
    report = segment_folder(data / "released/frames", out)
    assert (report.written, list(report.edited), areas(out, "1")) == (1, ["1"], corrected)
