import numpy as np
import pytest

import rgbdseg
from rgbdseg import Frame, Segmentation
from rgbdseg.batch import Outcome, segment_folder
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame

BLANK = np.zeros((24, 32, 3), np.uint8)


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, 1e30, "0.2", True])
def test_a_bad_scale_is_named(bad, tmp_path):
    write_frame(tmp_path, "a", Frame(BLANK))
    with pytest.raises((TypeError, ValueError), match="mm_per_pixel must be"):
        Frame(BLANK, mm_per_pixel=bad)
    with pytest.raises((TypeError, ValueError), match="mm_per_pixel must be"):
        list_frames(tmp_path, mm_per_pixel=bad)


def test_the_scale_is_stored_with_a_result(tmp_path, command):
    write_frame(tmp_path / "set", "a", Frame(BLANK))
    photograph = tmp_path / "set/color/a.png"
    status, printed, _ = command("segment", photograph, "--mm-per-pixel", 0.25, "-o", tmp_path / "out")
    assert status == 0 and "0.25 mm a pixel" in printed
    assert Segmentation.load(tmp_path / "out").frame.mm_per_pixel == 0.25
    assert Segmentation.load(tmp_path / "out", rgbdseg.read_frame(photograph)).frame.mm_per_pixel == 0.25


def test_another_scale_redoes_a_batch(tmp_path):
    write_frame(tmp_path / "set", "a", Frame(BLANK))
    outcomes = [segment_folder(tmp_path / "set", tmp_path / "out", mm_per_pixel=mm) for mm in (1, 1, 2)]
    assert outcomes == [Outcome(written=1), Outcome(reused=1), Outcome(written=1)]
    assert Segmentation.load(tmp_path / "out/a", Frame(BLANK)).frame.mm_per_pixel == 2
