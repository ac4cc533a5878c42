import numpy as np
import pytest
from scipy import ndimage

import rgbdseg
from oracles import game as plain
from rgbdseg import Camera, Frame, Game, game, metrics, synthetic


def grey(height, width):
    return np.full((height, width, 3), 128, np.uint8)


def same_partition(a, b):
    return metrics.consensus(a + 1, b + 1) == 1


@pytest.mark.parametrize("seed", range(4))
def test_colour_macropixels_match_the_plain_algorithm(seed):
    color = np.random.default_rng(seed).integers(0, 90, (12, 15, 3), np.uint8)
    found = game.macropixels(Frame(color), Game(smoothing=0, k=60, min_size=0))
    assert 3 < found.max() < 150
    assert same_partition(found, plain.graph_segmentation(color, 60))


def test_a_slope_is_split_into_connected_slices_of_small_variance():
    depth = np.tile(np.linspace(1, 1.4, 120), (40, 1))
    pieces = game.macropixels(Frame(grey(40, 120), depth))
    assert pieces.max() == 8
    for number in range(1, 9):
        assert depth[pieces == number].var() <= 3e-4
        assert ndimage.label(pieces == number)[1] == 1


def test_the_number_of_macropixels_is_bounded():
    rng = np.random.default_rng(0)
    frame = Frame(rng.integers(0, 256, (600, 800, 3), np.uint8), rng.uniform(0.5, 5, (600, 800)))
    assert game.macropixels(frame, Game(k=1, min_size=0)).max() == Game().max_macropixels
    small, large = (
        game.macropixels(synthetic.table(0, size=size).frame).max() for size in ((640, 480), (1920, 1440))
    )
    assert large < 1.5 * small


def test_the_path_goes_round_a_cliff():
    depth = [[1, 5, 4], [1.5, 9, 3], [2, 2.5, 2.75]]
    path = game.minimax_path(depth, (0, 0), (0, 1))
    assert path.pixels.tolist() == [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]]
    assert path.drop == 1


def test_holes_are_walls():
    path = game.minimax_path([[1, 0, 1]], (0, 0), (0, 2))
    assert (len(path.pixels), path.drop) == (0, np.inf)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("levels", [5, 10**6])
def test_the_tree_equals_dijkstra_and_the_definition(seed, levels):
    rng = np.random.default_rng(seed)
    depth = (1 + rng.integers(levels, size=(9, 11)) / levels).astype(np.float32)
    depth[rng.random(depth.shape) < 0.25] = np.nan
    pixels = rng.integers((9, 11), size=(8, 2))
    drops = game.minimax_drops(depth, pixels)
    steps = rgbdseg._core.minimax_steps(depth, pixels @ (11, 1))
    for i, j in np.ndindex(8, 8):
        path = game.minimax_path(depth, pixels[i], pixels[j])
        assert path.drop == drops[i, j]
        assert rgbdseg._core.minimax_path(depth, *(pixels[[i, j]] @ (11, 1)))[1] == steps[i, j]
        assert path.drop == pytest.approx(plain.least_largest_drop(depth, pixels[i], pixels[j]), rel=0.004)
        if len(path.pixels) > 1:
            assert (np.abs(np.diff(path.pixels, axis=0)).sum(axis=1) == 1).all()
            assert np.abs(np.diff(depth[tuple(path.pixels.T)])).max() == pytest.approx(path.drop, rel=0.004)


@pytest.mark.parametrize("levels", [3, 10**6])
def test_the_tree_equals_dijkstra_across_bands_of_rows(levels):
    rng = np.random.default_rng(0)
    depth = (1 + rng.integers(levels, size=(50, 37)) / levels).astype(np.float32)
    depth[rng.random(depth.shape) < 0.1] = np.nan
    pixels = rng.integers(depth.size, size=20)
    expected = [[rgbdseg._core.minimax_path(depth, a, b)[1] for b in pixels] for a in pixels]
    assert rgbdseg._core.minimax_steps(depth, pixels).tolist() == expected


