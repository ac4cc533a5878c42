"""Opening a batch's results with their frames, and keeping those that are checked."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rgbdseg
from rgbdseg import Camera, Segmentation
from rgbdseg.batch import open_results, segment_folder
from rgbdseg.calibration import Calibration
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.registration import Lens

RELEASED = Path(__file__).parents[1] / "released"
CAMERA = Camera(140, 140, 80, 60, 160, 120)
RIG = Calibration(Lens(CAMERA), Lens(CAMERA), np.eye(3), [0.02, 0, 0])


def assert_same_frames(results, frames):
    assert [stored.name for stored in results] == [files.name for files in frames]
    for stored, files in zip(results, frames, strict=True):
        loaded, read = stored.load().frame, files.read()
        np.testing.assert_array_equal(loaded.color, read.color)
        np.testing.assert_array_equal(loaded.depth, read.depth)
        assert loaded.camera == read.camera


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"depth_scale": 0.002, "ignore": {"2.png"}},
        {"camera": CAMERA},
        {"camera": np.array([[140, 0, 80], [0, 140, 60], [0, 0, 1]])},
        {"calibration": RIG},
        {"calibration": "rig.json"},
    ],
)
def test_frames_are_read_as_the_batch_read_them(reading, make_set, out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RIG.save("rig.json")
    segment_folder(make_set(), out, **reading)
    frames = list_frames(tmp_path / "set", **reading)
    monkeypatch.chdir(out)
    assert_same_frames(open_results(out), frames)
    assert_same_frames(open_results(out / "10"), frames[-1:])


def test_moved_frames_are_asked_for(make_set, out, tmp_path):
    segment_folder(make_set(), out, depth_scale=0.002)
    moved = (tmp_path / "set").rename(tmp_path / "moved")
    with pytest.raises(FileNotFoundError, match=r"no longer in .*--frames"):
        open_results(out)
    assert_same_frames(open_results(out, moved), list_frames(moved, depth_scale=0.002))


def test_kept_frames_need_no_input(make_set, out):
    segment_folder(folder := make_set(), out, keep_frames=True)
    shutil.rmtree(folder)
    assert [stored.load().frame.name for stored in open_results(out)] == ["1", "2", "3", "10"]


def test_changed_images_are_refused(make_set, out, video):
    segment_folder(folder := make_set(), out)
    write_frame(folder, "1", video[2])
    with pytest.raises(ValueError, match="have changed"):
        open_results(out)[0].load()


def test_a_folder_without_results(tmp_path):
    with pytest.raises(ValueError, match="holds no result"):
        open_results(tmp_path)


def test_what_was_released_opens(tmp_path):
    assert open_results(RELEASED / "result_leaves")[0].load().of_leaves
    with pytest.raises(ValueError, match="--frames"):
        open_results(RELEASED / "batch")
    frames = shutil.copytree(RELEASED / "recording", tmp_path / "frames")
    (frames / "camera.json").unlink()
    assert_same_frames(open_results(RELEASED / "batch", frames), list_frames(RELEASED / "recording"))
    with pytest.raises(ValueError, match="--depth-scale"):
        open_results(RELEASED / "batch", frames, depth_scale=0.002)[0].load()
    write_frame(
        frames, "0", rgbdseg.Frame(np.zeros((240, 320, 3), np.uint8), np.ones((240, 320))), overwrite=True
    )
    with pytest.raises(ValueError, match="is not of"):
        open_results(RELEASED / "batch", frames)[0].load()


def test_a_checked_frame_survives_a_rerun_and_is_in_the_tables(make_set, out):
    segment_folder(folder := make_set(), out)
    stored = open_results(out)[1]
    result = stored.load()
    first = np.flatnonzero(result.is_object)[0]
    replace(result, is_object=np.arange(result.is_object.size) == first, checked=True).save(stored.folder)
    assert segment_folder(folder, out, cup_diameter=0.01).edited == {"2": "it is marked as checked"}
    rows = csv.DictReader((out / "segments.csv").read_text().splitlines())
    assert [row["id"] for row in rows if row["frame"] == "2"] == [str(first)]
    assert [stored.inventory().checked for stored in open_results(out)] == [False, True, False, False]
    segment_folder(folder, out, overwrite=True)
    assert not stored.load().checked


def test_only_a_correction_of_the_same_frame_replaces_a_checked_result(video, out):
    result, other = (rgbdseg.segment(frame) for frame in video[:2])
    for _ in range(2):
        replace(result, checked=True).save(out)
    for newer in (result, replace(other, checked=True)):
        with pytest.raises(FileExistsError, match="marked as checked"):
            newer.save(out)
    assert Segmentation.load(out).checked
    result.save(out, overwrite=True)
    assert not Segmentation.load(out).checked


def test_a_lone_result_without_its_frame_finds_it_by_name(make_set, out):
    frames = list_frames(folder := make_set())
    rgbdseg.segment(frames[2].read()).save(out, keep_frame=False)
    with pytest.raises(ValueError, match="--frames"):
        open_results(out)
    assert_same_frames(open_results(out, folder), frames[2:3])
