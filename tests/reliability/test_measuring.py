import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Camera, Frame, Segmentation, segment
from rgbdseg.methods import METHODS

POSE = [[0, 0, 1, 5], [-1, 0, 0, 0], [0, -1, 0, 1], [0, 0, 0, 1]]
poses = st.sampled_from([None, POSE])


def assert_finite_or_none(records):
    for record in records:
        assert not {key: value for key, value in record.items() if not math.isfinite(value or 0)}


def assert_measurable(result, pose):
    records = result.measure(pose)
    assert_finite_or_none(records)
    ids, areas = np.unique(result.objects[result.objects > 0], return_counts=True)
    assert [(record["id"], record["area_px"]) for record in records] == list(zip(ids, areas, strict=True))
    for record in records:
        assert all(0 <= (record[key] or 0) <= 1 for key in ("valid_depth_share", "occluded_outline_share"))
        assert all((record[key] or 0) >= 0 for key in ("area_m2", "length_m", "width_m", "box_thickness_m"))
    assert result.measure(pose, threads=3) == records


@pytest.mark.parametrize("method", METHODS)
@given(frame=awkward.frames(), pose=poses)
def test_what_a_method_finds_can_be_measured(method, frame, pose):
    assert_measurable(segment(frame, method=method), pose)


@pytest.mark.parametrize("of_leaves", [False, True])
@given(data=st.data(), pose=poses)
def test_any_labels_can_be_measured(of_leaves, data, pose):
    assert_measurable(data.draw(awkward.segmentations(of_leaves)), pose)


@given(awkward.segmentations(of_leaves=True), poses)
def test_plants_share_out_all_the_leaves(result, pose):
    plants = result.plants(pose)
    assert_finite_or_none(plants)
    assert [plant["plant_id"] for plant in plants] == list(range(1, len(plants) + 1))
    counts = np.bincount(result.plant_of[result.is_object])
    assert all(plant["leaves"] in (None, counts[plant["plant_id"]]) for plant in plants)
    assert sum(plant["area_px"] for plant in plants) == np.count_nonzero(result.objects)


def test_sizes_that_overflow_are_unknown():
    frame = Frame(np.zeros((9, 9, 3)), np.ones((9, 9)), Camera.typical(9, 9))
    frame.depth[:] = 1e30  # given to Frame, it would count as missing
    whole = Segmentation(frame, np.ones((9, 9), np.int32), np.array([False, True]), np.ones(2), None)
    (record,) = whole.measure()
    assert (record["area_px"], record["area_m2"], record["centroid_z_m"]) == (81, None, None)