def test_the_payoff_of_a_case_worked_by_hand():
    # A step of 1 cm between pixels 1 cm apart is 45°, so d_z is 1/2. The blue pixel lies beyond a hole.
    color = np.uint8([[[9, 9, 9], [200, 200, 200], [0, 0, 0], [0, 0, 20]]])
    frame = Frame(color, [[1, 1.01, 0, 1]], Camera(101, 101, 0, 0))
    settings = Game(sigma_c=50, sigma_z=0.5, depth_radius=0)
    found = game.payoff(frame, [[1, 2, 0, 3]], settings)
    chroma = (0.492 * 20 * (1 - 0.114)) ** 2 + (0.877 * 20 * 0.114) ** 2
    near, far = np.exp(-0.5 * 0.25 / 0.5), np.exp(-0.5 * (chroma / 50 + 1 / 0.5))
    np.testing.assert_allclose(found, [[0, near, far], [near, 0, far], [far, far, 0]], rtol=1e-4)


def planted(sizes, seed):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    matrix = np.where(
        truth[:, None] == truth,
        rng.uniform(0.9, 1, (truth.size,) * 2),
        rng.uniform(0, 0.4, (truth.size,) * 2),
    )
    return np.triu(matrix, 1) + np.triu(matrix, 1).T, truth


@pytest.mark.parametrize("sizes", [(20, 12, 6, 2), (10, 10, 10), (15, 1)])
def test_planted_clusters_are_recovered(sizes):
    matrix, truth = planted(sizes, 0)
    assert same_partition(game.cluster(matrix).labels, truth)


def test_exactly_equal_clusters_are_told_apart():
    assert game.cluster(np.kron(np.eye(2), np.ones((8, 8))) - np.eye(16)).labels.max() == 2


def test_the_first_cluster_is_the_limit_of_eq_5():
    matrix, _ = planted((14, 8, 5), 1)
    result = game.cluster(matrix)
    np.testing.assert_allclose(result.shares * (result.labels == 1), plain.replicator(matrix), atol=1e-3)


def assert_equilibria(matrix, result):
    assert result.converged.all()
    for number in range(1, result.labels.max() + 1):
        x = result.shares * (result.labels == number)
        earnings, slack = matrix @ x, 3e-4 * abs(x @ matrix @ x) + 1e-5 * np.abs(matrix).max()
        assert x.sum() == pytest.approx(1, abs=1e-5)
        assert earnings[result.labels >= number].max() <= x @ matrix @ x + slack
        assert earnings[result.labels == number].min() >= x @ matrix @ x - slack


@pytest.mark.parametrize("seed", range(8))
def test_each_result_is_an_equilibrium_of_any_symmetric_game(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(seed % 3 - 1, 1, (60, 60)) * 10.0 ** rng.integers(-30, 30)
    matrix = (matrix + matrix.T) * (1 - np.eye(60) * (seed % 2))
    assert_equilibria(matrix, game.cluster(matrix))


def test_the_stages_give_equilibria_and_the_methods_labels():
    frame = synthetic.table(1).frame
    pieces = game.macropixels(frame)
    matrix = game.payoff(frame, pieces)
    result = game.cluster(matrix)
    assert_equilibria(matrix, result)
    assert same_partition(result.labels[pieces - 1], rgbdseg.segment(frame, method="game").labels)


def test_without_payoff_each_strategy_stands_alone():
    assert game.cluster(np.zeros((3, 3))).labels.tolist() == [1, 2, 3]
    assert game.cluster(np.zeros((0, 0))).labels.size == 0


def test_a_game_that_runs_out_of_iterations_says_so():
    result = game.cluster(planted((9, 5), 0)[0], Game(max_iterations=1))
    assert not result.converged[0]
    assert result.labels.min() == 1


@pytest.mark.parametrize(
    ("matrix", "cause"), [([[0, 1], [2, 0]], "symmetric"), ([[np.nan]], "finite"), ([1], "square")]
)
def test_a_bad_payoff_is_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        game.cluster(matrix)
