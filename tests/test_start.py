"""What a fresh process loads, since imports are most of a command's time."""

import subprocess
import sys

import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.io.frames import write_frame


def loaded_by(code, folder=None):
    script = f"import sys, rgbdseg; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).split())


def test_the_package_alone_loads_no_library():
    assert not {"numpy", "cv2"} & loaded_by("pass")


def test_every_public_name_is_reached_from_the_bare_package():
    loaded = loaded_by(
        "rgbdseg.io.folders.list_frames, rgbdseg.evaluation.tuning.Tuning, rgbdseg.methods.METHODS; "
        "assert {*rgbdseg.__all__} <= {*dir(rgbdseg)}; from rgbdseg import *"
    )
    assert not {"scipy", "PIL"} & loaded


def test_threads_may_all_be_the_first_to_use_a_name():
    loaded_by(
        "from concurrent.futures import ThreadPoolExecutor; sys.setswitchinterval(1e-5); "
        "names = ['sensors', 'synthetic', 'game', 'metrics', *rgbdseg.__all__]; "
        "assert all(ThreadPoolExecutor(len(names)).map(lambda name: getattr(rgbdseg, name), names))"
    )


@pytest.mark.parametrize("name", ["segmnet", "__main__", "io.folders", ""])
def test_other_names_are_not_attributes(name):
    assert not hasattr(rgbdseg.io, name)
    with pytest.raises(AttributeError, match="has no attribute"):
        rgbdseg.__getattr__(name)


@pytest.mark.parametrize(
    ("words", "needless"),
    [
        ("segment color/a.png depth/a.png", {"rgbdseg.io.folders", "rgbdseg.tracking"}),
        ("segment .", set()),
        ("evaluate .", set()),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, words, needless):
    scene = synthetic.table(0, size=(160, 120))
    write_frame(tmp_path, "a", scene.frame, scene.truth)
    loaded = loaded_by(f"sys.argv[1:] = {words.split()}; assert rgbdseg.cli.main() == 0", tmp_path)
    assert "rgbdseg.pipeline" in loaded
    assert not {"scipy", "PIL", "tqdm", "onnxruntime", *needless} & loaded
