"""Builds examples/cpp against the copy of the C++ library that is installed in RGBDSEG_CPP_PREFIX."""

import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from rgbdseg import segment, synthetic
from sensors.needs import need

PREFIX = os.environ.get("RGBDSEG_CPP_PREFIX")
need(PREFIX, "an installed C++ library: set RGBDSEG_CPP_PREFIX")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    source, build = Path(__file__).resolve().parents[1] / "examples/cpp", tmp_path_factory.mktemp("example")
    subprocess.run(["cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={PREFIX}"], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    return build / "segment_files"


@pytest.mark.parametrize("seed", range(2))
def test_the_example_gives_the_labels_of_python(example, tmp_path, seed):
    frame = synthetic.table(seed).frame
    millimetres = np.rint(np.nan_to_num(frame.depth) * 1000).astype(np.uint16)
    millimetres[:5, :50] = 65535
    cv2.imwrite(str(tmp_path / "color.ppm"), frame.color[..., ::-1])
    cv2.imwrite(str(tmp_path / "depth.pgm"), millimetres)
    words = ["color.ppm", "depth.pgm", *map(str, frame.camera.intrinsics), "labels.pgm", "objects.pgm"]
    said = subprocess.check_output([example, *words], cwd=tmp_path, text=True)
    result = segment(frame.color, millimetres, frame.camera)
    for name in ("labels", "objects"):
        ids = cv2.imread(str(tmp_path / f"{name}.pgm"), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(ids, getattr(result, name))
    confidences = [float(line.split()[-1]) for line in said.splitlines()]
    assert confidences and confidences == pytest.approx(result.confidence[result.is_object], abs=1e-5)
