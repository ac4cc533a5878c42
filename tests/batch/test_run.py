import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO

import rgbdseg
from rgbdseg.batch import Outcome, segment_folder
from rgbdseg.batch.pools import Pool
from rgbdseg.batch.store import open_store
from rgbdseg.calibration import Calibration
from rgbdseg.io.folders import list_frames
from rgbdseg.io.images import encode_labels
from rgbdseg.io.labels import read_ids
from rgbdseg.methods.models import shipped_model
from rgbdseg.registration import Lens


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table_has_every_object_in_frame_order(make_set, out):
    folder = make_set()
    (folder / "timestamps.csv").write_text("name,timestamp\n1,1700000000.125\n2,2\n3,3\n10,10\n")
    assert segment_folder(folder, out) == Outcome(written=4)
    expected = []
    for files in list_frames(folder):
        result = rgbdseg.segment(files.read())
        assert np.array_equal(rgbdseg.Segmentation.load(out / files.name, result.frame).labels, result.labels)
        expected += [(files.name, files.timestamp, record["area_px"]) for record in result.measure()]
    table = rows(out / "segments.csv")
    assert list(table[0])[:3] == ["frame", "timestamp_s", "id"]
    assert [(row["frame"], float(row["timestamp_s"]), int(row["area_px"])) for row in table] == expected
    assert not list(out.rglob("frame.npz"))


def test_one_coco_file_holds_the_run(command, make_set, out):
    assert command("segment", make_set(), "--export", "coco", "ply", "--keep-frames", "-o", out)[0] == 0
    coco = COCO(out / "coco.json")
    assert len(coco.anns) == len(rows(out / "segments.csv")) > 4
    for image, name in zip(coco.dataset["images"], ("1", "2", "3", "10"), strict=True):
        assert image["file_name"] == f"color/{name}.png"
        painted = sum(coco.annToMask(one) * one["segment_id"] for one in coco.imgToAnns[image["id"]])
        assert np.array_equal(painted, rgbdseg.Segmentation.load(out / name).objects)
        assert (out / name / "cloud.ply").exists()


