import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Camera, Frame, Segmentation, synthetic
from rgbdseg._base.tables import encode_table

CAMERA = Camera(500, 500, 159.5, 119.5)


def given(labels, depth, *, support=None, leaves=True, camera=CAMERA):
    """A result with these labels, in which all but 1 are objects."""
    frame = Frame(np.full((*labels.shape, 3), (10, 20, 30), np.uint8), depth, camera)
    count = labels.max() + 1
    return Segmentation(
        frame, labels.astype(np.int32), np.arange(count) > 1, np.ones(count, np.float32), support, leaves
    )


def exact(scene, leaves):
    ids = np.arange(scene.surfaces.max() + 1)
    is_object = (ids > 0) & (ids <= len(scene.objects))
    return Segmentation(scene.frame, scene.surfaces, is_object, np.float32(is_object), scene.support, leaves)


def tilted_card(degrees, noise=0.0):
    """A card of 20 cm by 10 cm at 1 m, turned about the y axis, before a wall at 1.5 m."""
    rays = CAMERA.unproject(*np.indices((240, 320))[::-1], 1)
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    depth = c / (rays @ (s, 0, c))
    inside = (np.abs(rays[..., 0] * depth / c) < 0.1) & (np.abs(rays[..., 1] * depth) < 0.05)
    depth = np.where(inside, depth, 1.5) + np.random.default_rng(0).normal(0, noise, depth.shape)
    return given(1 + inside, depth, support=(0, 0, -1, 1.5))


def test_a_card_worked_by_hand():
    (record,) = tilted_card(0).measure()
    expected = {
        "id": 2, "plant_id": 1, "area_px": 5000, "left_px": 110, "right_px": 210, "top_px": 95,
        "bottom_px": 145, "centroid_x_m": 0, "centroid_z_m": 1, "area_m2": 0.02, "length_m": 0.2,
        "width_m": 0.1, "height_m": 0.5, "normal_z": -1, "mean_red": 10, "mean_blue": 30,
        "valid_depth_share": 1, "occluded_outline_share": 0,
    }  # fmt: skip
    assert {key: record[key] for key in expected} == pytest.approx(expected, abs=5e-4)
    assert record["touches_border"] is False


@pytest.mark.parametrize("degrees", [0, 30, 60])
@pytest.mark.parametrize("noise", [0.0, 0.002, 0.008])
def test_area_is_true_at_any_tilt_and_noise(degrees, noise):
    (record,) = tilted_card(degrees, noise).measure()
    assert record["area_m2"] == pytest.approx(0.02, rel=0.03)
    assert record["inclination_deg"] == pytest.approx(degrees, abs=2)


def test_holes_and_background_depth_at_the_rim_do_not_change_the_area():
    result = tilted_card(30)
    depth, inside = result.frame.depth.copy(), np.uint8(result.labels == 2)
    depth[inside > cv2.erode(inside, np.ones((3, 3)))] = 1.5
    depth[110:130, 150:175] = np.nan
    (record,) = given(result.labels, depth).measure()
    assert record["area_m2"] == pytest.approx(0.02, rel=0.02)
    assert record["valid_depth_share"] == pytest.approx(1 - 500 / record["area_px"])


def test_only_the_farther_of_two_overlapping_cards_is_occluded():
    labels = np.ones((240, 320), int)
    labels[80:160, 80:160], labels[40:200, 160:] = 2, 3
    far, near = given(labels, np.array([0, 1.5, 1.1, 1.0])[labels]).measure()
    assert far["occluded_outline_share"] == pytest.approx(0.25, abs=0.01)
    assert (near["occluded_outline_share"], near["touches_border"]) == (0, True)


def test_leaf_areas_from_a_noisy_sensor():
    errors = [
        record["area_m2"] / scene.objects[record["id"]].area - 1
        for scene in map(synthetic.plant, range(100, 105))
        for record in exact(scene, True).measure()
        if scene.objects[record["id"]].visible > 0.99
    ]
    assert abs(np.median(errors)) < 0.015
    assert np.mean(np.abs(errors) < 0.05) > 0.9


def test_a_leaf_that_curls_out_of_sight_keeps_its_area():
    radius, first, last = 0.08, np.radians(30), np.radians(78)
    x, y, _ = np.moveaxis(CAMERA.unproject(*np.indices((240, 320))[::-1], 1), -1, 0)
    # A strip of a cylinder, whose axis is upright and lies 1 m away.
    depth = (1 - np.sqrt((radius**2 * (1 + x * x) - x * x).clip(0))) / (1 + x * x)
    angle = np.arctan2(x * depth, 1 - depth)
    inside = (angle > first) & (angle < last) & (np.abs(y * depth) < 0.05) & (x < radius)
    (record,) = given(1 + inside, np.where(inside, depth, 1.5)).measure()
    assert record["area_m2"] == pytest.approx(0.1 * radius * (last - first), rel=0.05)


@pytest.mark.parametrize(("with_slivers", "area"), [(1, 0.01), (4, 0.0112)])
def test_a_sliver_of_what_is_behind_is_no_area_unless_the_depth_of_every_leaf_is_off(with_slivers, area):
    labels, depth = np.ones((240, 320), int), np.full((240, 320), 1.2)
    for leaf, left in enumerate(range(20, 280, 70)):
        depth[95:145, left : left + 50] = 1
        labels[95:145, left : left + (56 if leaf < with_slivers else 50)] = leaf + 2
    assert given(labels, depth).measure()[0]["area_m2"] == pytest.approx(area, rel=0.025)


