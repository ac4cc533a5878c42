import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from rgbdseg import Camera, Frame, Segmentation, Tracker, synthetic
from rgbdseg.batch import segment_folder
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.synthetic.view import look_at

PINHOLE = Camera(260, 260, 159.5, 119.5)
SIDES = np.array([0.16, 0.1, 0.06])
PLACES = {1: (-0.15, 0), 2: (0.15, 0.02)}
MUG = (-0.12, -0.355, 0.05)  # where the real one stands


def view(degrees, places=PLACES, camera=PINHOLE, aim=(0, 0, 0), error=0, pitch=0.7):
    """Like boxes on a floor, ray-cast and truly labelled. The frame's pose is `error` metres off along x."""
    pose = look_at(aim, 0.7, pitch, np.radians(degrees), size=(320, 240), focal=260).pose.copy()
    rows, columns = np.indices((240, 320))
    rays, eye = camera.unproject(columns, rows, 1) @ pose[:3, :3].T + 1e-12, pose[:3, 3]
    depth, labels = -eye[2] / rays[..., 2], np.full((240, 320), 3, np.int32)
    for label, place in places.items():
        ends = [(np.array([*place, SIDES[2] / 2]) + sign * SIDES / 2 - eye) / rays for sign in (-1, 1)]
        enters, leaves = np.minimum(*ends).max(axis=2), np.maximum(*ends).min(axis=2)
        hit = (enters < leaves) & (enters > 0) & (enters < depth)
        depth[hit], labels[hit] = enters[hit], label
    support = tuple(pose[2])
    pose[0, 3] += error
    color = np.where(labels[..., None] < 3, np.uint8([200, 150, 90]), np.uint8(70))
    is_object = np.isin(np.arange(4), labels) & (np.arange(4) < 3)
    frame = Frame(color, depth, camera, pose=pose)
    return Segmentation(frame, labels, is_object, np.ones(4, np.float32), support)


def followed(views):
    """The tracker after these views, and the ids that each true box had."""
    tracker, ids = Tracker(), {1: set(), 2: set()}
    for truth in views:
        result = tracker.follow(truth)
        for label, seen in ids.items():
            seen.update(np.unique(result.objects[truth.labels == label]).tolist())
    return tracker, ids


def box_of(tracker, id):
    (record,) = (record for record in tracker.measure() if record["id"] == id)
    sides = [record[f"box_{side}_m"] for side in ("length", "width", "thickness")]
    return sides, [record[f"box_centre_{axis}_m"] for axis in "xyz"]


@pytest.mark.parametrize("camera", [PINHOLE, replace(PINHOLE, distortion=(-0.2, 0.05, 0, 0))])
def test_like_boxes_keep_their_ids_from_all_sides_and_are_fused(camera):
    tracker, ids = followed(view(degrees, camera=camera) for degrees in (0, 170, 50, 230, 310))
    assert len(ids[1]) == len(ids[2]) == 1 and ids[1] != ids[2]
    for label, (id,) in ids.items():
        sides, centre = box_of(tracker, id)
        assert sides == pytest.approx(SIDES, abs=0.005)
        assert centre == pytest.approx([*PLACES[label], 0.03], abs=0.003)
        assert np.abs((np.abs(tracker.points(id) - centre) - SIDES / 2).max(axis=1)).max() < 0.006


@pytest.mark.parametrize("wrong", [2, 4])
def test_one_wrong_pose_costs_neither_the_ids_nor_the_boxes(wrong):
    tracker, ids = followed(view(40 * index, error=0.1 * (index == wrong)) for index in range(5))
    for label, (id,) in ids.items():
        sides, centre = box_of(tracker, id)
        assert sides == pytest.approx(SIDES, abs=0.01)
        assert centre == pytest.approx([*PLACES[label], 0.03], abs=0.005)


def test_a_box_seen_only_from_above_reaches_down_to_the_support():
    tracker, ids = followed(view(degrees, {1: (0, 0)}, pitch=1.55) for degrees in (0, 90))
    assert box_of(tracker, *ids[1])[0] == pytest.approx(SIDES, abs=0.006)


def test_objects_out_of_view_are_remembered():
    away = [view(0, aim=(3 + 0.05 * index, 0, 0)) for index in range(2)] * 20
    tracker, _ = followed([view(0), *away])
    assert len(tracker.measure()) == 2
    assert [len(seen) for seen in followed([view(0), *away, view(90)])[1].values()] == [1, 1]


