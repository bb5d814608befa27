import numpy as np
import pytest

from pricebench.inference import hierarchy
from pricebench.inference.hierarchy import Hierarchy
from pricebench.inference.inputs import raw_inputs
from tests.support import THREE_PRODUCTS, market_of


@pytest.mark.parametrize("seed", range(3))
def test_its_steps_climb_to_the_peak_of_the_marginal_likelihood(seed):
    rng = np.random.default_rng(seed)
    prior = Hierarchy(market_of(THREE_PRODUCTS).shop, raw_inputs(2, intercept=True), np.eye(3)[0])
    design = rng.normal(size=(40, 27)) * 5
    observed = design @ rng.normal(0, 0.2, 27) + rng.normal(size=40)

    def height(log_variances):
        prior.log_variances = log_variances
        mean, precision = prior._normal()
        covariance = design @ np.linalg.solve(precision, design.T) + np.eye(40)
        gap = observed - design @ mean
        penalty = (((log_variances - prior.start) / hierarchy.LOG_VARIANCE_SD) ** 2).sum()
        fit = np.linalg.slogdet(covariance)[1] + gap @ np.linalg.solve(covariance, gap)
        return -(fit + penalty) / 2

    for _ in range(200):
        mean, precision = prior.prior
        covariance = np.linalg.inv(design.T @ design + precision)
        offsets = covariance @ design.T @ (observed - design @ mean)
        prior.log_variances += prior._step(offsets, covariance)
        prior.prior = prior._normal()
    peak = prior.log_variances
    assert height(peak) > height(prior.start)
    for move in 0.1 * np.eye(peak.size).reshape(-1, *peak.shape):
        for moved in (peak + move, peak - move):
            is_held = move[0, 1:3, 0].any() or (moved < prior.start - 1e-9)[0, 2:].any()
            assert is_held or height(peak) > height(moved)
