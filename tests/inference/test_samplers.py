"""Draws against a posterior summed over a grid: one product, and few enough sales to be skewed."""

import numpy as np
import pytest

from pricebench.compiled import entry
from pricebench.inference.exact_langevin import ExactLangevin
from pricebench.inference.langevin import build_langevin
from pricebench.inference.laplace import Laplace
from tests.posteriors import fitted, sales_of

PRICES, COUNTS = np.array([0.5, 1, 2, 4]), np.array([[3, 1], [2, 2], [0, 4], [0, 4]])
SALES = sales_of(np.ones((4, 1)), PRICES[:, None], COUNTS)
PRECISION, DRAWS = 0.5, 20_000


def true_moments(inverse_temperature):
    """The means and standard deviations of alpha and beta."""
    grid = np.stack(np.meshgrid(*[np.linspace(-9, 9, 361)] * 2)).reshape(2, -1)
    utilities = grid[0] - np.outer(PRICES, grid[1])
    logs = COUNTS[:, 0] @ utilities - COUNTS.sum(axis=1) @ np.logaddexp(0, utilities)
    weights = np.exp(inverse_temperature * (logs - PRECISION * (grid**2).sum(axis=0) / 2))
    means = grid @ weights / weights.sum()
    return means, np.sqrt((grid - means[:, None]) ** 2 @ weights / weights.sum())


@entry
def fill_draws(sampler, posterior, draws):
    for draw in draws:
        sampler.draw(posterior, draw)


@entry
def fill_exact_draws(sampler, posterior, nothing, draws):
    for draw in draws:
        posterior.progress.folded_customers = 0
        sampler.observe(posterior, nothing, 1)
        sampler.draw(posterior, draw)


def error(draws, inverse_temperature):
    """The worst gap in a mean or a standard deviation, in true standard deviations."""
    means, deviations = true_moments(inverse_temperature)
    gaps = draws[:, :2].mean(axis=0) - means, draws[:, :2].std(axis=0) - deviations
    return np.abs(np.array(gaps) / deviations).max()


def drawn(build):
    posterior, draws = fitted(SALES, precision=PRECISION), np.zeros((DRAWS, 3))
    fill_draws(build(posterior), posterior, draws)
    return draws, posterior


# Sampling error is about 0.01; the rest of each tolerance is for the step size.
@pytest.mark.parametrize("inverse_temperature", [0.5, 1.0, 4.0])
def test_fast_langevin_samples_the_posterior(inverse_temperature):
    draws, _ = drawn(lambda posterior: build_langevin(posterior, inverse_temperature, 10))
    assert error(draws, inverse_temperature) < 0.08


def test_exact_langevin_samples_the_posterior():
    posterior, draws = fitted(SALES, precision=PRECISION), np.zeros((DRAWS, 3))
    nothing = SALES._replace(size=np.array([0]))
    fill_exact_draws(ExactLangevin(1.0, 100, 0.01, np.zeros(3)), posterior, nothing, draws)
    assert error(draws, 1.0) < 0.08


def test_the_check_notices_a_missing_skew_and_a_wrong_temperature():
    assert error(drawn(lambda _: Laplace(1.0))[0], 1.0) > 0.16
    assert error(drawn(lambda posterior: build_langevin(posterior, 2.0, 10))[0], 1.0) > 0.16


def test_laplace_scales_the_normal_approximation():
    draws, posterior = drawn(lambda _: Laplace(0.5))
    design = np.column_stack([np.ones(4), -PRICES, np.zeros(4)])
    chances = 1 / (1 + np.exp(-design @ posterior.mode))
    precision = design.T * (4 * chances * (1 - chances)) @ design + PRECISION * np.eye(3)
    whitened = (draws - posterior.mode) @ np.linalg.cholesky(precision) / 0.5
    tolerance = 4 * np.sqrt(2 / DRAWS)
    np.testing.assert_allclose(whitened.T @ whitened / DRAWS, np.eye(3), atol=tolerance)
