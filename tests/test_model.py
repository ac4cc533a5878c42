import pickle
from dataclasses import replace

import numpy as np
import pytest

import rgbdseg
from rgbdseg import synthetic
from rgbdseg.learning import Stage, list_features
from rgbdseg.methods.merge.model import Network, Schedule
from rgbdseg.methods.models import load_model, shipped_model


@pytest.fixture
def saved(tmp_path):
    shipped_model("objects").save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.fixture(scope="module")
def labels_by():
    frame = synthetic.table(0, size=(320, 240)).frame
    return lambda model: rgbdseg.segment(frame, method=rgbdseg.Objects(model=model)).labels


def with_inputs(model, choose, *, keep_width=False):
    """Keeps the inputs that `choose(count)` lists. The others are dropped, or given weights of 0."""
    networks = {}
    for stage, (names, ((weights, biases), *rest)) in model.networks.items():
        kept = choose(len(names))
        if keep_width:
            weights = weights * np.isin(np.arange(len(names)), kept)
        else:
            names, weights = tuple(names[i] for i in kept), weights[:, kept]
        networks[stage] = Network(names, ((weights, biases), *rest))
    return replace(model, networks=networks)


@pytest.mark.parametrize("stage", Stage)
def test_every_feature_has_its_own_name_a_meaning_and_a_scale(stage):
    names, meanings, scales = zip(*list_features(stage), strict=True)
    assert len(set(names)) == len(set(meanings)) == len(names) >= 30
    assert all(part.isidentifier() for name in names for part in name.split("."))
    assert min(scales) > 0


def test_a_saved_or_sent_model_gives_the_same_labels(saved, labels_by):
    for model in (saved, pickle.loads(pickle.dumps(load_model(saved)))):
        np.testing.assert_array_equal(labels_by(model), labels_by(None))


def test_features_are_found_in_any_order(tmp_path, labels_by):
    with_inputs(shipped_model("objects"), np.random.default_rng(0).permutation).save(tmp_path / "m.npz")
    assert np.mean(labels_by(tmp_path / "m.npz") == labels_by(None)) > 0.999  # sums round differently


def test_a_model_may_read_only_some_features(labels_by):
    def most(count):
        return [i for i in range(count) if i % 7 != 3]

    model = shipped_model("objects")
    labels = labels_by(with_inputs(model, most))
    np.testing.assert_array_equal(labels, labels_by(with_inputs(model, most, keep_width=True)))
    assert not np.array_equal(labels, labels_by(model))


def test_the_schedule_is_stored_and_followed(tmp_path, labels_by):
    schedule = Schedule(early=(4.25,), growing=(), joining=(900,))
    replace(shipped_model("objects"), schedule=schedule).save(tmp_path / "m.npz")
    assert load_model(tmp_path / "m.npz").schedule == schedule
    assert labels_by(tmp_path / "m.npz").max() > labels_by(None).max()


def test_a_model_of_the_other_kind_is_refused(saved):
    with pytest.raises(ValueError, match=r"model\.npz was trained for objects, not leaves"):
        rgbdseg.Leaves(model=saved)
    with pytest.raises(ValueError, match="trained for leaves, not objects"):
        rgbdseg.Objects(model=shipped_model("leaves"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "newer release"),
        ({"cell": 99}, "macropixel size"),
        ({"kind": "stems"}, "kind"),
        ({"grow_1": np.zeros((3, 4))}, "do not fit"),
        ({"seed_features": ["frame.has_depth"]}, "do not fit"),
        ({"seed_features": ["frame.smell"], "seed_0": np.zeros((24, 2))}, r"'frame\.smell'.*upgrade"),
        ({"seed_features": ["frame.has_depth"] * 2, "seed_0": np.zeros((24, 3))}, "twice"),
        ({"schedule_early": [np.nan]}, "schedule"),
        ({"schedule_joining": np.zeros(100_000)}, "schedule"),
        ({"seed_0": np.full((24, 39), np.nan)}, "not finite"),
        ({"seed_0": np.array([{}])}, "allow_pickle"),
    ],
)
def test_a_bad_model_is_refused(saved, change, cause):
    with np.load(saved) as arrays:
        changed = {**arrays, **change}
    np.savez(saved, **changed)
    with pytest.raises(ValueError, match=cause):
        rgbdseg.Objects(model=saved)


def test_a_truncated_model_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:5000])
    with pytest.raises(ValueError, match="not a usable model"):
        rgbdseg.Objects(model=saved)
