"""Picks, on true labels unless a test says otherwise, so that no model plays a part."""

import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest

from cells import GREEN, GREY, RED, YELLOW, block, furniture, photographs, view
from rgbdseg import Camera, Frame, Segmentation, segment, synthetic
from rgbdseg.io.folders import labelled_frames
from rgbdseg.synthetic import materials
from rgbdseg.synthetic.scene import ObjectFacts
from rgbdseg.synthetic.solids import rounded
from rgbdseg.synthetic.thing import Thing


def as_result(frame, truth, support=None):
    is_object = np.arange(truth.max() + 2) <= truth.max()
    is_object[0] = False
    labels = np.where(truth > 0, truth, truth.max() + 1).astype(np.int32)
    return Segmentation(frame, labels, is_object, np.ones(is_object.size, np.float32), support)


def on_table(things, pitch=1.3, **keywords):
    [scene] = photographs(things + furniture()[3:], seen_from=view(pitch=pitch, distance=0.55), **keywords)
    return as_result(scene.frame, scene.truth, scene.support), scene


def point(pick):
    return np.array([pick["x_m"], pick["y_m"], pick["z_m"]])


def normal(pick):
    return np.array([pick["normal_x"], pick["normal_y"], pick["normal_z"]])


@pytest.fixture(scope="module")
def mixed():
    ball = Thing(
        [(rounded(np.random.default_rng(0), np.full(3, 0.035)), materials.plain(GREEN))], ObjectFacts("ball")
    )
    bar = block((0.15, 0.012, 0.012), (0, 0.12, 0), YELLOW)
    return on_table([block((0.1, 0.07, 0.05), (-0.08, 0, 0), RED), ball.moved((0.12, 0, 0.035)), bar])


@pytest.mark.parametrize("sensor", ["kinect", "stereo", "tof", "sparse", "perfect"])
def test_the_best_pick_is_a_measured_point_near_the_middle_of_the_top(sensor):
    result, scene = on_table([block((0.1, 0.07, 0.05), (0, 0, 0), RED, 0.5)], pitch=1.0, sensor=sensor)
    best, in_world = result.picks()[0], result.picks(pose=scene.pose)[0]
    assert np.linalg.norm(result.points(1) - point(best), axis=1).min() < 1e-6
    assert scene.frame.depth[best["row_px"], best["column_px"]] == best["z_m"]
    assert point(in_world) == pytest.approx((0, 0, 0.05), abs=0.02)
    assert in_world["z_m"] == pytest.approx(0.05, abs=0.003)
    assert normal(in_world)[2] > np.cos(np.radians(5))
    assert np.linalg.norm(normal(best)) == pytest.approx(1, abs=1e-5)


def test_flat_comes_before_round_and_narrow_has_none(mixed):
    picks = mixed[0].picks(per_object=1)
    assert [pick["id"] for pick in picks] == [1, 2]
    assert 1 >= picks[0]["score"] > 1.5 * picks[1]["score"] > 0


def test_a_larger_cup_needs_more_room(mixed):
    assert {pick["id"] for pick in mixed[0].picks(0.05)} == {1}
    assert mixed[0].picks(0.075) == []


def test_picks_are_ranked_and_a_cup_apart(mixed):
    picks = mixed[0].picks(per_object=4)
    assert [pick["score"] for pick in picks] == sorted((pick["score"] for pick in picks), reverse=True)
    own = np.array([point(pick) for pick in picks if pick["id"] == 1])
    assert len(own) == 4
    assert np.linalg.norm(own[:, None] - own, axis=2)[np.triu_indices(4, 1)].min() >= 0.0199


def test_no_cup_sits_on_a_step_or_a_hole():
    depth, truth = np.full((240, 320), 0.5, np.float32), np.zeros((240, 320), int)
    truth[90:150, 40:280] = 1
    depth[90:150, 40:160], depth[90:150, 160:280], depth[90:150, 80:120] = 0.45, 0.44, 0
    frame = Frame(np.zeros((240, 320, 3), np.uint8), depth, Camera(450, 450, 159.5, 119.5))
    columns = np.array([pick["column_px"] for pick in as_result(frame, truth).picks(per_object=30)])
    assert columns.size >= 5
    assert np.abs(columns - 159.5).min() >= 10  # the cup's radius, in pixels
    assert np.abs(columns - 99.5).min() >= 20 + 9


@pytest.mark.parametrize("pitch", [0.7, 1.1, 1.5])
def test_what_lies_on_what(pitch):
    things = [
        block((0.14, 0.1, 0.03), (-0.1, 0, 0), RED),
        block((0.06, 0.05, 0.03), (-0.12, 0.01, 0.03), GREEN, 0.4),  # on the first
        block((0.05, 0.1, 0.06), (-0.004, 0, 0), YELLOW),  # taller, and against it
        block((0.16, 0.04, 0.02), (0.15, 0, 0), GREY),
        block((0.04, 0.16, 0.01), (0.15, 0, 0.02), GREEN, 0.2),  # across the fourth
        block((0.06, 0.04, 0.07), (-0.1, -0.1, 0), GREY),  # in front of the first
    ]
    result, _ = on_table(things, pitch)
    assert result.covered_by() == {1: [2], 2: [], 3: [], 4: [5], 5: [], 6: []}
    picks = {pick["id"]: pick for pick in result.picks(per_object=1)}
    assert (picks[1]["covered_by"], picks[2]["covered_by"]) == ([2], [])
    assert picks[1]["covered_share"] > 0 == picks[2]["covered_share"]
    assert picks[2]["score"] > picks[1]["score"]
    assert picks[5]["score"] > picks[4]["score"]