def test_a_scale_makes_a_photograph_metric():
    card = given(tilted_card(0).labels, None, camera=None)
    (record,) = replace(card, frame=card.frame.with_scale(2)).measure()
    assert [record[key] for key in ("area_m2", "length_m", "width_m")] == pytest.approx([0.02, 0.2, 0.1])
    assert record["height_m"] is None


def test_box_sides_and_corners_from_a_noisy_sensor():
    errors = []
    for scene in (synthetic.table(seed, objects=4, arrangement="apart") for seed in range(100, 110)):
        result = exact(scene, False)
        for record in result.measure():
            facts = scene.objects[record["id"]]
            if facts.sides and facts.visible > 0.99:
                sides = np.array([record[f"box_{side}_m"] for side in ("length", "width", "thickness")])
                errors += list(sides - facts.sides)
                turn = cv2.Rodrigues(np.array([record[f"box_rotation_{axis}_rad"] for axis in "xyz"]))[0]
                local = (
                    result.points(record["id"]) - [record[f"box_centre_{axis}_m"] for axis in "xyz"]
                ) @ turn
                assert (np.abs(local) < sides / 2 + 0.005).all(axis=1).mean() > 0.9
    assert len(errors) > 20
    assert np.mean(np.abs(errors) < 0.005) > 0.9


def test_a_box_seen_from_straight_above_reaches_down_to_the_support():
    labels = np.ones((240, 320), int)
    labels[95:145, 110:210] = 2
    (record,) = given(
        labels, np.array([0, 1.06, 1.0])[labels], support=(0, 0, -1, 1.06), leaves=False
    ).measure()
    assert record["box_thickness_m"] == pytest.approx(0.06, abs=1e-3)


def test_a_thing_below_the_support_keeps_its_size():
    card = tilted_card(0)
    (record,) = given(card.labels, card.frame.depth, support=(0, 0, -1, 0.8), leaves=False).measure()
    found = [record[key] for key in ("box_length_m", "box_width_m", "box_thickness_m", "height_m")]
    assert found == pytest.approx([0.2, 0.1, 0, -0.2], abs=0.003)


def test_a_pose_gives_world_coordinates():
    scene = synthetic.table(0, arrangement="apart")
    result = rgbdseg.segment(scene.frame)
    for camera, world in zip(result.measure(), result.measure(pose=scene.pose), strict=True):
        centroid = scene.pose @ [*(camera[f"centroid_{axis}_m"] for axis in "xyz"), 1]
        assert [world[f"centroid_{axis}_m"] for axis in "xyz"] == pytest.approx(centroid[:3])
        assert np.quantile(result.points(world["id"], scene.pose)[:, 2], 0.99) == pytest.approx(
            world["height_m"], abs=0.012
        )
    with pytest.raises(ValueError, match="last column"):
        result.measure(pose=scene.pose.T)


def test_nothing_metric_is_reported_without_a_camera_or_depth():
    card = tilted_card(0)
    for result in (given(card.labels, card.frame.depth, camera=None), given(card.labels, None)):
        (record,) = result.measure()
        assert record["area_px"] == 5000
        assert {value for key, value in record.items() if key.endswith(("_m", "_m2", "_deg", "_rad"))} == {
            None
        }
        with pytest.raises(ValueError, match="points need"):
            result.points(2)


@pytest.mark.parametrize("method", ["objects", "leaves", "potts"])
def test_a_saved_result_loads_again(tmp_path, method):
    result = rgbdseg.segment(synthetic.plant(0, size=(320, 240)).frame, method=method)
    result.save(tmp_path)
    again = Segmentation.load(tmp_path)
    for field in ("labels", "objects", "confidence", "support"):
        np.testing.assert_array_equal(getattr(again, field), getattr(result, field))
    assert again.measure() == result.measure()
    assert again._repr_png_() == (tmp_path / "overlay.png").read_bytes()
    rows = list(csv.DictReader((tmp_path / "segments.csv").read_text().splitlines()))
    assert [int(row["area_px"]) for row in rows] == [record["area_px"] for record in result.measure()]


def test_a_result_without_its_frame_asks_for_it_and_replaces_the_last_one(tmp_path):
    result = tilted_card(0)
    result.save(tmp_path)
    result.save(tmp_path, keep_frame=False)
    assert not (tmp_path / "frame.npz").exists()
    with pytest.raises(ValueError, match="give frame="):
        Segmentation.load(tmp_path)
    assert Segmentation.load(tmp_path, result.frame).measure() == result.measure()
    index = tmp_path / "result.json"
    index.write_text(json.dumps({**json.loads(index.read_text()), "version": 3}))
    with pytest.raises(ValueError, match="newer release"):
        Segmentation.load(tmp_path)


def test_ids_past_16_bits_do_not_wrap(tmp_path):
    labels = np.where(tilted_card(0).labels == 2, 70_000, 1).astype(np.int32)
    is_object = np.arange(70_001) == 70_000
    Segmentation(tilted_card(0).frame, labels, is_object, np.float32(is_object), None).save(tmp_path)
    assert not (tmp_path / "labels.png").exists()
    np.testing.assert_array_equal(Segmentation.load(tmp_path).labels, labels)


def test_text_in_a_table_is_never_a_formula():
    text = encode_table(
        ["frame", "x"], [{"frame": "=1+1", "x": -2.0}, {"frame": 'a,"b"', "x": None}]
    ).decode()
    assert list(csv.reader(text.splitlines()))[1:] == [["'=1+1", "-2"], ['a,"b"', ""]]
