from dataclasses import replace

import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Objects, metrics, synthetic
from rgbdseg.methods.models import shipped_model


def mean_score(scenes, name, method="objects"):
    results = ((rgbdseg.segment(scene.frame, method=method), scene.truth) for scene in scenes)
    return np.mean([metrics.score_frame(r.labels, r.objects, truth)[name] for r, truth in results])


def cards(*boxes):
    """Cards parallel to a grey table that is seen from 1 m above: (rows, columns, height, colour)."""
    color, depth = np.full((480, 640, 3), 140.0), np.ones((480, 640), np.float32)
    for rows, columns, height, paint in boxes:
        color[rows, columns], depth[rows, columns] = paint, 1 - height
    rng = np.random.default_rng(0)
    depth += rng.normal(0, 0.0007, depth.shape).astype(np.float32)
    return (color + rng.normal(0, 2, color.shape)).astype(np.uint8), depth


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"arrangement": "touching"}, 0.88),
        ({"arrangement": "stacked"}, 0.85),
        ({"support": "bin"}, 0.85),
        ({"support": "floor"}, 0.85),
        ({"sensor": "stereo"}, 0.8),
        ({"sensor": "sparse"}, 0.85),
        ({"sensor": "tof"}, 0.85),
        ({"sensor": "none"}, 0.55),
        ({"size": (320, 240)}, 0.85),
        ({"size": (1920, 1080)}, 0.85),
    ],
    ids=str,
)
def test_objects_are_found_with_any_sensor_and_setting(options, least):
    assert mean_score((synthetic.table(seed, **options) for seed in range(3)), "overlap_f") > least


@pytest.mark.parametrize("cell", [2, 5, 8])
def test_the_bands_that_threads_take_leave_no_seam(cell):
    frame = synthetic.table(0, size=(170, 203)).frame
    method = Objects(model=replace(shipped_model("objects"), cell=cell))
    one, *others = (rgbdseg.segment(frame, method=method, threads=n) for n in (1, 2, 7))
    for other in others:
        np.testing.assert_array_equal(other.labels, one.labels)
        np.testing.assert_array_equal(other.confidence, one.confidence)


def test_leaves_are_found_one_by_one():
    assert mean_score(map(synthetic.plant, range(4)), "consensus", "leaves") > 0.9


def test_the_parts_of_an_occluded_object_share_an_id():
    color, depth = cards(
        (slice(190, 290), slice(180, 460), 0.05, (200, 40, 30)),
        (slice(130, 350), slice(290, 350), 0.1, (30, 60, 190)),
    )
    objects = rgbdseg.segment(color, depth).objects
    assert objects[240, 220] == objects[240, 420] not in (0, objects[240, 320])


def test_colour_places_the_edge_in_a_depth_shadow():
    color, depth = cards((slice(180, 300), slice(250, 400), 0.1, (200, 40, 30)))
    depth[180:300, 236:258] = np.nan
    first_columns = (rgbdseg.segment(color, depth).objects[190:290] > 0).argmax(axis=1)
    assert np.abs(first_columns - 250).max() <= 1


def test_mugs_and_bowls_stay_whole():
    shares = []
    for scene in (synthetic.table(seed, arrangement="apart") for seed in range(10)):
        labels = rgbdseg.segment(scene.frame).labels
        for number, facts in scene.objects.items():
            if facts.kind in ("mug", "bowl"):
                counts = np.bincount(labels[scene.truth == number])
                shares.append(counts.max() / counts.sum())
    assert len(shares) > 5
    assert np.mean(shares) > 0.88


def test_the_support_is_reported_in_metres_only_with_a_camera():
    scene = synthetic.table(1)
    support = rgbdseg.segment(scene.frame).support
    np.testing.assert_allclose(support, scene.support, atol=0.01)
    assert rgbdseg.segment(scene.frame.color, scene.frame.depth).support is None


