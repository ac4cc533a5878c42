import json

import numpy as np
import pytest

import rgbdseg
from rgbdseg.methods import METHODS
from rgbdseg.methods.models import shipped_model


@pytest.mark.parametrize("name", METHODS)
def test_every_method_comes_back(tmp_path, name):
    rgbdseg.write_settings(tmp_path / "s.json", name)
    assert rgbdseg.read_settings(tmp_path / "s.json") == METHODS[name]()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_changed_settings_come_back_whatever_an_editor_saves(tmp_path, encoding):
    path, method = tmp_path / "s.json", rgbdseg.Potts(features="stacked", min_size=np.int64(7))
    rgbdseg.write_settings(path, method)
    path.write_text(path.read_text(), encoding=encoding)
    assert rgbdseg.read_settings(path) == method


def test_a_model_moves_with_its_settings(tmp_path):
    shipped_model("leaves").save(tmp_path / "old/m.npz")
    rgbdseg.write_settings(tmp_path / "old/s.json", rgbdseg.Leaves(model=tmp_path / "old/m.npz"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert rgbdseg.read_settings(tmp_path / "new/s.json").model.samefile(tmp_path / "new/m.npz")


def test_a_model_in_memory_is_refused(tmp_path):
    with pytest.raises(ValueError, match="save it"):
        rgbdseg.write_settings(tmp_path / "s.json", rgbdseg.Leaves(model=shipped_model("leaves")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (None, "not JSON"),
        ([1], "not a settings file"),
        ({"fx": 525}, "not a settings file"),
        ({"version": 2}, "upgrade"),
        ({"version": 1, "method": "pots", "settings": {}}, "'potts'"),
        ({"version": 1, "method": "potts", "settings": {"scal": 1}}, "'scale'"),
        ({"version": 1, "method": "potts", "settings": {"scale": "big"}}, "must be a number"),
    ],
)
def test_bad_files_are_named(tmp_path, fields, message):
    (tmp_path / "s.json").write_text("{" if fields is None else json.dumps(fields))
    with pytest.raises(ValueError, match=rf"s\.json.*{message}"):
        rgbdseg.read_settings(tmp_path / "s.json")
