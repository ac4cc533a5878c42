import json

import numpy as np
import pytest
from pycocotools import mask as masks
from pycocotools.coco import COCO

from rgbdseg import Camera, Frame, Segmentation, synthetic
from rgbdseg.io.frames import write_frame


def result_of(labels, depth=None, background=()):
    labels = np.array(labels, np.int32)
    color = np.random.default_rng(0).integers(256, size=(*labels.shape, 3), dtype=np.uint8)
    is_object = np.isin(np.arange(labels.max() + 1), np.setdiff1d(labels, [0, *background]))
    frame = Frame(color, depth, Camera(2, 4, 1, 0))
    return Segmentation(frame, labels, is_object, np.full(is_object.size, 0.5, np.float32), None)


def read_plainly(path):
    header, body = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    types = {"float": "<f4", "uchar": "u1", "int": "<i4"}
    vertices = np.frombuffer(body, [(line[2], types[line[1]]) for line in lines if line[0] == "property"])
    assert ["element", "vertex", str(len(vertices))] in lines
    groups = ["x", "y", "z"], ["red", "green", "blue"], ["label"], ["object"]
    return [np.column_stack([vertices[name] for name in group]) for group in groups]


def read_with_open3d(path):
    point = pytest.importorskip("open3d", exc_type=ImportError).t.io.read_point_cloud(str(path)).point
    return [point[name].numpy() for name in ("positions", "colors", "label", "object")]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (37, 23), (1500, 900)])
@pytest.mark.parametrize("grain", [1, 5, 400])
def test_masks_are_what_pycocotools_would_write(shape, grain):
    coarse = np.random.default_rng(grain).choice([0, 1, 2, 70_000], (40, 40))
    coarse[0, 0] = 2
    rows, columns = (np.minimum(np.arange(side) // grain, 39) for side in shape)
    result = result_of(coarse[rows][:, columns], background=[1])
    annotations = json.loads(json.dumps(result.to_coco()))["annotations"]
    assert [one["segment_id"] for one in annotations] == np.flatnonzero(result.is_object).tolist()
    for one in annotations:
        expected = masks.encode(np.asfortranarray(result.labels == one["segment_id"]))
        assert one["segmentation"] == {"size": expected["size"], "counts": expected["counts"].decode()}
        assert (one["area"], one["bbox"]) == (masks.area(expected), masks.toBbox(expected).tolist())


def test_no_objects_give_no_annotations():
    assert result_of([[1, 1]], background=[1]).to_coco()["annotations"] == []


@pytest.mark.parametrize("read", [read_plainly, read_with_open3d])
def test_a_cloud_worked_by_hand(tmp_path, read):
    result = result_of([[70_000, 0], [2, 3]], np.array([[2.0, 1.0], [0.0, 4.0]]), background=[3])
    result.save_ply(tmp_path / "é.ply", pose=[[0, -1, 0, 10], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    points, colors, labels, objects = read(tmp_path / "é.ply")
    assert points.tolist() == [[10, -1, 2], [9, 0, 4]]
    assert np.array_equal(colors, result.frame.color[[0, 1], [0, 1]])
    assert (labels.tolist(), objects.tolist()) == ([[70_000], [3]], [[70_000], [0]])


def test_one_frame_from_the_command_line(command, tmp_path):
    write_frame(tmp_path, "a", synthetic.table(0, size=(160, 120)).frame)
    out = tmp_path / "out"
    words = (
        "segment",
        tmp_path / "color/a.png",
        tmp_path / "depth/a.png",
        "--export",
        "coco",
        "ply",
        "-o",
        out,
    )
    status, _, errors = command(*words)
    assert (status, "need a camera" in errors, out.exists()) == (1, True, False)
    assert command(*words, "--camera", tmp_path / "camera.json")[0] == 0
    result = Segmentation.load(out)
    assert COCO(out / "coco.json").dataset == result.to_coco("a.png")
    assert np.array_equal(read_plainly(out / "cloud.ply")[2][:, 0], result.labels[result.frame.depth > 0])
