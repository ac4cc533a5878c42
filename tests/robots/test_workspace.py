"""A workspace given in numbers, and its file."""

import json

import numpy as np
import pytest

from cells import GREEN, RED, block, furniture, overlaps, photographs, view
from rgbdseg import Camera, Frame, Workspace, segment
from rgbdseg.geometry.clouds import seen_points
from rgbdseg.synthetic import materials
from rgbdseg.synthetic.mesh import box
from rgbdseg.synthetic.thing import Thing

AROUND_THE_RED_BOX = (-0.06, -0.14, 0.01), (0.1, 0.02, np.inf)


@pytest.mark.parametrize("factor", [1, -1, 3])
def test_the_result_has_the_given_support_with_its_normal_up(filled, factor):
    raised = np.subtract(filled.support, (0, 0, 0, 0.002))
    result = segment(filled.frame, workspace=Workspace(support=factor * raised))
    assert result.support == pytest.approx(raised, abs=1e-12)
    assert overlaps(result, filled)[0] > 0.75


@pytest.mark.parametrize("method", ["objects", "potts", "leaves"])
def test_world_axes_go_through_the_pose(filled, method):
    cell = Workspace(support=(0, 0, 1, 0), axes="world")
    given = segment(filled.frame, method=method, workspace=cell, pose=filled.pose)
    assert given.support == pytest.approx(filled.support)
    with pytest.raises(ValueError, match="needs the frame's pose"):
        segment(filled.frame, method=method, workspace=cell)


def test_the_support_that_is_found_is_square_to_up(filled):
    up = np.array([0.02, 0, 1]) / np.hypot(0.02, 1)
    result = segment(filled.frame, workspace=Workspace(up=up, axes="world"), pose=filled.pose)
    assert filled.pose[:3, :3] @ result.support[:3] == pytest.approx(up, abs=1e-4)
    assert result.support[3] == pytest.approx(filled.support[3], abs=0.015)


def test_up_chooses_between_a_table_and_a_wall_in_the_empty_cell():
    wall = Thing([(box((3, 0.02, 2), (0, 0.1, 0)), materials.plain((200, 200, 190)))])
    [scene] = photographs([wall, *furniture()[3:]], seen_from=view(pitch=0.6))
    for up, plane in ((None, (0, 0, 1, 0.008)), ((0, -1, 0), (0, -1, 0, 0.09))):
        cell = Workspace.from_empty(scene.frame.with_pose(scene.pose), up=up, axes="world")
        assert cell.support == pytest.approx(plane, abs=0.01)


def test_what_lies_beneath_the_support_is_no_object():
    table = Thing([(box((0.3, 0.5, 0.2), (-0.15, 0, 0)), materials.plain((180, 170, 150)))])
    on_table, on_floor = block((0.06,) * 3, (-0.1, 0, 0.2), RED), block((0.1,) * 3, (0.2, 0, 0), GREEN)
    [scene] = photographs([on_table, on_floor, table, *furniture()[3:]])
    result = segment(scene.frame, workspace=Workspace((0, 0, 1, -0.2), axes="world"), pose=scene.pose)
    assert overlaps(result, scene)[0] > 0.75
    assert result.objects[scene.truth == 2].astype(bool).mean() < 0.05


@pytest.mark.parametrize("corners", [AROUND_THE_RED_BOX, np.transpose(AROUND_THE_RED_BOX)])
def test_nothing_outside_the_box_is_an_object(filled, corners):
    result = segment(filled.frame, workspace=Workspace(box=corners, axes="world"), pose=filled.pose)
    points = seen_points(result.frame, result.objects > 0, filled.pose)[1]
    assert (points > np.subtract(AROUND_THE_RED_BOX[0], 1e-5)).all()
    assert (points < np.add(AROUND_THE_RED_BOX[1], 1e-5)).all()
    assert overlaps(result, filled) == [pytest.approx(0.9, abs=0.2), 0, 0]
    assert np.array_equal(np.unique(result.labels), np.arange(result.is_object.size))


def test_a_box_with_nothing_in_it_has_no_objects(filled):
    assert not segment(filled.frame, workspace=Workspace(box=((5, 5, 5), (6, 6, 6)))).is_object.any()


