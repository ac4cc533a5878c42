"""What teaching learns from, leaves out, reports and writes. A stand-in does the learning."""

import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest

import rgbdseg
from rgbdseg import Segmentation, synthetic
from rgbdseg.batch import open_results, segment_folder
from rgbdseg.io.frames import write_frame
from rgbdseg.io.images import encode_labels
from rgbdseg.learning import Stage, checked_results, teach
from rgbdseg.learning.teaching import run
from rgbdseg.learning.teaching.checked_frames import CheckedFrame
from rgbdseg.methods.models import load_model, shipped_model

pytest.importorskip("torch")
GOOD = shipped_model("objects")


def blinded(model):
    """It takes nothing for an object."""
    verdict = model.networks[Stage.VERDICT]
    *hidden, (weights, biases) = verdict.layers
    verdict = verdict._replace(layers=(*hidden, (weights, biases - 100)))
    return replace(model, networks={**model.networks, Stage.VERDICT: verdict})


BLIND = blinded(GOOD)


class StandIn:
    def __init__(self):
        self.trial = self.whole = GOOD
        self.runs = []

    def __call__(self, start, checked_frames, scenes, seed):
        self.checked_frames = checked_frames
        return self

    def ticks(self, scenes):
        return 1

    def learn(self, chosen, scenes, tick):
        self.runs.append(list(chosen))
        return self.whole if len(chosen) == len(self.checked_frames) else self.trial


@pytest.fixture
def learner(monkeypatch):
    monkeypatch.setattr(run, "_learner", stand_in := StandIn())
    return stand_in


@pytest.fixture(scope="module")
def tables():
    return [synthetic.table(seed, size=(160, 120), arrangement="apart").frame for seed in range(4)]


@pytest.fixture
def out(tables, tmp_path, monkeypatch):
    """A batch in which frames 0 and 1 are checked, beside the file of a bad model."""
    monkeypatch.chdir(tmp_path)
    for number, frame in enumerate(tables):
        write_frame("frames", str(number), frame)
    segment_folder("frames", "my out", workers=1)
    for stored in open_results("my out")[:2]:
        replace(stored.load(), checked=True).save(stored.folder)
    BLIND.save("blind.npz")
    return tmp_path / "my out"


def test_checked_and_painted_results_count_but_other_edits_do_not(out):
    (out / "2" / "segments.csv").write_text("id\n")
    (out / "3" / "objects.png").write_bytes(encode_labels(np.eye(120, 160, dtype=np.int32)))
    assert [one.name for one in checked_results(out)] == ["0", "1", "3"]
    (out / "3" / "objects.png").write_bytes(b"damaged")
    assert [one.name for one in checked_results(out)] == ["0", "1"]


def test_the_command_reports_both_scores_and_says_how_to_use_the_model(command, out, learner):
    status, output, _ = command("train", out, "--start", "blind.npz")
    assert status == 0
    rows = [line.split() for line in output.splitlines()]
    assert rows[-5:-2] == [[name, "0.0", "100.0", "0.0", "100.0"] for name in ("0", "1", "mean")]
    words = shlex.split(output.rpartition(" with ")[2])
    assert words == ["--method", "objects", "--model", str(out / "model.npz")]
    assert command("segment", "frames", "-o", out, *words)[0] == 0
    assert len(checked_results(out)) == 2


def test_a_model_that_has_not_learned_its_own_frames_is_not_written(command, out, learner):
    learner.whole = BLIND
    GOOD.save(out / "model.npz")
    earlier = (out / "model.npz").read_bytes()
    status, output, errors = command("train", out, "--start", "blind.npz")
    assert status == 1
    assert "before" in output
    assert "no model was written" in errors
    assert (out / "model.npz").read_bytes() == earlier


