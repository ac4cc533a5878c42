"""`rgbdseg inspect`, and the summary that folder runs share with it."""

import cv2
import numpy as np
import pytest

from rgbdseg import Frame, synthetic
from rgbdseg.evaluation.alignment import measure_alignment
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.io.images import read_image


@pytest.fixture(scope="module")
def frames():
    return [synthetic.table(seed, size=(160, 120)).frame for seed in range(2)]


@pytest.fixture
def folder(tmp_path, frames, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, frame in enumerate(frames):
        write_frame("set", str(number), frame)
    return tmp_path / "set"


def from_wider_lens(frame, zoom=0.75):
    warp = cv2.getRotationMatrix2D((79.5, 59.5), 0, zoom)
    return Frame(
        frame.color, cv2.warpAffine(frame.depth, warp, (160, 120), flags=cv2.INTER_NEAREST), frame.camera
    )


def test_it_says_what_was_read_and_a_run_says_the_same(command, folder, frames):
    (folder / "depth/9.png").write_bytes((folder / "depth/0.png").read_bytes())
    status, out, _ = command("inspect", "set")
    depths = np.array([frame.depth for frame in frames])
    assert status == 0 and "warning" not in out
    for text in (
        "2 frames, 2 paired with depth",
        "left out: 1 file, paired with no colour image: set/depth/9.png",
        f"focal length {frames[0].camera.fx:g} px, from set/camera.json",
        f"unit 0.001 m (millimetres), range {np.nanmin(depths):.2f} to {np.nanmax(depths):.2f} m",
        f"{np.isfinite(depths).mean():.1%} valid",
    ):
        assert text in out
    assert (read_image("out/inspect.png") == (255, 0, 255)).all(axis=2).any()
    assert command("segment", "set")[1].startswith(out[: out.index("wrote:")])


def test_a_run_says_what_it_lacked(command, folder):
    (folder / "camera.json").unlink()
    assert "warning: no camera for 2 of 2 frames" in command("segment", "set")[1]
    for path in (folder / "depth").iterdir():
        cv2.imwrite(str(path), np.zeros((120, 160), np.uint16))
    assert "2 of 2 frames, such as '0': no valid depth" in command("segment", "set", "-o", "empty")[1]


def test_a_bad_frame_is_listed_and_the_rest_are_shown(command, folder):
    (folder / "depth/0.png").write_bytes(b"junk")
    status, out, err = command("inspect", "set")
    assert status == 1 and "failed: 0:" in err and "wrote: out/inspect.png" in out


def test_the_picture_replaces_only_our_own(command, folder):
    assert command("inspect", "set")[0] == command("inspect", "set")[0] == 0
    cv2.imwrite("out/inspect.png", np.zeros((2, 2), np.uint8))
    assert command("inspect", "set")[0] == command("inspect", "set", "-o", "set/color/0.png")[0] == 1
    assert read_image("out/inspect.png").shape == (2, 2)
    assert command("inspect", "set", "--overwrite")[0] == 0


@pytest.mark.parametrize("name", ["inspect", "segment"])
def test_unregistered_depth_is_pointed_out(command, folder, frames, name):
    write_frame("wide", "0", from_wider_lens(frames[1]))
    assert (
        "depth edges do not follow colour edges" in command(name, "wide/color/0.png", "wide/depth/0.png")[1]
    )


def test_the_misfit_is_measured(frames):
    assert not measure_alignment(frames[1]).is_off
    assert measure_alignment(from_wider_lens(frames[1])).zoom == pytest.approx(1 / 0.75, rel=0.05)
    moved = measure_alignment(Frame(frames[1].color, np.roll(frames[1].depth, 7, axis=1)))
    assert moved.is_off and moved.shift == pytest.approx((-7, 0), abs=1)


@pytest.mark.parametrize(
    ("name", "off"),
    [("ycbv", False), ("scenes/cabinet", False), ("formats/tum", False), ("formats/nyu_raw", True)],
)
def test_real_alignment(data, name, off):
    files = list_frames(data / name, depth_format="kinect-raw" if "raw" in name else None)[0]
    assert measure_alignment(files.read()).is_off == off