@pytest.mark.parametrize("turn", [0, 30])
def test_a_removed_object_leaves_and_a_moved_one_takes_its_box_along(turn):
    moved = {1: (-0.15, 0.07)}
    tracker, ids = followed([view(-60), view(-30), view(0), view(turn, moved), view(2 * turn, moved)])
    (id,), (removed,) = ids.values()
    assert [record["id"] for record in tracker.measure()] == [id]
    sides, centre = box_of(tracker, id)
    assert sides == pytest.approx(SIDES, abs=0.01)
    assert centre == pytest.approx([-0.15, 0.07, 0.03], abs=0.005)
    with pytest.raises(ValueError, match=f"has the id {removed}"):
        tracker.points(removed)


def test_memory_is_bounded():
    views, tracker, used = [view(degrees) for degrees in range(0, 360, 45)], Tracker(), []
    tracemalloc.start()
    for _ in range(12):
        for truth in views:
            tracker.follow(truth)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] < 1.02 * used[5]


def test_fusing_cures_a_can_that_is_too_shallow_from_one_side():
    tracker, radius = Tracker(), 0.05
    rows, columns = np.indices((240, 320))
    for degrees in (0, 120, 240):
        pose = look_at((0, 0, 0), 0.6, 0.0, np.radians(degrees), size=(320, 240), focal=260).pose
        x, y, _ = np.moveaxis(PINHOLE.unproject(columns, rows, 1), -1, 0)
        reach = 0.36 - (1 + x * x) * (0.36 - radius**2)
        depth = (0.6 - np.sqrt(reach.clip(0))) / (1 + x * x)
        can = (reach > 0) & (np.abs(y * depth) < 0.08)
        frame = Frame(can * np.uint8(200), np.where(can, depth, 2), PINHOLE, pose=pose)
        labels, is_object = can.astype(np.int32) + 1, np.array([False, False, True])
        result = tracker.follow(Segmentation(frame, labels, is_object, np.ones(3, np.float32), None))
    assert result.measure()[0]["box_thickness_m"] < 0.06
    assert box_of(tracker, result.objects[120, 160])[0] == pytest.approx([0.16, 0.1, 0.1], abs=0.008)


def test_fusing_needs_poses_and_a_pose_must_be_rigid():
    tracker, frame = Tracker(), synthetic.table(0, size=(160, 120)).frame
    tracker.update(frame)
    with pytest.raises(ValueError, match="a pose"):
        tracker.measure()
    with pytest.raises(ValueError, match="pose must be"):
        tracker.update(frame, pose=2 * np.eye(4))
    tracker.update(frame, pose=np.eye(4))
    assert tracker.measure()


def test_a_real_mug_keeps_its_id_from_all_sides(data):
    tracker, ids = Tracker(), []
    for files in list_frames(data / "sequences/mug"):
        result = tracker.update(files.read())
        nearest = {id: (np.linalg.norm(result.points(id, files.pose) - MUG, axis=1) < 0.13).sum()
                   for id in np.flatnonzero(result.is_object)}  # fmt: skip
        ids.append(max(nearest, key=nearest.get, default=0))
    assert np.bincount(ids)[1:].max() >= 0.9 * np.count_nonzero(ids)
    sides, centre = box_of(tracker, np.bincount(ids).argmax())
    assert 0.07 < sides[2] <= sides[0] < 0.16
    assert centre == pytest.approx(MUG, abs=0.02)


def test_a_tracked_batch_uses_the_poses_of_its_folder(tmp_path):
    views = [view(0), view(180)]  # the two boxes change places in the image
    for number, truth in enumerate(views):
        write_frame(tmp_path / "in", str(number), truth.frame)
        (tmp_path / "in/poses").mkdir(exist_ok=True)
        np.savetxt(tmp_path / f"in/poses/{number}.txt", truth.frame.pose)
    segment_folder(tmp_path / "in", tmp_path / "out", track=True)
    ids = [
        [
            np.bincount(
                Segmentation.load(tmp_path / "out" / str(number), truth.frame).objects[truth.labels == label]
            ).argmax()
            for label in PLACES
        ]
        for number, truth in enumerate(views)
    ]
    assert ids[0] == ids[1]
    assert len({0, *ids[0]}) == 3


def test_a_piece_that_one_view_splits_off_is_no_object_of_its_own():
    views = [view(degrees, {1: (0, 0)}) for degrees in (0, 30, 60, 90)]
    labels = np.where((views[1].labels == 1) & (np.arange(320) < 148), 2, views[1].labels).astype(np.int32)
    views[1] = replace(views[1], labels=labels, is_object=np.array([False, True, True, False]))
    tracker, ids = followed(views)
    assert len(ids[1]) == len(ids[2]) == 1
    assert [record["id"] for record in tracker.measure()] == [*ids[1]]
