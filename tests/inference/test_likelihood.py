import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricebench.inference.calls import append, gradient_of, information_of
from tests.posteriors import empty_posterior, plain_surprise, plain_utilities, random_sales

MODELS = {
    "linear": {},
    "shared": {"hidden": 3, "layers": 1},
    "separate": {"hidden": 2, "layers": 3},
}
shapes = given(seed=st.integers(0, 10**6), products=st.integers(1, 4), dimension=st.integers(1, 3))


def differences(function, theta, step=1e-5):
    moves = step * np.eye(theta.size)
    return np.array([function(theta + m) - function(theta - m) for m in moves]) / (2 * step)


def case(seed, products, dimension, shape):
    rng = np.random.default_rng(seed)
    sales = random_sales(rng, 40, products, dimension)
    sales.offers[:5, 2, 0] = sales.counts[:5, 0] = 0  # sold out
    posterior = empty_posterior(products, dimension, **shape)
    append(posterior.likelihood, sales)
    return posterior.likelihood, sales, rng.normal(0, 0.5, posterior.mode.size)


@pytest.mark.parametrize("shape", MODELS.values(), ids=MODELS)
@shapes
@settings(max_examples=15, deadline=None, derandomize=True)
def test_the_gradient_matches_finite_differences(shape, seed, products, dimension):
    likelihood, sales, theta = case(seed, products, dimension, shape)
    expected = differences(lambda point: plain_surprise(point, sales, **shape), theta)
    np.testing.assert_allclose(gradient_of(likelihood, theta), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("shape", MODELS.values(), ids=MODELS)
@shapes
@settings(max_examples=10, deadline=None, derandomize=True)
def test_information_is_the_curvature_where_choices_are_as_expected(
    shape, seed, products, dimension
):
    likelihood, sales, theta = case(seed, products, dimension, shape)
    weights = np.exp(plain_utilities(theta, sales, **shape)) * sales.offers[:, 2]
    weights = np.column_stack([weights, np.ones(len(weights))])
    likelihood.rows.counts[:40] = 5 * weights / weights.sum(axis=1, keepdims=True)
    expected = differences(lambda point: gradient_of(likelihood, point), theta)
    np.testing.assert_allclose(information_of(likelihood, theta), expected, rtol=1e-5, atol=1e-5)