@pytest.mark.parametrize(
    ("after", "is_written", "is_doubted"), [(0.78, False, False), (0.795, True, True), (0.82, True, False)]
)
def test_the_trials_decide(after, is_written, is_doubted, command, out, learner, monkeypatch):
    learner.trial, learner.whole = BLIND, replace(GOOD)
    scores = {GOOD: 0.8, learner.trial: after, learner.whole: 1.0}
    monkeypatch.setattr(CheckedFrame, "score", lambda _, model, _method: {"overlap_f": scores[model]})
    status, output, _ = command("train", out)
    assert (status == 0) == (out / "model.npz").exists() == is_written
    assert ("no clear gain" in output) == is_doubted


@pytest.mark.parametrize("count", [2, 5, 7])
def test_each_frame_is_left_out_once_and_the_model_learns_from_all(count, tables, learner):
    results = [rgbdseg.segment(tables[0]) for _ in range(count)]
    teaching = teach([*results, results[0]], start=BLIND)
    left_out = [sorted(set(range(count)) - set(chosen)) for chosen in learner.runs]
    assert left_out.count([]) == 1
    assert sorted(number for numbers in left_out for number in numbers) == list(range(count))
    assert len(teaching.after) == count
    assert teaching.model is GOOD


def test_a_lone_frame_is_parted_between_its_objects(tables, learner):
    result = rgbdseg.segment(tables[1])
    assert len(teach([result], start=BLIND).names) == 2
    first, second = (~checked.read()[1] for checked in learner.checked_frames)
    assert (first != second).all()
    ids = [set(result.objects[part]) - {0} for part in (first, second)]
    assert ids[0].isdisjoint(ids[1])
    assert abs(len(ids[0]) - len(ids[1])) <= 1
    only_one = replace(result, is_object=np.arange(result.is_object.size) == min(ids[0]))
    with pytest.raises(ValueError, match="check a second frame"):
        teach([only_one])


def test_outlines_that_differ_by_a_pixel_score_alike(tables):
    result = rgbdseg.segment(tables[0])
    scores = [
        CheckedFrame("", replace(result, labels=np.roll(result.labels, shift, 1))).score(GOOD, "objects")
        for shift in (1, 4)
    ]
    assert scores[0]["overlap_f"] == 1 > scores[1]["overlap_f"]


def test_results_may_be_named_singly_twice_or_by_their_parent(command, out, learner, tables, tmp_path):
    for number in (2, 3):
        replace(rgbdseg.segment(tables[number]), checked=True).save(f"lone/{number}")
    assert command("train", "lone", out / "0", "my out/0", "--start", "blind.npz")[0] == 0
    assert len(learner.checked_frames) == 3
    assert load_model(tmp_path / "lone" / "model.npz").kind == "objects"


def test_a_batch_whose_frames_have_moved_is_told_where_they_are(command, out, learner):
    (out / "2" / "objects.png").write_bytes(encode_labels(np.eye(120, 160, dtype=np.int32)))
    shutil.move("frames", "elsewhere")
    assert "--frames" in command("train", out)[2]
    assert command("train", out, "--frames", "elsewhere", "--start", "blind.npz")[0] == 0


def test_what_cannot_be_taught_is_refused_before_any_learning(command, out, learner):
    replace(Segmentation.load(out / "0"), of_leaves=True).save("leaves")
    (out / "notes.txt").write_text("mine")
    for words, cause in [
        ([out / "2"], "no frame is checked yet"),
        ([out], "already agrees with every checked frame"),
        ([out, "leaves"], "give results of one kind"),
        ([out, "frames"], "give one kind of folder"),
        ([out, "--start", "scratch"], "start from a model"),
        ([out, "--real-share", 0.5], "is for labelled sets"),
        ([out, "-o", out / "notes.txt"], "--overwrite"),
        (["leaves", "--start", "blind.npz"], "was trained for objects"),
        ([], "with -o"),
    ]:
        status, _, errors = command("train", *words)
        assert status == 1
        assert cause in errors
    assert not learner.runs