def test_files_of_earlier_options_go(make_set, out, contents, tmp_path):
    folder = make_set("ab")
    segment_folder(folder, out, method="leaves", export=["coco", "ply"], keep_frames=True)
    plants = rows(out / "plants.csv")
    assert [row["leaves"] for row in plants if row["frame"] == "b"] == [
        row["leaves"] for row in rows(out / "b/plants.csv")
    ]
    segment_folder(folder, out)
    segment_folder(folder, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


def test_only_changed_or_damaged_frames_are_redone(make_set, out, contents, tmp_path):
    folder = make_set()
    segment_folder(folder, out)
    (folder / "color/1.png").touch()
    assert segment_folder(folder, out, workers=1) == Outcome(reused=4)
    shutil.copy(folder / "depth/3.png", folder / "depth/2.png")
    (out / "3/overlay.png").write_bytes(b"")
    (out / "10/result.json").write_text("{")
    assert segment_folder(folder, out) == Outcome(written=3, reused=1)
    segment_folder(folder, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


@pytest.mark.parametrize("what", ["camera", "calibration", "mask", "model", "setting", "version", "time"])
def test_a_change_redoes_the_result(make_set, out, tmp_path, video, monkeypatch, what):
    folder, camera = make_set("a"), replace(video[0].camera, width=160, height=120)

    def options(step):
        path = tmp_path / f"{what}.json"
        if what == "camera":
            (folder / "camera.json").write_text(json.dumps(vars(replace(camera, fx=150 + step))))
        elif what == "calibration":
            Calibration(Lens(camera), Lens(camera), np.eye(3), [0.01 * step, 0, 0]).save(path)
            return {"calibration": path}
        elif what == "mask":
            path.write_bytes(encode_labels(np.tri(120, 160, 100 + step, dtype=np.int32)))
            return {"mask": path}
        elif what == "model":
            replace(shipped_model("objects"), cell=5 - step).save(path)
            return {"method": rgbdseg.Objects(model=path)}
        elif what == "setting":
            return {"method": rgbdseg.Objects(granularity=step)}
        elif what == "version":
            monkeypatch.setattr("rgbdseg._base.versions.__version__", str(step))
        else:
            (folder / "timestamps.csv").write_text(f"name,timestamp\na,{step}\n")
        return {}

    reports = [segment_folder(folder, out, **options(step)) for step in (0, 0, 1)]
    assert reports == [Outcome(written=1), Outcome(reused=1), Outcome(written=1)]


def test_a_frame_that_now_fails_keeps_its_result_but_is_not_counted(make_set, out, contents):
    folder = make_set("abc")
    segment_folder(folder, out)
    for name in ("notes.txt", "coco.json", "b/notes.txt", "c/plants.csv"):
        (out / name).write_text("mine")
    before = contents(out / "a"), contents(out / "b")
    (folder / "depth/a.png").unlink()
    (folder / "color/b.png").write_bytes(b"junk")
    report = segment_folder(folder, out, seed=1)
    assert list(report.failures) == report.stale == ["a", "b"]
    assert "has no depth map" in json.loads((out / "batch.json").read_text())["failures"]["a"]
    assert {row["frame"] for row in rows(out / "segments.csv")} == {"c"}
    assert (contents(out / "a"), contents(out / "b")) == before
    assert {(out / name).read_text() for name in ("notes.txt", "coco.json", "c/plants.csv")} == {"mine"}
    assert segment_folder(folder, out, seed=1).reused == 1


def test_odd_names(make_set, out):
    folder = make_set(["segments.csv", "segments.csv_", "=1+1", 'blé, "dur"'])
    assert segment_folder(folder, out) == Outcome(written=4)
    assert segment_folder(folder, out) == Outcome(reused=4)
    names = {row["frame"] for row in rows(out / "segments.csv")}
    assert names == {"segments.csv", "segments.csv_", "'=1+1", 'blé, "dur"'}
    assert json.loads((out / "segments.csv_/result.json").read_text())["name"] == "segments.csv"


def test_inputs_are_never_touched(make_set, out, contents, tmp_path):
    folder = make_set(["a", "color"])
    segment_folder(folder, out)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="holds inputs"):
        segment_folder(folder, folder)
    with pytest.raises(ValueError, match="holds inputs"):
        segment_folder(folder, out, mask=out / "a/objects.png")
    assert contents(tmp_path) == before


def test_bad_options_fail_once_and_change_nothing(command, make_set, out):
    folder = make_set("ab")
    for words, cause in [
        ((folder, "--depth-range", 2, 1), "near < far"),
        ((folder, "--threads", 0), "workers"),
        ((folder / "color/a.png", "--track"), "need a folder"),
    ]:
        status, _, errors = command("segment", *words, "-o", out)
        assert (status, errors.count("\n"), cause in errors) == (1, 1, True)
    assert not out.exists()


def test_two_runs_cannot_share_an_output(make_set, out):
    pytest.importorskip("fcntl")
    with open_store(out), pytest.raises(OSError, match="another run"):
        segment_folder(make_set("a"), out)


def test_tracked_ids_are_those_of_one_pass_however_the_run_went(make_set, out):
    folder = make_set()

    def run():
        report, tracker = segment_folder(folder, out, track=True), rgbdseg.Tracker()
        for files in list_frames(folder):
            if files.name not in report.failures:
                assert np.array_equal(
                    read_ids(out / files.name / "labels.png"), tracker.update(files.read()).labels
                )
        return report.written, report.reused

    segment_folder(folder, out)
    assert run() == (4, 0)
    assert run() == (0, 4)
    shutil.rmtree(out / "3")
    assert run() == (1, 3)
    (folder / "depth/2.png").write_bytes(b"junk")
    assert run() == (2, 1)


def test_tracking_starts_afresh_in_each_scene(make_set, out, tmp_path):
    for scene in "ab":
        shutil.copytree(make_set(), tmp_path / "scenes" / scene)
    for path in tmp_path.glob("scenes/*/*/10.png"):
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[:, ::-1])
    assert segment_folder(tmp_path / "scenes", out, track=True) == Outcome(written=8)
    assert np.array_equal(read_ids(out / "a_1/labels.png"), read_ids(out / "b_1/labels.png"))


def test_work_in_flight_is_bounded():
    items = iter(range(1000))
    with ThreadPoolExecutor(2) as executor:
        assert next(Pool(executor, 2).map(str, items, str)) == "0"
    assert next(items) < 10
