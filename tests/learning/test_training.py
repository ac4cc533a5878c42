import json
import sys
from functools import partial

import numpy as np
import pytest

import rgbdseg
from rgbdseg import metrics, synthetic
from rgbdseg.io.folders import labelled_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.learning.engine.examples import collect
from rgbdseg.learning.engine.samples import real_sample, rendered_sample, stated_supports
from rgbdseg.methods.leaves.channels import network_input
from rgbdseg.methods.merge.features import Stage, list_features
from rgbdseg.methods.models import load_model, shipped_model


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


def test_supports_go_to_their_own_frames_from_one_reading(tmp_path):
    scene = synthetic.table(0, size=(160, 120))
    for name in "abc":
        write_frame(tmp_path, name, scene.frame, scene.truth)
    frames = labelled_frames(tmp_path)
    (tmp_path / "supports.json").write_text(json.dumps({"a": None, "b": list(map(float, scene.support))}))
    none, plane, unnamed = stated_supports(frames)
    assert none is unnamed is None
    (tmp_path / "supports.json").write_text("[1, 2]")
    assert real_sample(frames[1], plane).on_support.mean() > 0.2
    with pytest.raises(ValueError, match="must give each frame's name a plane"):
        stated_supports(frames)


def test_without_torch_the_cure_is_named(command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, errors = command("train", "-o", tmp_path / "mine.npz")
    assert status == 1
    assert ".[train]" in errors
    assert "--torch-backend cpu" in errors
    assert not list(tmp_path.iterdir())


def test_train_teaches_the_leaf_model_without_wrecking_it(command, tmp_path, request):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)  # its threads wait for each other when other tests take the cores
    for seed in range(2):
        scene = synthetic.plant(seed, size=(320, 240), leaves=8)
        write_frame(tmp_path / "set", str(seed), scene.frame, scene.truth)
    model = tmp_path / "mine.npz"
    assert command("train", tmp_path / "set", "--method", "leaves", "-o", model, "--scenes", 20)[0] == 0
    assert load_model(model).network.onnx != shipped_model("leaves").network.onnx
    scene = synthetic.plant(9, leaves=8)
    objects = rgbdseg.segment(scene.frame, method=rgbdseg.Leaves(model=model)).objects
    assert metrics.overlap(objects, scene.truth).f > 0.85


def test_the_leaf_network_is_the_same_function_when_taken_up_again():
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    from rgbdseg.learning.leaves.exchange import from_onnx

    network = shipped_model("leaves").network
    planes = network_input(synthetic.plant(0, size=(128, 96)).frame.color, None)
    batch = torch.from_numpy(planes[None])
    again = from_onnx(network.onnx, batch)(batch).detach().numpy()[0]
    np.testing.assert_allclose(again, network.run(planes, threads=1), atol=0.01)
