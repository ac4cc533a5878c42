import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.frames import write_frame


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scène 1")
    write_frame(folder, "a", synthetic.table(0, size=(320, 240)).frame)
    return folder / "color/a.png", folder / "depth/a.png", folder / "camera.json"


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def test_demo_writes_results_and_a_scene_that_gives_them_again(command, tmp_path):
    assert command("demo", "-o", tmp_path)[0] == 0
    scene = tmp_path / "scene"
    frame = rgbdseg.read_frame(scene / "color/demo.png", scene / "depth/demo.png", scene / "camera.json")
    assert rgbdseg.metrics.consensus(rgbdseg.segment(frame).labels, read(tmp_path / "objects.png")) > 0.95
    assert read(tmp_path / "overlay.png").shape == (480, 640, 3)


def test_segment_gives_what_python_gives(command, files, tmp_path):
    options = "--method", "potts", "--set", "features=stacked", "--set", "scale=1.5"
    status, output, _ = command("segment", *files[:2], "--camera", files[2], *options, "-o", tmp_path)
    expected = rgbdseg.segment(rgbdseg.read_frame(*files), method=rgbdseg.Potts("stacked", scale=1.5))
    assert status == 0
    assert np.array_equal(read(tmp_path / "labels.png"), expected.labels)
    assert np.array_equal(read(tmp_path / "objects.png"), expected.objects)
    assert "millimetres" in output


def test_a_real_frame_is_described(command, data, tmp_path):
    osd = data / "osd"
    status, output, _ = command("segment", osd / "color/learn3.png", osd / "depth/learn3.png", "-o", tmp_path)
    assert status == 0
    assert "unit 0.001 m" in output
    assert "67.1% valid" in output
    assert read(tmp_path / "labels.png").min() == 1


def test_errors_are_one_line_and_write_nothing(command, files, tmp_path):
    color, depth, camera = files
    for words, cause in [
        ((depth, color), "swapped"),
        ((color, tmp_path / "none.png"), "No such file"),
        ((color, camera), "camera.json"),
        ((color, depth, "--camera", color), "a.png"),
        ((color, depth, "--set", "size=3"), "not 'size'"),
        ((color, depth, "--method", "magic"), "potts"),
    ]:
        status, _, errors = command("segment", *words, "-o", tmp_path / "out")
        assert status != 0
        assert errors.count("\n") == 1
        assert cause in errors
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(command, files, tmp_path):
    (tmp_path / "overlay.png").write_bytes(files[0].read_bytes())
    status, _, errors = command("segment", tmp_path / "overlay.png", "-o", tmp_path)
    assert status == 1
    assert "overwrite" in errors
    assert (tmp_path / "overlay.png").read_bytes() == files[0].read_bytes()


def test_a_bad_frame_in_a_folder_fails_alone(command, files, tmp_path):
    for name in "ab":
        write_frame(tmp_path / "set", name, rgbdseg.read_frame(*files))
    (tmp_path / "set/depth/a.png").write_bytes(files[1].read_bytes()[:500])
    status, _, errors = command("segment", tmp_path / "set", "-o", tmp_path / "out")
    assert status == 1
    assert "a.png is truncated or damaged" in errors
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "b",
        "batch.json",
        "segments.csv",
        "picks.csv",
    }
    assert np.array_equal(
        read(tmp_path / "out/b/labels.png"), rgbdseg.segment(rgbdseg.read_frame(*files)).labels
    )


def test_a_grey_picture_of_depth_needs_a_unit(command, files, tmp_path):
    cv2.imwrite(str(tmp_path / "grey.png"), (read(files[1]) // 16).clip(max=255).astype(np.uint8))
    words = "segment", files[0], tmp_path / "grey.png", "-o", tmp_path / "out"
    status, _, errors = command(*words)
    assert status == 1
    assert "8 bits" in errors
    assert command(*words, "--depth-scale", 0.016)[0] == 0