@pytest.mark.parametrize("method", ["objects", "leaves"])
def test_the_depth_unit_does_not_change_the_labels(method):
    frame = synthetic.table(2).frame
    labels = [
        rgbdseg.segment(frame.color, frame.depth * k, frame.camera, method=method).labels for k in (1, 5)
    ]
    np.testing.assert_array_equal(*labels)


def test_granularity_runs_from_faces_to_objects():
    frame = synthetic.table(4).frame
    results = [rgbdseg.segment(frame, method=Objects(value)) for value in (0, 0.5, 1, 2)]
    counts = [result.is_object.sum() for result in results]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > 1.3 * counts[2]
    faces, whole = results[0].objects, results[2].objects
    assert ((faces > 0) == (whole > 0)).mean() > 0.998


def test_confidence_follows_the_true_overlap():
    confidences, matches = [], []
    for scene in map(synthetic.varied_table, range(16)):  # hard enough that some objects come out wrong
        result = rgbdseg.segment(scene.frame)
        for number in np.flatnonzero(result.is_object):
            found = result.labels == number
            true = scene.truth == max(np.bincount(scene.truth[found]).argmax(), 1)
            confidences.append(result.confidence[number])
            matches.append((found & true).sum() / (found | true).sum())
    assert np.corrcoef(confidences, matches)[0, 1] > 0.7
    assert abs(np.mean(confidences) - np.mean(matches)) < 0.1


def test_every_instruction_set_gives_the_same_labels(tmp_path, monkeypatch, run_with_instruction_set):
    frame = synthetic.table(3).frame
    np.savez(tmp_path / "frame.npz", color=frame.color, depth=frame.depth)
    script = "import numpy, rgbdseg, sys; rgbdseg.segment(**numpy.load('frame.npz')).save(sys.argv[1])"
    monkeypatch.chdir(tmp_path)
    for name in ("baseline", "avx2"):
        run_with_instruction_set(name, script, name)
        labels = cv2.imread(str(tmp_path / name / "labels.png"), cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(labels, rgbdseg.segment(frame.color, frame.depth).labels)


@pytest.mark.parametrize("setting", [{"granularity": 3}, {"working_pixels": 10}, {"model": 5}])
def test_bad_settings_are_named(setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        Objects(**setting)


@pytest.mark.parametrize("level", [0, 128])
def test_depth_alone_will_do_when_the_colour_is_blank(level):
    scores = []
    for scene in (synthetic.table(seed, arrangement="touching") for seed in range(3)):
        frame = scene.frame
        objects = rgbdseg.segment(np.full_like(frame.color, level), frame.depth, frame.camera).objects
        scores.append(metrics.overlap(objects, scene.truth).f)
    assert np.mean(scores) > 0.8


def test_the_support_of_a_bin_is_its_floor():
    for scene in (synthetic.sloping_bin(seed, slope=slope) for seed, slope in enumerate((10, 20, 30, 40))):
        support = rgbdseg.segment(scene.frame).support
        assert np.dot(support[:3], scene.support[:3]) > np.cos(np.radians(3))
        assert support[3] == pytest.approx(scene.support[3], abs=0.015)


def test_packed_cartons_are_told_apart():
    assert mean_score(map(synthetic.packed_cartons, range(3)), "overlap_f") > 0.85


def test_a_mask_of_only_the_pile_loses_none_of_it():
    for scene in (synthetic.table(seed, arrangement="pile") for seed in range(3)):
        pile = scene.truth > 0
        assert (rgbdseg.segment(scene.frame, mask=pile).objects[pile] > 0).mean() > 0.95


def test_no_object_has_a_speck():
    objects = rgbdseg.segment(synthetic.table(5, arrangement="pile", sensor="stereo").frame).objects
    pieces = [
        cv2.connectedComponentsWithStats((objects == i).view(np.uint8))[2] for i in np.unique(objects)[1:]
    ]
    assert min(stats[1:, cv2.CC_STAT_AREA].min() for stats in pieces) >= 10
