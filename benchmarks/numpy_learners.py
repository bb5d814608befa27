"""The paper's two Thompson samplers in plain NumPy and SciPy, as baselines for speed.

Both reread the whole history at each update, as the paper does. Their arrays are preallocated and
all work on them is vectorised. Each returns its realised profit per customer.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

PRECISION, RANDOM_OFFERS, SLOPE_FLOOR = 2.0, 10, 0.01


def chances_of(utilities):
    """Each product's, (..., K)."""
    top = np.maximum(utilities.max(axis=-1, keepdims=True), 0)
    weights = np.exp(utilities - top)
    return weights / (weights.sum(axis=-1, keepdims=True) + np.exp(-top))


def best_offer(coefficients, low, high):
    """What alpha, beta and gamma multiply, (3, K), by Dinkelbach's iteration."""
    alpha, beta, gamma = coefficients
    beta, profit = np.where(beta > 0, beta, SLOPE_FLOOR), 0.0
    for _ in range(50):
        prices = np.clip(profit + 1 / beta, low, high)
        gains = (prices - profit) * np.exp(alpha - beta * prices) * np.expm1(gamma)
        levels = (gains == gains.max()) & (gains > 0)
        before, profit = profit, prices @ chances_of(alpha - beta * prices + gamma * levels)
        if profit - before < 1e-6:
            break
    return np.array([np.ones_like(prices), -prices, levels])


def random_offer(rng, products, low, high):
    levels = np.arange(products) == rng.integers(products + 1)
    return np.array([np.ones(products), -rng.uniform(low, high, products), levels])


def choose(rng, coefficients, offer, customers):
    """An indicator of the product bought for each customer, (N, K)."""
    totals = chances_of((coefficients * offer).sum(axis=0)).cumsum()
    return np.searchsorted(totals, rng.random(customers))[:, None] == np.arange(len(totals))


def laplace(truth, low, high, horizon, batch=10, scale=0.5):
    """Algorithm 1 without contexts; `truth` is (3, K). Newton's method starts at the last mode."""
    rng, products, size = np.random.default_rng(0), truth.shape[1], truth.size
    offers, bought = np.zeros((horizon, 3, products)), np.zeros((horizon, products))
    mode, own = np.zeros(size), np.tile(np.eye(products), (3, 3))
    offer = random_offer(rng, products, low, high)
    for end in range(batch, horizon + 1, batch):
        offers[end - batch : end], bought[end - batch : end] = (
            offer,
            choose(rng, truth, offer, batch),
        )
        seen, flat = offers[:end], offers[:end].reshape(end, size)
        for _ in range(100):
            chances = chances_of(np.einsum("nak,ak->nk", seen, mode.reshape(3, -1)))
            gradient = np.einsum("nak,nk->ak", seen, chances - bought[:end]).ravel()
            weighted = (seen * chances[:, None]).reshape(end, size)
            curvature = own * (weighted.T @ flat) - weighted.T @ weighted
            factor = cho_factor(curvature + PRECISION * np.eye(size))
            gradient += PRECISION * mode
            step = cho_solve(factor, gradient)
            length = np.sqrt(step @ gradient)
            mode -= step / (1 + length)
            if length < 0.03:
                break
        draw = mode + scale * solve_triangular(factor[0], rng.standard_normal(size))
        offer = best_offer(draw.reshape(3, -1), low, high)
    return -(offers[:, 1] * bought).sum() / horizon


def langevin(truth, low, high, horizon, steps=100, step_size=0.03):
    """Algorithm 3 for equal segments; `truth` is (D, 3, K)."""
    rng, (dimension, _, products) = np.random.default_rng(0), truth.shape
    contexts = np.eye(dimension)[rng.integers(dimension, size=horizon)]
    # Each product's design matrix, so that a step is two batched matrix products.
    design, bought = np.zeros((products, horizon, 3 * dimension)), np.zeros((products, horizon))
    theta, revenue = np.ones((products, 3 * dimension, 1)), 0.0
    for t, context in enumerate(contexts):
        believed = (theta.reshape(products, 3, dimension) @ context).T
        is_random = t < RANDOM_OFFERS
        offer = (
            random_offer(rng, products, low, high) if is_random else best_offer(believed, low, high)
        )
        design[:, t] = (offer.T[:, :, None] * context).reshape(products, -1)
        bought[:, t] = choose(rng, truth[context.argmax()], offer, 1)[0]
        revenue -= offer[1] @ bought[:, t]
        seen, size = design[:, : t + 1], step_size / (t + 1)
        for _ in range(steps):
            residuals = chances_of((seen @ theta)[:, :, 0].T).T - bought[:, : t + 1]
            gradient = seen.mT @ residuals[:, :, None] + PRECISION * theta
            theta += np.sqrt(2 * size) * rng.standard_normal(theta.shape) - size * gradient
    return revenue / horizon
