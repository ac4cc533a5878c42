import time

import pytest

from rgbdseg import synthetic
from rgbdseg.io.frames import write_frame


@pytest.fixture(scope="session")
def video():
    return [scene.frame for scene in synthetic.table_sequence(0, 4, size=(160, 120), speed=3)]


@pytest.fixture
def make_set(tmp_path, video):
    def make(names=("1", "2", "3", "10")):
        for index, name in enumerate(names):
            write_frame(tmp_path / "set", str(name), video[index % len(video)])
        return tmp_path / "set"

    return make


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def contents():
    """Every file and folder under a root, but the manifest, whose counts tell how the run went."""

    def read(root):
        paths = [path for path in root.rglob("*") if path.name != "batch.json"]
        return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in paths}

    return read


@pytest.fixture
def wait_for():
    def wait(path):
        for _ in range(30_000):
            if path.exists():
                return
            time.sleep(0.002)
        pytest.fail(f"{path} never appeared")

    return wait