def test_a_box_lies_on_another_whose_top_it_hides():
    result, _ = on_table([block((0.1, 0.07, 0.05), (0, 0, z), RED) for z in (0, 0.05)], pitch=0.7)
    assert result.covered_by() == {1: [2], 2: []}


def test_normals_and_room_are_true_through_a_distorting_lens():
    camera = Camera(200, 200, 159.5, 119.5, distortion=(-0.25, 0.05))
    rays, tilted = camera.unproject(np.arange(320), np.arange(240)[:, None], 1), np.array([-0.6, 0, -0.8])
    depth = -0.5 / (rays @ tilted)
    middle = rays[60, 280] * depth[60, 280]
    disc = np.linalg.norm(rays * depth[..., None] - middle, axis=-1) < 0.03
    result = as_result(Frame(np.zeros((240, 320, 3), np.uint8), depth, camera), disc.astype(int))
    best = result.picks()[0]
    assert normal(best) == pytest.approx(tilted, abs=0.02)
    assert best["room_m"] == pytest.approx(0.03 - np.linalg.norm(point(best) - middle), abs=0.003)
    assert result.picks(0.045)
    assert not result.picks(0.062)


def test_a_doubtful_or_cut_object_comes_later():
    result, _ = on_table([block((0.08, 0.08, 0.04), (x, 0, 0), RED) for x in (-0.06, 0.12, 0.33)])
    for confidence, order in (((0.9, 0.7), [1, 2, 3]), ((0.7, 0.9), [2, 1, 3])):
        rated = replace(result, confidence=np.array([0, *confidence, 0.9, 1], np.float32))
        assert [pick["id"] for pick in rated.picks(per_object=1)] == order


def test_the_table_and_the_overlay_show_them(mixed, tmp_path):
    result = mixed[0]
    result.save(tmp_path, cup_diameter=0.03)
    rows, picks = list(csv.DictReader((tmp_path / "picks.csv").read_text().splitlines())), result.picks(0.03)
    assert [list(row) for row in rows] == [list(pick) for pick in picks]
    assert [float(row["x_m"]) for row in rows] == pytest.approx([pick["x_m"] for pick in picks], abs=1e-6)
    assert Segmentation.load(tmp_path).picks(0.03) == picks
    assert np.array_equal(cv2.imread(str(tmp_path / "overlay.png"))[..., ::-1], result.overlay(0.03))
    drawn, best = (result.overlay(0.03) != result.overlay(None)).any(axis=2), picks[0]
    radius = round(0.015 * result.frame.camera.fx / best["z_m"])
    assert drawn[best["row_px"], [best["column_px"] - radius, best["column_px"] + radius]].all()
    assert drawn.mean() < 0.03


def test_without_depth_or_a_camera_there_are_none(mixed, tmp_path):
    frame = mixed[0].frame
    for lacking, word in ((Frame(frame.color, frame.depth), "a camera"), (Frame(frame.color), "depth")):
        result = replace(mixed[0], frame=lacking)
        with pytest.raises(ValueError, match=f"picks need {word}"):
            result.picks()
        result.save(tmp_path)
        assert len((tmp_path / "picks.csv").read_text().splitlines()) == 1


@pytest.mark.parametrize("diameter", [0, -1, 20, np.nan, "2 cm"])
def test_a_bad_cup_is_named(mixed, diameter):
    with pytest.raises((ValueError, TypeError), match="cup_diameter in metres"):
        mixed[0].picks(diameter)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (9, 17), (64, 64)])
@pytest.mark.parametrize("depth", [1e-30, 1e-4, 1, 150])
def test_odd_frames_give_finite_picks_or_none(shape, depth):
    rng = np.random.default_rng(0)
    depths = (depth * rng.uniform(1, 1.001, shape) * (rng.random(shape) > 0.1)).astype(np.float32)
    frame = Frame(np.zeros((*shape, 3), np.uint8), depths, Camera(500, 500, 0, 0), depth_scale=1)
    result = as_result(frame, np.ones(shape, int))
    for cup in (0.001, 0.5):
        assert all(
            np.isfinite([*point(pick), *normal(pick), pick["score"]]).all() for pick in result.picks(cup)
        )
        assert result.overlay(cup).shape == (*shape, 3)


def test_the_best_three_on_real_frames_have_room_on_a_true_object(data):
    """With the default method's segments."""
    right = []
    for files in labelled_frames(data / "osd")[::5]:
        frame, (truth, unscored) = files.read(), files.read_truth()
        for pick in segment(frame).picks()[:3]:
            own = truth[pick["row_px"], pick["column_px"]]
            pixels = np.argwhere((truth != own) & ~unscored & (frame.depth > 0))
            others = frame.camera.unproject(pixels[:, 1], pixels[:, 0], frame.depth[tuple(pixels.T)])
            right.append(own > 0 and np.linalg.norm(others - point(pick), axis=1).min() > 0.01)
    assert len(right) >= 40
    assert np.mean(right) >= 0.95


def test_picks_do_not_depend_on_the_threads():
    result = segment(synthetic.packed_cartons(0).frame)
    assert result.is_object.sum() > 16
    assert result.picks(threads=3) == result.picks(threads=1) != []
