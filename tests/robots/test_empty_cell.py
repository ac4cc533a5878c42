"""A workspace that is learned from views of the empty cell."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

from cells import GREY, block, furniture, overlaps, photographs, view
from rgbdseg import Frame, Tracker, Workspace, segment
from rgbdseg.io.folders import list_frames
from rgbdseg.methods.base import Judgement, Method, Partition
from rgbdseg.synthetic.look import Lamp, Look


class Given(Method):
    """Stands in for a method that errs in a chosen way."""

    def __init__(self, labels, objects):
        self.labels, self.objects = labels.astype(np.int32), objects

    def run(self, job):
        objectness = np.isin(np.arange(self.labels.max() + 1), self.objects).astype(np.float32)
        return Partition(self.labels * job.mask, Judgement(objectness, np.full_like(objectness, 0.9), None))


def strays(result, scene):
    """The objects that lie mostly on background."""
    return [
        id
        for id in np.flatnonzero(result.is_object)
        if scene.truth[result.labels == id].astype(bool).mean() < 0.5
    ]


@pytest.fixture(scope="module")
def cell(empty):
    return Workspace.from_empty(scene.frame for scene in empty[:3])


@pytest.mark.parametrize("sensor", ["kinect", "stereo", "tof", "sparse", "perfect"])
def test_only_what_is_new_is_an_object(goods, sensor):
    *learned, again = photographs(furniture(), 3, sensor=sensor)
    [scene] = photographs(goods + furniture(), sensor=sensor, seed=1)
    for count in (1, 2):
        cell = Workspace.from_empty(one.frame for one in learned[:count])
        assert not segment(again.frame, workspace=cell).is_object.any()
        result = segment(scene.frame, workspace=cell)
        assert min(overlaps(result, scene)) > 0.65
        assert strays(result, scene) == []
        assert result.support == pytest.approx(scene.support, abs=0.02)
        assert np.dot(result.support, np.linalg.inv(scene.pose)[:, 3]) == pytest.approx(0, abs=0.003)


def test_objects_that_the_method_missed_are_added(cell, filled):
    result = segment(filled.frame, method=Given(np.ones(filled.truth.shape), []), workspace=cell)
    assert result.is_object.sum() == 3
    assert min(overlaps(result, filled)) > 0.65


def test_segments_that_were_taken_for_background_keep_their_outlines(cell, filled):
    result = segment(filled.frame, method=Given(filled.surfaces, []), workspace=cell)
    assert overlaps(result, filled) == [1, 1, 1]


def test_fixtures_are_dropped_and_an_object_is_parted_from_the_wall(cell, filled):
    joined = np.where(filled.surfaces == 4, 3, filled.surfaces)  # the bin, with the box against its wall
    result = segment(filled.frame, method=Given(joined, range(1, joined.max() + 1)), workspace=cell)
    assert result.is_object.sum() == 3
    assert min(overlaps(result, filled)) > 0.7
    assert np.array_equal(np.unique(result.labels), np.arange(1, result.is_object.size))


def test_other_light_and_a_warm_sensor_change_nothing(cell):
    look = Look(lamps=(Lamp(0.8, -1.0, 0.6, 0.01),), gains=(0.85, 0.8, 0.7))
    [scene] = photographs(furniture(), seed=2, look=look)
    frame = Frame(scene.frame.color, scene.frame.depth * 0.997, scene.frame.camera)
    everything = Given(scene.surfaces, range(1, scene.surfaces.max() + 1))
    assert not segment(frame, method=everything, workspace=cell).is_object.any()


def test_a_fixture_that_has_gone_leaves_no_ghost(cell):
    tote, _, *rest = furniture()
    [scene] = photographs([tote, *rest], seed=2)
    assert not segment(scene.frame, method=Given(scene.surfaces, []), workspace=cell).is_object.any()


def test_an_object_without_depth_is_found_by_its_colour(cell, filled):
    frame = Frame(filled.frame.color, np.where(filled.truth == 1, 0, filled.frame.depth), filled.frame.camera)
    assert overlaps(segment(frame, method=Given(filled.surfaces, [1]), workspace=cell), filled)[0] == 1


@pytest.mark.parametrize("sensor", ["kinect", "stereo", "tof"])
def test_depth_alone_is_enough(goods, sensor):
    scenes = [
        *photographs(furniture(), 2, sensor=sensor),
        *photographs(goods + furniture(), sensor=sensor, seed=1),
    ]
    learned, again, frame = (Frame(None, scene.frame.depth, scene.frame.camera) for scene in scenes)
    cell = Workspace.from_empty(learned)
    assert not segment(again, workspace=cell).is_object.any()
    result = segment(frame, workspace=cell)
    assert min(overlaps(result, scenes[2])[::2]) > 0.65
    assert strays(result, scenes[2]) == []


def test_a_large_frame_of_odd_size():
    seen_from = view(size=(643, 481))
    [empty] = photographs(furniture(), seen_from=seen_from, sensor="perfect")
    in_the_corner = block((0.2, 0.2, 0.05), (0.44, -0.3, 0), GREY)
    [scene] = photographs([in_the_corner, *furniture()], seen_from=seen_from, sensor="perfect")
    nothing = Given(np.ones(scene.truth.shape), [])
    result = segment(scene.frame, method=nothing, workspace=Workspace.from_empty(empty.frame))
    assert scene.truth[-1, -1]
    assert overlaps(result, scene)[0] > 0.85


def test_what_passes_through_one_view_is_not_learned(empty, filled):
    cell = Workspace.from_empty([empty[0].frame, filled.frame, empty[1].frame])
    assert min(overlaps(segment(filled.frame, workspace=cell), filled)) > 0.65


def test_what_is_masked_is_not_added(cell, filled):
    result = segment(filled.frame, workspace=cell, mask=filled.truth != 1)
    assert not result.labels[filled.truth == 1].any()


def test_something_new_is_not_a_leaf_for_that_alone(cell, filled):
    method = Given(filled.surfaces, [2])
    method.finds_leaves = True
    assert overlaps(segment(filled.frame, method=method, workspace=cell), filled) == [0, 1, 0]


def test_with_poses_the_camera_may_move(goods):
    learned = [photographs(furniture(), seen_from=view(yaw=yaw, pitch=1.2))[0] for yaw in (-0.5, 0.5)]
    cell = Workspace.from_empty(scene.frame.with_pose(scene.pose) for scene in learned)
    assert cell.axes == "world"
    assert cell.support == pytest.approx((0, 0, 1, 0), abs=0.02)
    [scene] = photographs([goods[0], goods[2], *furniture()], seen_from=view(yaw=0.1, distance=0.7))
    everything = Given(scene.surfaces, range(1, scene.surfaces.max()))
    result = segment(scene.frame, method=everything, workspace=cell, pose=scene.pose)
    assert (overlaps(result, scene), result.is_object.sum()) == ([1, 1], 2)
    with pytest.raises(ValueError, match="needs the frame's pose"):
        segment(scene.frame, workspace=cell)
    with pytest.raises(ValueError, match="keep the camera still"):
        Workspace.from_empty([learned[0].frame, scene.frame])
    with pytest.raises(ValueError, match="say with axes"):
        Workspace.from_empty(scene.frame.with_pose(scene.pose), up=(0, 0, 1))


def test_a_tracker_takes_it(cell, empty, filled):
    assert not Tracker(workspace=cell).update(empty[3].frame).is_object.any()
    assert min(overlaps(Tracker(workspace=cell).update(filled.frame), filled)) > 0.65


def test_another_size_camera_or_place_is_refused(cell, filled):
    color, depth, camera = filled.frame.color, filled.frame.depth, filled.frame.camera
    with pytest.raises(ValueError, match=r"size 320x240, but this frame's size is 160x120"):
        segment(color[::2, ::2], depth[::2, ::2], camera.resized((320, 240), (160, 120)), workspace=cell)
    with pytest.raises(ValueError, match="another camera"):
        segment(color, depth, replace(camera, fx=300), workspace=cell)
    for shift in (0.05, -0.05):
        with pytest.raises(ValueError, match="the camera or the cell has moved"):
            segment(color, depth + shift, camera, workspace=cell)
    assert segment(color, depth, replace(camera, width=320, height=240), workspace=cell).is_object.any()


def test_bad_views_are_named(filled):
    color, camera = filled.frame.color, filled.frame.camera
    for frames, message in [
        ([], "no frames"),
        ("folder", "one or more Frames"),
        ([color], "must be Frames"),
        (Frame(color), "has none"),
        (Frame(color, np.zeros(color.shape[:2], np.uint16), camera), "no valid depth"),
        ([filled.frame, filled.frame.with_pose(filled.pose)], "only some"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            Workspace.from_empty(frames)


def test_an_endless_source_of_tiny_frames_is_enough():
    frame = Frame(np.zeros((1, 1, 3), np.uint8), np.ones((1, 1)), np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    assert not segment(frame, workspace=Workspace.from_empty(repeat(frame))).is_object.any()


def test_a_real_scene_keeps_only_what_was_put_into_it(data):
    before, after = (files for files in list_frames(data / "osd") if files.name in ("learn41", "learn42"))
    cell = Workspace.from_empty(before.read())
    assert not segment(before.read(), workspace=cell).is_object.any()
    assert segment(after.read(), workspace=cell).is_object.sum() == 1
