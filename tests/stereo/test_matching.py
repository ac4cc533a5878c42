import itertools
import sys

import numpy as np
import pytest

from rgbdseg import stereo
from rgbdseg.stereo.graphcut import expand


@pytest.mark.parametrize("matcher", stereo.MATCHERS)
def test_both_surfaces_are_found_and_what_the_right_camera_misses_is_not(pair, matcher):
    disparity = stereo.match(pair.left, pair.right, matcher)
    assert disparity.dtype == np.float32
    bad = stereo.bad_pixels(disparity, pair.truth)
    assert bad.wrong < 0.03
    assert bad.missing < 0.15
    assert np.isnan(disparity[16:48, 35:44]).mean() > 0.6  # behind the card
    assert np.isnan(disparity[:, :5]).mean() > 0.9  # beyond the edge
    assert np.mean(abs(disparity[:, 8:24] - 5) < 0.5) > 0.95  # where OpenCV alone gives nothing


@pytest.mark.parametrize("matcher", stereo.MATCHERS)
def test_max_disparity_is_inclusive_and_kept_to(pair, matcher):
    assert np.nanmedian(stereo.match(pair.left, pair.right, matcher, max_disparity=14)[20:44, 48:72]) > 13.9
    assert np.nanmax(stereo.match(pair.left, pair.right, matcher, max_disparity=9)) < 9.01


@pytest.mark.parametrize("seed", range(10))
def test_an_expansion_is_the_best_of_all_moves(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 8, (3, 3), np.int32)
    costs, offered = random.integers(0, 30, (2, 3, 3), np.int32)
    offered[labels == 3] = costs[labels == 3]
    weights = [random.integers(1, 6, shape, np.int32) for shape in ((3, 2), (2, 3))]

    def energy(labels, costs):
        steps = (np.minimum(abs(np.diff(labels, axis=axis)), 4) for axis in (1, 0))
        return costs.sum() + sum((step * weight).sum() for step, weight in zip(steps, weights, strict=True))

    moves = (np.reshape(bits, (3, 3)) for bits in itertools.product((False, True), repeat=9))
    best = min(energy(np.where(move, 3, labels), np.where(move, offered, costs)) for move in moves)
    expand(labels, costs, 3, offered, weights)
    assert energy(labels, costs) == best


def test_bad_pairs_are_refused(pair):
    large = np.zeros((1000, 1000), np.uint8)
    for arguments, message in [
        ((pair.right, pair.left), "left one first"),
        ((pair.left, pair.right[:, 1:]), "one size"),
        ((pair.left[:4], pair.right[:4]), "at least 16"),
        ((pair.left, pair.right, "bm"), "'sgbm', 'graphcut'"),
        ((large, large, "graphcut"), "shrink"),
    ]:
        with pytest.raises(ValueError, match=message):
            stereo.match(*arguments)
    with pytest.raises(ValueError, match="between 1 and 95"):
        stereo.match(pair.left, pair.right, max_disparity=96)


def test_graph_cuts_name_their_extra(pair, monkeypatch):
    monkeypatch.setitem(sys.modules, "maxflow", None)
    with pytest.raises(ImportError, match=r"\[graphcut\]"):
        stereo.match(pair.left, pair.right, "graphcut")


@pytest.mark.parametrize("matcher", stereo.MATCHERS)
def test_a_real_pair(data, matcher):
    scene, rows = stereo.read_middlebury(data / "middlebury/Baby1"), np.s_[100:180]
    bad = stereo.bad_pixels(stereo.match(scene.left[rows], scene.right[rows], matcher), scene.truth[rows])
    assert bad.wrong < 0.08
    assert bad.rate < 0.2
