import multiprocessing
import os
import pickle

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Leaves, metrics, synthetic
from rgbdseg.methods.leaves.channels import FOLIAGE, network_input
from rgbdseg.methods.models import load_model, shipped_model


@pytest.fixture(scope="module")
def plant():
    return synthetic.plant(1, leaves=10, pitch=85)


def overlap_f(color, truth, **settings):
    return metrics.overlap(rgbdseg.segment(color, method=Leaves(**settings)).objects, truth).f


def test_a_photograph_without_depth_will_do_even_in_grey(plant):
    assert overlap_f(plant.frame.color, plant.truth) > 0.85
    assert overlap_f(cv2.cvtColor(plant.frame.color, cv2.COLOR_RGB2GRAY), plant.truth) > 0.75


@pytest.mark.parametrize("zoom", [0.4, 4])
def test_the_scale_is_chosen_from_the_picture(plant, zoom):
    color = cv2.resize(plant.frame.color, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    truth = cv2.resize(plant.truth, color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    assert overlap_f(color, truth) > 0.8


def test_a_small_plant_is_found_in_a_large_picture(plant):
    margins = ((500, 900), (1100, 400))
    color, truth = np.pad(plant.frame.color, (*margins, (0, 0)), "edge"), np.pad(plant.truth, margins)
    assert overlap_f(color, truth) > 0.8


def test_allowing_more_work_does_no_harm(plant):
    usual = overlap_f(plant.frame.color, plant.truth)
    assert overlap_f(plant.frame.color, plant.truth, working_pixels=2_000_000) > usual - 0.02


def test_things_on_a_table_are_no_leaves():
    shares = [
        (rgbdseg.segment(synthetic.table(seed).frame, method="leaves").objects > 0).mean()
        for seed in range(6)
    ]
    assert np.mean(shares) < 0.002


def test_the_support_is_found_beneath_a_plant(plant):
    np.testing.assert_allclose(
        rgbdseg.segment(plant.frame, method="leaves").support, plant.support, atol=0.02
    )


def test_a_saved_or_sent_model_gives_the_same_labels(plant, tmp_path):
    shipped_model("leaves").save(tmp_path / "model.npz")
    expected = rgbdseg.segment(plant.frame, method="leaves").labels
    for model in (tmp_path / "model.npz", pickle.loads(pickle.dumps(load_model(tmp_path / "model.npz")))):
        np.testing.assert_array_equal(
            rgbdseg.segment(plant.frame, method=Leaves(model=model)).labels, expected
        )


def test_a_damaged_network_is_refused(tmp_path):
    arrays = shipped_model("leaves").to_arrays()
    np.savez(tmp_path / "model.npz", **{**arrays, "version": 2, "onnx": arrays["onnx"][:5000]})
    with pytest.raises(ValueError, match=r"model\.npz is not a usable model.*network does not run"):
        Leaves(model=tmp_path / "model.npz")


def count_leaves(frame):
    return int(rgbdseg.segment(frame, method="leaves", threads=2).is_object.sum())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_runs_the_network_that_its_parent_has_run(plant):
    expected = count_leaves(plant.frame)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(count_leaves, (plant.frame,)).get(120) == expected > 5


@pytest.mark.parametrize("level", [0, 25, 128, 255])
def test_the_network_sees_no_foliage_in_the_middle_of_a_large_blank_picture(level):
    planes = network_input(np.full((384, 512, 3), level, np.uint8), None)
    assert (shipped_model("leaves").network.run(planes, threads=1)[FOLIAGE] > 0).mean() < 0.001
