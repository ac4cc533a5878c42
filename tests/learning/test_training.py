import sys

import numpy as np
import pytest

import rgbdseg
from rgbdseg import metrics, synthetic
from rgbdseg.io.frames import write_frame
from rgbdseg.learning.objects.examples import collect
from rgbdseg.learning.objects.samples import rendered_sample
from rgbdseg.methods.merge.features import Stage, list_features
from rgbdseg.methods.models import shipped_model


def test_a_model_is_shown_the_features_that_it_reads():
    model = shipped_model("objects")
    sample = rendered_sample(synthetic.table(0), edges_follow_color=True)
    found = collect(model, sample, list(Stage), np.random.default_rng(0))
    for stage in Stage:
        examples, network = found[stage], model.networks[stage]
        names = [feature.name for feature in list_features(stage)]
        values = examples.features[:, [names.index(name) for name in network.features]]
        for index, (weights, biases) in enumerate(network.layers):
            values = (np.maximum(values, 0) if index else values) @ weights.T + biases
        right = (values[:, 0] > 0) == (examples.targets[:, 0] > 0.5)
        assert np.average(right, weights=examples.weights[:, 0]) > 0.85, stage


def test_train_writes_a_model_that_finds_objects(command, tmp_path):
    pytest.importorskip("torch")
    for seed in range(3):
        scene = synthetic.table(seed, size=(320, 240))
        write_frame(tmp_path / "set", str(seed), scene.frame, scene.truth)
    model = tmp_path / "mine.npz"
    assert (
        command(
            "train", tmp_path / "set", "-o", model, "--start", "scratch", "--scenes", 20, "--real-share", 0.6
        )[0]
        == 0
    )
    scene = synthetic.table(9, arrangement="apart")
    objects = rgbdseg.segment(scene.frame, method=rgbdseg.Objects(model=model)).objects
    assert metrics.overlap(objects, scene.truth).f > 0.6


def test_without_torch_the_cure_is_named(command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, errors = command("train", "-o", tmp_path / "mine.npz")
    assert status == 1
    assert ".[train]" in errors
    assert not list(tmp_path.iterdir())
