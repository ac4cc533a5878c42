"""The committed outlines, and the script that turns them into labelled sets."""

import json
import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest

DATASETS = Path(__file__).parents[1] / "datasets"
script = runpy.run_path(str(DATASETS / "draw_outlines.py"))

SQUARE, HOLE = [2, 2, 12, 2, 12, 12, 2, 12], [5, 5, 9, 5, 9, 9, 5, 9]
FRAME = {
    "support": [0, 0, -1, 0.5],
    "height": 16,
    "width": 20,
    "unscored": [[10, 0, 19, 0, 19, 3, 10, 3]],
    "objects": [[SQUARE, HOLE]],
}


def draw(folder, stem="a", version=1):
    (folder / "source/color").mkdir(parents=True)
    cv2.imwrite(str(folder / "source/color/a.jpg"), np.zeros((16, 20, 3), np.uint8))
    outlines = folder / "set.json"
    outlines.write_text(json.dumps({"version": version, "source": "source", "frames": {stem: FRAME}}))
    script["draw_set"](outlines, folder, folder / "set")
    return folder / "set"


def test_a_set_has_its_pictures_labels_and_planes(tmp_path):
    drawn = draw(tmp_path)
    labels = cv2.imread(str(drawn / "labels/a.png"), cv2.IMREAD_UNCHANGED)
    assert [labels[3, 11], labels[7, 7], labels[1, 15], labels[15, 0]] == [1, 0, 255, 0]
    assert (drawn / "color/a.jpg").is_file()
    assert json.loads((drawn / "supports.json").read_text()) == {"a": FRAME["support"]}


@pytest.mark.parametrize(("change", "cause"), [({"stem": "b"}, "lacks b"), ({"version": 2}, "newer release")])
def test_a_set_that_cannot_be_drawn_is_not_begun(tmp_path, change, cause):
    with pytest.raises((FileNotFoundError, ValueError), match=cause):
        draw(tmp_path, **change)
    assert not (tmp_path / "set").exists()


@pytest.mark.parametrize("path", sorted(DATASETS.glob("outlines/*.json")), ids=lambda path: path.stem)
def test_every_object_shows_and_every_plane_faces_the_camera(path):
    document = json.loads(path.read_text())
    assert "model-labelled" in document["labels"]
    for outline in document["frames"].values():
        if plane := outline["support"]:
            assert np.linalg.norm(plane[:3]) == pytest.approx(1, abs=1e-4)
            assert plane[3] > 0
        if "objects" in outline:
            areas = np.bincount(script["draw_labels"](outline).ravel(), minlength=255)
            assert areas[1 : len(outline["objects"]) + 1].min() > 50
