import numpy as np
import pytest

from oracles import potts as plain
from rgbdseg import _core

RUNS = 4000
FIVE_SIGMA = 5 * 0.5 / np.sqrt(RUNS)


def tuned(couplings, states, temperature, sweeps, *, aligned=True, majority=False, runs=RUNS):
    """Segments and spins of independent runs, each of shape (runs, pixels)."""
    results = [
        _core.potts_sample(couplings, _core.Sampling(states, temperature, sweeps, aligned, majority, seed), 1)
        for seed in range(runs)
    ]
    return np.array(results).reshape(runs, 2, -1).transpose(1, 0, 2)


def agreement(samples):
    return (samples[:, :, None] == samples[:, None, :]).mean(axis=0)


def random_couplings(seed, height, width, low, high):
    return np.random.default_rng(seed).uniform(low, high, (height, 4, width)).astype(np.float32)


@pytest.mark.parametrize("aligned", [True, False])
@pytest.mark.parametrize(
    ("height", "width", "states", "temperature"),
    [(2, 3, 3, 0.5), (3, 3, 2, 1.0), (2, 2, 5, 0.25), (1, 5, 4, 0.3), (3, 3, 3, 4.0), (2, 4, 3, 0.15)],
)
def test_spins_follow_the_boltzmann_distribution(height, width, states, temperature, aligned):
    couplings = random_couplings(height + width, height, width, -0.6, 1)
    _, spins = tuned(couplings, states, temperature, 60, aligned=aligned)
    exact = plain.exact_agreement(couplings, states, temperature)
    assert np.abs(agreement(spins) - exact).max() < FIVE_SIGMA


@pytest.mark.parametrize("sweeps", [1, 3, 10, 100])
def test_contraction_keeps_the_law_of_the_plain_chain_before_equilibrium(sweeps):
    # Failure rates from 1 down to 1e-4, so that some bonds are contracted, some merged and some live.
    couplings = (random_couplings(1, 4, 5, -0.8, 1) ** 3 * 0.45).astype(np.float32)
    last, majority = plain.swendsen_wang(couplings, 30, 0.05, sweeps, np.random.default_rng(0), RUNS)
    for expected, rule in ((last, False), (majority, True)):
        segments, _ = tuned(couplings, 30, 0.05, sweeps, majority=rule)
        assert ((agreement(expected) > 0.1) & (agreement(expected) < 0.9)).sum() > 10
        assert np.abs(agreement(segments) - agreement(expected)).max() < FIVE_SIGMA * np.sqrt(2)


@pytest.mark.parametrize("majority", [False, True])
def test_trees_that_hang_from_a_ring_keep_the_law_of_the_plain_chain(majority):
    couplings = np.zeros((3, 4, 4), np.float32)
    couplings[:2, 0, 1], couplings[1, 2, :2] = 0.1, 0.12  # the ring
    couplings[1, 0, 2:], couplings[2, 2, [0, 2]] = 0.1, 0.08
    expected = plain.swendsen_wang(couplings, 3, 0.05, 15, np.random.default_rng(0), RUNS)[majority]
    segments, _ = tuned(couplings, 3, 0.05, 15, majority=majority)
    assert 0.2 < agreement(expected)[0, 7] < 0.8
    assert np.abs(agreement(segments) - agreement(expected)).max() < FIVE_SIGMA * np.sqrt(2)


def test_a_large_lattice_has_as_many_clusters_as_the_plain_chain():
    couplings = random_couplings(2, 70, 60, -0.35, 0.3)
    expected, _ = plain.swendsen_wang(couplings, 30, 0.05, 20, np.random.default_rng(0), 40)
    segments, _ = tuned(couplings, 30, 0.05, 20, runs=40)
    ours, theirs = ([len(np.unique(run)) for run in runs] for runs in (segments, expected))
    assert abs(np.mean(ours) - np.mean(theirs)) < 5 * np.std(theirs) * np.sqrt(2 / 40)


def test_heat_melts_the_strongest_bonds_and_cold_freezes_the_weakest():
    assert tuned(np.ones((20, 4, 20), np.float32), 30, 100, 20, runs=1)[0].max() > 380
    assert tuned(np.full((20, 4, 20), 0.01, np.float32), 30, 1e-4, 20, runs=1)[0].max() == 0
