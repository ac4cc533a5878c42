import numpy as np
import pytest

import rgbdseg
from oracles import potts as plain
from rgbdseg import Potts, _core, synthetic
from rgbdseg.methods.potts import feature_blocks

FEATURES = ["color", "depth", "gradient", "stacked", "channels"]


def distances(color, depth, settings):
    mask = np.ones(depth.shape, bool)
    blocks = feature_blocks(settings)
    return _core.potts_distances(
        color, depth, (90, 90, 0, 0), mask, blocks, settings.max_slope, settings.smoothing
    )


@pytest.mark.parametrize(
    "settings", [*map(Potts, FEATURES), Potts(color_coding="rgb", smoothing=0.7)], ids=str
)
def test_feature_distances_match_the_equations(settings):
    rng = np.random.default_rng(0)
    color = rng.integers(0, 256, (19, 63, 3), dtype=np.uint8)
    depth = rng.uniform(1, 1.3, (19, 63)).astype(np.float32)
    depth[:, 55:] = 1 + depth[:, 55:] / 100  # so gentle that the last tiles skip channels
    vectors = plain.features(color, depth, 90, settings).reshape(19 * 63, -1)
    a, b, place = plain.bonds(19, 63)
    expected = np.linalg.norm(vectors[a] - vectors[b], axis=1)
    found, mean = distances(color, depth, settings)
    assert found.ravel()[place] == pytest.approx(expected, abs=2e-3)
    assert mean == pytest.approx(expected.mean(), rel=2e-3)
    assert np.isinf(found).sum() == found.size - len(place)


def test_the_default_has_twenty_channels():
    assert [block.table.shape[1] for block in feature_blocks(Potts())] == [6, 7, 7]


def test_depth_is_never_differenced_across_a_hole():
    depth = np.tile(np.float32([1, 1, 1, np.nan, 2, 2, 2]), (5, 1))
    found, _ = distances(np.zeros((5, 7, 3), np.uint8), depth, Potts("gradient"))
    assert np.abs(found[np.isfinite(found)]).max() == 0


@pytest.mark.parametrize("features", FEATURES)
def test_a_red_card_before_a_blue_wall_is_one_segment(features):
    truth = np.ones((60, 80), int)
    truth[15:45, 20:60] = 2
    color = np.uint8([[0, 0, 0], [30, 40, 200], [200, 40, 30]])[truth]
    labels = rgbdseg.segment(color, 3.0 - truth, method=Potts(features)).labels
    assert len(set(labels[18:42, 23:57].flat)) == len({*labels[:12].flat, *labels[48:].flat}) == 1
    assert labels[30, 40] != labels[0, 0]


def test_small_segments_are_absorbed_unless_asked_otherwise():
    frame = synthetic.plant(1).frame
    assert np.bincount(rgbdseg.segment(frame, method="potts").labels.ravel())[1:].min() >= 40
    assert np.bincount(rgbdseg.segment(frame, method=Potts(min_size=0)).labels.ravel())[1:].min() == 1


def test_default_settings_reach_the_target_on_rendered_plants():
    scenes = [synthetic.plant(seed) for seed in range(100, 106)]
    scores = [
        rgbdseg.metrics.consensus(rgbdseg.segment(s.frame, method="potts").labels, s.truth) for s in scenes
    ]
    assert np.mean(scores) >= 0.78


@pytest.mark.parametrize(
    "setting", [{"features": "rgb"}, {"temperature": 0}, {"states": 1}, {"sweeps": 2.5}, {"depth_weight": 2}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        Potts(**setting)


def test_depth_features_need_depth():
    with pytest.raises(ValueError, match="needs depth"):
        rgbdseg.segment(np.zeros((8, 8, 3), np.uint8), method=Potts("gradient"))
