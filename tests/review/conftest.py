import pytest

from rgbdseg import synthetic
from rgbdseg.batch import segment_folder
from rgbdseg.io.frames import write_frame


@pytest.fixture
def make_batch(tmp_path):
    def make(names=("1", "2", "3"), method="objects", size=(160, 120)):
        render = synthetic.plant if method == "leaves" else synthetic.table
        for seed, name in enumerate(names):
            write_frame(tmp_path / "set", name, render(seed, size=size).frame)
        assert not segment_folder(tmp_path / "set", tmp_path / "out", method=method).failures
        return tmp_path / "out"

    return make
