"""Teaching really helps, on rendered scenes that the shipped models get wrong."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Frame, metrics, synthetic
from rgbdseg.io.frames import write_frame
from rgbdseg.io.images import encode_labels
from rgbdseg.learning import teach

pytest.importorskip("torch")


def teach_by_painting(command, folder, method, scenes):
    """Paints all frames but the last, and returns the overlap F of that one before and after teaching."""
    frames, out = folder / "frames", folder / "out"
    for number, (frame, _) in enumerate(scenes):
        write_frame(frames, str(number), frame)
    segment = ("segment", frames, "-o", out, "--method", method, "--threads", 1)
    assert command(*segment)[0] == 0
    for number, (_, truth) in enumerate(scenes[:-1]):
        (out / str(number) / "objects.png").write_bytes(encode_labels(np.where(truth > 0, truth + 500, 0)))

    def score():
        frame, truth = scenes[-1]
        return metrics.overlap(rgbdseg.Segmentation.load(out / str(len(scenes) - 1), frame).objects, truth).f

    before = score()
    status, output, errors = command("train", out, "--scenes", 12)
    assert status == 0, output + errors
    assert command(*segment, "--model", out / "model.npz")[0] == 0
    return before, score()


def among_green_tags(seed):
    plant = synthetic.plant(seed, size=(160, 120), leaves=5)
    color, truth = (
        cv2.copyMakeBorder(image, 0, 40, 0, 0, cv2.BORDER_REFLECT)
        for image in (plant.frame.color, plant.truth)
    )
    color[120:], truth[120:] = (70, 55, 45), 0
    for x in range(20 + 3 * seed, 150, 38):
        cv2.ellipse(color, (x, 140), (16, 11), x, 0, 360, (50, 150, 70), -1)
    return Frame(color), truth


def test_false_leaves_are_unlearned(command, tmp_path):
    pytest.importorskip("onnx")
    before, after = teach_by_painting(command, tmp_path, "leaves", list(map(among_green_tags, range(3))))
    assert after > before + 0.1


def test_cartons_whose_gaps_do_not_show_in_depth_are_learned(command, tmp_path):
    sensor = synthetic.Sensor(bridging=8)
    packs = [synthetic.packed_cartons(seed, size=(320, 240), sensor=sensor) for seed in range(3)]
    before, after = teach_by_painting(command, tmp_path, "objects", [(one.frame, one.truth) for one in packs])
    assert after > before + 0.1


def test_frames_without_objects_or_depth_and_mostly_masked_out_can_be_learned_from():
    mask = np.zeros((120, 160), bool)
    mask[:6, :6] = True
    table = synthetic.table(0, size=(160, 120)).frame
    results = [rgbdseg.segment(table), rgbdseg.segment(Frame(table.color), mask=mask)]
    teaching = teach([replace(one, is_object=np.zeros_like(one.is_object)) for one in results], scenes=10)
    assert teaching.before[0]["overlap_f"] == 0
    assert len(teaching.after) == 2
