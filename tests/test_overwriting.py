"""The one rule, for every writer: only our own unedited output is replaced, and only by something whole."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Camera, Segmentation, synthetic
from rgbdseg._base.progress import progress_bar
from rgbdseg.calibration import Calibration
from rgbdseg.io import frame_writing
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.methods.models import shipped_model
from rgbdseg.registration import Lens

MINE = b'{"mine": 1}'
LENS = Lens(Camera(500, 500, 320, 240, 640, 480))
SEGMENT = "segment", "set/color/0.png", "set/depth/0.png", "--camera", "set/camera.json"
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")


@pytest.fixture(scope="module")
def scenes():
    return [synthetic.table(seed, size=(160, 120)) for seed in (0, 1)]


@pytest.fixture(scope="module")
def results(scenes):
    return [rgbdseg.segment(scene.frame) for scene in scenes]


@pytest.fixture
def here(tmp_path, monkeypatch, scenes):
    monkeypatch.chdir(tmp_path)
    for name, scene in enumerate(scenes):
        write_frame("set", str(name), scene.frame, scene.truth)
    return tmp_path


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def edit(path):
    """As an editor would, which keeps whatever else the file holds."""
    data = path.read_bytes()
    if path.suffix == ".json":
        path.write_text(json.dumps({**json.loads(data), "note": 1}, indent=2) + "\n")
    elif path.suffix == ".png":
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        image[:5, :5] = image.max()
        cv2.imwrite(str(path), image)
    else:
        path.write_bytes(b"".join(data.splitlines(keepends=True)[:-1]))


WRITERS = {
    "labels.png": lambda root, result, _, **told: result.save(root, **told),
    "segments.csv": lambda root, result, _, **told: result.save(root, **told),
    "result.json": lambda root, result, _, **told: result.save(root, **told),
    "cloud.ply": lambda root, result, _, **told: result.save_ply(root / "cloud.ply", **told),
    "color/a.png": lambda root, result, _, **told: write_frame(root, "a", result.frame, **told),
    "camera.json": lambda root, result, step, **told: write_frame(
        root, "a", rgbdseg.Frame(result.frame.color, camera=Camera(150 + step, 150, 80, 60)), **told
    ),
    "s.json": lambda root, _, step, **told: rgbdseg.write_settings(
        root / "s.json", rgbdseg.Objects(granularity=step), **told
    ),
    "c.json": lambda root, _, step, **told: Calibration(LENS, LENS, np.eye(3), [step / 100, 0, 0]).save(
        root / "c.json", **told
    ),
    "m.npz": lambda root, _, step, **told: shipped_model(["objects", "leaves"][step]).save(
        root / "m.npz", **told
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("is_foreign", [False, True])
def test_python_replaces_only_its_own_unedited_files(tmp_path, results, name, is_foreign):
    def write(step, **told):
        WRITERS[name](tmp_path, results[step], step, **told)
        return (tmp_path / name).read_bytes()

    if is_foreign:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(MINE)
    else:
        assert write(0) != write(1)
        edit(tmp_path / name)
    before = files(tmp_path)
    with pytest.raises(FileExistsError, match=f"{name.split('/')[-1]}.*overwrite=True"):
        write(0)
    assert files(tmp_path) == before
    assert write(0, overwrite=True) != before[tmp_path / name]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("out/labels.png", SEGMENT),
        ("out/coco.json", (*SEGMENT, "--export", "coco")),
        ("out/overlay.png", ("demo",)),
        ("out/scene/camera.json", ("demo",)),
        ("out/scores.json", ("evaluate", "set")),
        ("out/worst.png", ("evaluate", "set")),
        ("out/color/0.png", ("stereo", "set/color/0.png", "set/color/1.png")),
        ("settings.json", ("tune", "set")),
        ("calibration.json", ("calibrate", "set", "--board", "8x6", "--square", 0.04)),
        ("notes.npz", ("train", "set", "-o", "notes.npz")),
        ("set/labels/0.png", ("train", "set", "-o", "set/labels/0.png")),
        ("set/camera.json", ("train", "set", "-o", "set/camera.json")),
    ],
)
def test_a_command_leaves_a_users_file_alone(command, here, name, words):
    if not (here / name).exists():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_bytes(MINE)
    before = files(here)
    status, _, errors = command(*words)
    assert (status, errors.count("\n")) == (1, 1)
    assert name.split("/")[-1] in errors
    assert "--overwrite" in errors
    assert files(here) == before


@pytest.mark.parametrize(
    ("name", "words", "change"),
    [
        ("objects.png", SEGMENT, ("--granularity", 0)),
        ("scores.json", ("evaluate", "set"), ("--granularity", 0)),
        ("depth/0.tiff", ("stereo", "set/color/0.png", "set/color/1.png"), ("--max-disparity", 20)),
    ],
)
def test_a_command_replaces_its_own_output_until_it_is_edited(command, here, name, words, change):
    path = here / "out" / name
    assert command(*words)[0] == 0
    first = path.read_bytes()
    assert command(*words, *change)[0] == 0
    assert path.read_bytes() != first
    edit(path)
    assert command(*words)[0] == 1
    assert command(*words, "--overwrite")[0] == 0
    assert path.read_bytes() == first


def test_a_frame_is_added_although_another_writer_brings_the_camera_meanwhile(tmp_path, monkeypatch):
    frame = rgbdseg.Frame(np.zeros((48, 64, 3), np.uint8), camera=Camera(50, 50, 32, 24, 64, 48))

    def overtaken(path):
        monkeypatch.undo()
        try:
            return frame_writing.read_camera_file(path)
        finally:
            write_frame(tmp_path, "1", frame)

    monkeypatch.setattr(frame_writing, "read_camera_file", overtaken)
    write_frame(tmp_path, "0", frame)
    assert [files.read().camera for files in list_frames(tmp_path)] == [frame.camera] * 2


def test_a_frame_neither_changes_the_folders_camera_nor_inherits_labels(here, scenes):
    frame = scenes[1].frame
    with pytest.raises(FileExistsError, match="another camera"):
        write_frame("set", "2", rgbdseg.Frame(frame.color, camera=replace(frame.camera, fx=99)))
    write_frame("set", "0", frame)
    assert not (here / "set/labels/0.png").exists()
    assert np.array_equal(list_frames("set")[0].read().color, frame.color)


@pytest.mark.parametrize("name", [None, "objects.png", "labels.png", "segments.csv"])
@pytest.mark.parametrize("source", ["result", "result_leaves"])
def test_a_released_result_is_ours_unless_edited(data, tmp_path, results, source, name):
    out = shutil.copytree(data / "released" / source, tmp_path / "out", copy_function=shutil.copyfile)
    if name:
        edit(out / name)
        with pytest.raises(FileExistsError, match=f"{name} was edited"):
            results[0].save(out)
    results[0].save(out, overwrite=name is not None)
    assert np.array_equal(Segmentation.load(out).labels, results[0].labels)


def test_the_demo_knows_a_scene_that_has_no_marks(command, tmp_path):
    command("demo", "-o", tmp_path)
    for path in tmp_path.glob("scene/*/demo.png"):
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    assert command("demo", "--seed", 1, "-o", tmp_path)[0] == 1
    index = json.loads((tmp_path / "result.json").read_text())
    del index["crc32"], index["checksum"]
    (tmp_path / "result.json").write_text(json.dumps(index))
    assert command("demo", "--seed", 1, "-o", tmp_path)[0] == 0


FULL = """
import resource, sys
from rgbdseg import cli
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
sys.exit(cli.main(sys.argv[1:]))
"""
DYING = """
import os, pathlib, sys
from rgbdseg import cli
real, count = getattr(pathlib.Path, sys.argv[1]), iter(range(99))
def dying(path, *given):
    return os._exit(9) if path.parent.name.startswith(".") and next(count) == 2 else real(path, *given)
