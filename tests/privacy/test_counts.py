import numpy as np
import pytest
from scipy import stats

from pricebench.privacy.counts import Pool, release


def test_empty_cells_get_laplace_noise_of_scale_two_over_epsilon():
    noise = release(np.zeros(5000), 0.5, np.random.default_rng(0))
    assert stats.kstest(noise, stats.laplace(scale=4).cdf).pvalue > 1e-3
    assert stats.kstest(noise, stats.laplace(scale=2).cdf).pvalue < 1e-6


def test_a_fit_gets_no_negative_counts_and_no_rows_of_pure_noise():
    counts, pool = np.zeros((4, 500, 2)), Pool((4, 500, 2), 1.0)
    counts[:, 0], counts[:, 1] = [600, 400], [0, 1000]
    pool.add(release(counts, 1.0, np.random.default_rng(0)), counts.sum(axis=2))
    rows, usable = pool.usable()
    assert np.array_equal(rows, counts.any(axis=2))
    assert usable.min() >= 0
    assert usable / usable.sum(axis=1, keepdims=True) == pytest.approx(
        counts[rows] / 1000, abs=0.02
    )
