import numpy as np
from scipy.optimize import minimize

from pricebench.inference.calls import fold, symmetric
from pricebench.inference.posterior import HISTORY_ROWS
from tests.posteriors import (
    absorb,
    empty_posterior,
    fitted,
    plain_surprise,
    plain_utilities,
    random_sales,
    sales_of,
)


def plain_newton(sales, precision):
    """The mode and precision for one product, from all rows at once."""
    prices, promotions = sales.offers[:, 0], sales.offers[:, 1]
    loadings = np.column_stack([np.ones(len(prices)), -prices, promotions])
    design = (sales.contexts[:, :, None] * loadings[:, None]).reshape(len(prices), -1)
    theta, customers = np.zeros(design.shape[1]), sales.counts.sum(axis=1)
    for _ in range(20):
        chances = 1 / (1 + np.exp(-design @ theta))
        curvature = design.T * (customers * chances * (1 - chances)) @ design
        curvature += precision * np.eye(theta.size)
        gradient = design.T @ (customers * chances - sales.counts[:, 0]) + precision * theta
        theta -= np.linalg.solve(curvature, gradient)
    return theta, curvature


def test_the_mode_is_the_minimum_that_scipy_finds():
    sales = random_sales(np.random.default_rng(0), 60, 3, 2)
    found = minimize(lambda theta: plain_surprise(theta, sales) + theta @ theta, np.zeros(18))
    np.testing.assert_allclose(fitted(sales).mode, found.x, atol=1e-3)


def test_a_fit_converges_where_choices_separate_perfectly():
    sales = sales_of([[1], [1]], [[1], [1000]], [[500, 0], [0, 500]])
    mode = fitted(sales).mode
    found = minimize(lambda theta: plain_surprise(theta, sales) + theta @ theta, mode, tol=1e-9)
    assert plain_surprise(mode, sales) + mode @ mode < found.fun + 1e-3


def test_a_long_history_of_nearly_equal_huge_features_matches_a_fresh_fit():
    rng, rows = np.random.default_rng(1), 200_000
    assert rows > 3 * HISTORY_ROWS
    base = rng.uniform(0.5, 1.5, rows)
    contexts = np.column_stack([base, base + 1e-4 * rng.normal(size=rows), 1e5 + 1e3 * base])
    sales = sales_of(contexts, rng.uniform(0, 10, (rows, 1)), np.zeros((rows, 2)))
    truth = np.array([1.0, 0.2, 0, 0, 0.1, 0, 0, 0, 0])
    bought = rng.random(rows) < 1 / (1 + np.exp(-plain_utilities(truth, sales)[:, 0]))
    sales.counts[:] = np.column_stack([bought, ~bought])
    posterior = empty_posterior(1, 3)
    absorb(posterior, sales, 10)
    fold(posterior, rows, False)
    mode, precision = plain_newton(sales, 2.0)
    gap = posterior.mode - mode
    assert gap @ precision @ gap < 0.1  # squared standard deviations
    np.testing.assert_allclose(symmetric(posterior.summary.precision), precision, rtol=0.02)