setattr(pathlib.Path, sys.argv[1], dying)
cli.main(sys.argv[2:])
"""


@needs_posix
@pytest.mark.parametrize("words", [SEGMENT, ("segment", "set")])
def test_a_full_disk_loses_nothing(command, here, words):
    command(*words)
    before = files(here)
    again = [sys.executable, "-B", "-c", FULL, *words, "--granularity", "0"]
    run = subprocess.run(again, capture_output=True, text=True, timeout=60)
    assert (run.returncode, "File too large" in run.stderr, "Traceback" in run.stderr) == (1, True, False)
    after = files(here)
    assert {path.name for path in before | after if before.get(path) != after.get(path)} <= {"batch.json"}


@pytest.mark.parametrize(("step", "survivor"), [("write_bytes", 1), ("replace", 0)])
def test_a_kill_leaves_the_old_result_or_the_new(command, here, results, step, survivor):
    results[1].save("out")
    assert subprocess.run([sys.executable, "-c", DYING, step, *SEGMENT], timeout=60).returncode == 9
    loaded = Segmentation.load("out")
    assert np.array_equal(loaded.frame.color, results[survivor].frame.color)
    assert rgbdseg.metrics.consensus(loaded.labels, results[survivor].labels) > 0.95
    assert command(*SEGMENT)[0] == 0
    assert not list((here / "out").glob(".*"))


def test_stored_files_have_limits(tmp_path, results):
    results[0].save(tmp_path)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "u1", "fortran_order": False, "shape": (10**6, 10**6, 3)}
    )
    with zipfile.ZipFile(tmp_path / "frame.npz", "w") as archive:
        archive.writestr("color.npy", header.getvalue())
    index = tmp_path / "result.json"
    for text, cause in [
        (index.read_text(), "frame.npz is too large"),
        (json.dumps({**json.loads(index.read_text()), "largest_id": 10**12}), "largest_id"),
        ("[" * 10**6, "nested too deeply"),
    ]:
        index.write_text(text)
        with pytest.raises(ValueError, match=cause):
            Segmentation.load(tmp_path)
    with pytest.raises(ValueError, match="nested too deeply"):
        rgbdseg.read_settings(index)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_progress_bar_is_drawn_in_a_terminal_only(monkeypatch, is_terminal):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: is_terminal})()
    monkeypatch.setattr(sys, "stderr", stream)
    with progress_bar(2, "frame") as bar:
        bar.update()
    assert bool(stream.getvalue()) == is_terminal