def test_the_box_is_seen_through_the_lens():
    camera = Camera(150, 150, 79.5, 59.5, distortion=(-0.25, 0.05))
    frame = Frame(np.zeros((120, 160, 3), np.uint8), np.ones((120, 160), np.float32), camera)
    seen = segment(frame, workspace=Workspace(box=((-9, -9, 0), (0.35, 9, 2)))).labels > 0
    rays = camera.unproject(np.arange(160), np.arange(120)[:, None], 1)
    assert np.array_equal(seen, rays[..., 0] <= 0.45)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"support": (0, 0, 1)}, "4 finite numbers"),
        ({"support": (0, 0, np.nan, 1)}, "4 finite numbers"),
        ({"support": (0, 0, 0, 1)}, "no direction"),
        ({"support": (0, 0, 1, 0)}, 'axes="world"'),
        ({"support": (0, 0, -1, 1), "up": (0, -1, 0)}, "far from the support's normal"),
        ({"up": "z"}, "must be numbers"),
        ({"box": (0, 1, 0, 1, 0, 1)}, "lowest and its highest corner"),
        ({"box": ((1, 1, 1), (0, 2, 2))}, "lowest and its highest corner"),
        ({"box": ((0, 0, np.nan), (1, 1, 1))}, "lowest and its highest corner"),
        ({"axes": "base"}, "axes must be one of"),
    ],
)
def test_bad_numbers_are_named(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Workspace(**keywords)


def test_metres_need_a_camera_and_a_box_needs_depth(filled):
    color, depth, camera = filled.frame.color, filled.frame.depth, filled.frame.camera
    with pytest.raises(ValueError, match="needs the frame's camera"):
        segment(color, depth, workspace=Workspace(up=(0, 0, -1)))
    with pytest.raises(ValueError, match="needs depth"):
        segment(color, None, camera, workspace=Workspace(box=((0, 0, 0), (1, 1, 1))))
    with pytest.raises(TypeError, match="must be a Workspace"):
        segment(filled.frame, workspace=filled.support)


def test_the_file_gives_the_same_result(empty, filled, tmp_path):
    views = [scene.frame.with_pose(scene.pose) for scene in empty]
    cell = Workspace.from_empty(views, up=(0, 0, 1), box=((-1, -1, -np.inf), (0, 1, 1)), axes="world")
    cell.save(tmp_path / "cell.json")
    loaded = Workspace.load(tmp_path / "cell.json")
    assert (loaded.support, loaded.up, loaded.box, loaded.axes) == (cell.support, cell.up, cell.box, "world")
    first, second = (segment(filled.frame, workspace=one) for one in (cell, tmp_path / "cell.json"))
    assert first.is_object.any()
    assert np.array_equal(first.objects, second.objects)


def test_only_our_own_unedited_file_is_replaced(tmp_path):
    path, cell = tmp_path / "cell.json", Workspace(up=(0, 0, -1))
    Workspace(up=(0, -1, 0)).save(path)
    cell.save(path)
    path.write_text(json.dumps({**json.loads(path.read_text()), "up": [0, -2, 0]}))
    with pytest.raises(FileExistsError, match="edited"):
        cell.save(path)
    assert Workspace.load(path).up == (0, -1, 0)
    cell.save(path, overwrite=True)
    assert Workspace.load(path).up == cell.up


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda fields: fields.update(version=2), "needs a newer release"),
        (lambda fields: fields.update(boxes=[]), "'boxes'"),
        (lambda fields: fields.clear(), "none of the fields"),
        (lambda fields: fields["empty_views"][0].pop("flicker"), "damaged"),
        (lambda fields: fields["empty_views"][0].update(width=100), "damaged"),
        (lambda fields: fields["empty_views"][0].update(color="AAAA"), "damaged"),
        (lambda fields: fields["empty_views"][0].update(width=10**9), "over the limit"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(empty, tmp_path, change, message):
    path = tmp_path / "cell.json"
    Workspace.from_empty(empty[0].frame, support=empty[0].support).save(path)
    fields = json.loads(path.read_text())
    change(fields)
    path.write_text(json.dumps(fields))
    with pytest.raises(ValueError, match=f"cell.json cannot be read.*{message}"):
        Workspace.load(path)
