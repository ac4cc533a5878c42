import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Game, game


def assert_clustered(matrix):
    labels, shares, converged = game.cluster(matrix)
    assert labels.shape == (len(matrix),)
    np.testing.assert_array_equal(np.unique(labels), np.arange(1, converged.size + 1))
    assert ((shares >= 0) & (shares <= 1 + 1e-5)).all()


@given(awkward.frames(), st.sampled_from([Game(), Game(min_size=0, k=0, max_macropixels=50)]))
def test_each_stage_feeds_the_next(frame, settings):
    pieces = game.macropixels(frame, settings)
    np.testing.assert_array_equal(np.unique(pieces), np.arange(1, pieces.max() + 1))
    assert pieces.max() <= settings.max_macropixels
    payoff = game.payoff(frame, pieces, settings)
    assert ((payoff >= 0) & (payoff <= 1)).all()
    assert not payoff.diagonal().any()
    assert_clustered(payoff)


@given(
    awkward.generators,
    st.integers(0, 40),
    st.sampled_from([(0,), (1,), (0, 1), (-1, 0, 1e-30, 1e300), range(99)]),
)
def test_any_symmetric_matrix_is_clustered(rng, size, values):
    matrix = rng.choice(values, (size, size))
    assert_clustered(np.maximum(matrix, matrix.T))


@given(st.data(), awkward.shapes, awkward.generators)
def test_a_path_and_the_spanning_tree_agree(data, shape, rng):
    depth = data.draw(awkward.images(awkward.DEPTHS, np.float32, shape))
    ends = rng.integers(0, shape, (2, 2))
    pixels, drop = game.minimax_path(depth, *ends)
    np.testing.assert_allclose(game.minimax_drops(depth, ends), [[0, drop], [drop, 0]], rtol=0.005)
    assert (len(pixels) == 0) == np.isinf(drop)
    if len(pixels):
        np.testing.assert_array_equal(pixels[[0, -1]], ends)
        assert (np.abs(np.diff(pixels, axis=0)).sum(axis=1) == 1).all()
