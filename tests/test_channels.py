import numpy as np
import pytest

from rgbdseg import channels


def test_a_value_on_a_centre_by_hand():
    assert channels.centres(0, 3, 5) == pytest.approx([-0.5, 0.5, 1.5, 2.5, 3.5])
    assert channels.encode(1.5, 0, 3, 5) == pytest.approx([0, 1 / 6, 2 / 3, 1 / 6, 0])
    assert channels.encode(0, 0, 360, 6, periodic=True) == pytest.approx([2 / 3, 1 / 6, 0, 0, 0, 1 / 6])


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("n", [3, 4, 7, 20])
def test_the_sum_is_constant_and_decoding_is_exact(n, periodic):
    values = np.linspace(-2, 5, 1001)[: -1 if periodic else None]
    vectors = channels.encode(values, -2, 5, n, periodic=periodic)
    assert vectors.sum(axis=-1) == pytest.approx(1)
    assert (vectors > 1e-12).sum(axis=-1).max() == 3
    assert vectors.max(axis=0).min() > 0.4
    error = channels.decode(vectors, -2, 5, periodic=periodic) - values
    assert np.abs((error + 3.5) % 7 - 3.5 if periodic else error).max() < 1e-9


def test_decoding_ignores_outliers_and_wraps():
    mean = channels.encode([358, 4, 2, 356, 180], 0, 360, 12, periodic=True).mean(axis=0)
    assert abs((channels.decode(mean, 0, 360, periodic=True) + 180) % 360 - 180) < 0.1


def test_missing_and_distant_values():
    vectors = channels.encode([[np.nan, 9.0]], 0, 1, 5)
    assert vectors.shape == (1, 2, 5)
    np.testing.assert_allclose(channels.decode(vectors, 0, 1), [[np.nan, 1]])


@pytest.mark.parametrize(("low", "high", "n", "cause"), [(0, 1, 2, "channels"), (1, 1, 5, "below")])
def test_bad_grids(low, high, n, cause):
    with pytest.raises(ValueError, match=cause):
        channels.encode(0, low, high, n)
