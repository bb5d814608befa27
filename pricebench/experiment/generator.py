"""Random markets, for testing algorithms on what they were not tuned to."""

from typing import Any

import numpy as np

from pricebench.arrays import Floats

HORIZON = 20_000


def random_experiment(seed: int) -> dict[str, Any]:
    """The horizon, batch size and environment of random market number `seed`, as YAML keys.

    1 to 30 products, 0 to 8 context dimensions, batches of 1 to 1,000, prices from cents to
    thousands, and 1% to 90% of customers buying at the unconstrained optimum.
    """
    rng = np.random.default_rng(seed)
    products = int(_log_uniform(rng, 1, 31))
    alpha, beta, cost, best_prices = _draw_products(rng, products)
    gamma = rng.uniform(0, 1, products) * rng.uniform(0.2, 1.2)
    demand, contexts = _draw_contexts(rng, np.array([alpha, beta, gamma]), best_prices)
    environment = {
        **({"contexts": contexts} if contexts else {}),
        "demand": demand,
        "price_range": _rounded(_draw_ranges(rng, best_prices, cost)),
        "cost": _rounded(cost),
        "promotions": rng.choice(
            np.array(["none", "simplex", "box", {"type": "slots", "levels": [1, 0.5]}], object),
            p=[0.3, 0.45, 0.15, 0.1],
        ),
    }
    batch_size = round(_log_uniform(rng, 1, 1000))
    return {"horizon": HORIZON, "batch_size": batch_size, "environment": environment}


def _draw_products(rng: np.random.Generator, count: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Alpha, beta, costs and the optimal prices, each (K,)."""
    odds = _log_uniform(rng, 1 / 99, 9)  # of a purchase, at the optimum
    markups = _log_uniform(rng, 0.03, 1000) * rng.lognormal(0, rng.uniform(0.05, 0.6), count)
    typical_price = np.median(markups) * (1 + odds)
    cost = np.zeros(count)
    if rng.random() < 0.6:
        cost = typical_price * _log_uniform(rng, 0.1, 3) * rng.lognormal(0, 0.25, count)
    # From products of one quality, where the least price-sensitive leads, to evenly matched ones.
    matching = rng.random()
    appeal = rng.normal(0, rng.uniform(0, 1.2), count) - (1 - matching) * typical_price / markups
    weights = np.exp(appeal - appeal.max()) + 1e-4
    relative_shares = odds * weights / weights.sum()  # each product's, over that of no purchase
    prices = cost + markups + relative_shares @ markups
    return np.log(relative_shares) + prices / markups, 1 / markups, cost, prices


def _draw_ranges(rng: np.random.Generator, best: Floats, cost: Floats) -> Floats:
    """Price ranges, (K, 2): wide and shared, wide, narrow, or with the optimum outside."""
    kind, margin = rng.choice(4, p=[0.35, 0.2, 0.3, 0.15]), best - cost
    jitter = rng.lognormal(0, 0.15, best.size)
    if kind == 0:
        low, high = rng.uniform(0, 0.3) * best.min(), _log_uniform(rng, 1.1, 3) * best.max()
        return np.tile([low, high], (best.size, 1))
    if kind == 1:
        top = cost + margin * jitter * _log_uniform(rng, 1.3, 4)
        return np.column_stack([cost * rng.integers(2), top])
    width = rng.uniform(0.1, 0.45)
    offset = rng.uniform(-1, 1) * width if kind == 2 else rng.choice([-1.5, 2]) * width
    centers = cost + margin * jitter * np.exp(offset)
    return centers[:, None] + np.outer(centers - cost, [-width, width])


def _draw_contexts(
    rng: np.random.Generator, coefficients: Floats, prices: Floats
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The `demand:` and `contexts:` sections, around typical coefficients, (3, K)."""
    dimension = int(rng.integers(1, 9)) if rng.random() < 0.6 else 0
    if not dimension:
        return _demand("logit", coefficients), None
    kinds = ["segments", "seasons", "dirichlet", "features", "clusters"]
    kind = rng.choice(kinds) if dimension > 1 else "clusters"
    columns = int(rng.integers(2, 9)) if kind == "clusters" else dimension
    table = _vary(rng, coefficients, prices, columns)
    if kind == "segments":
        weights = _rounded(rng.dirichlet(np.full(dimension, 3)))
        return _demand("logit", table), {"type": "segments", "weights": weights}
    if kind == "seasons":
        return _demand("logit", table), {"type": "schedule", "phases": np.eye(dimension).tolist()}
    if kind == "dirichlet":
        return _demand("logit", table), {"type": "dirichlet", "dimension": dimension}
    units = 10 ** rng.uniform(-2, 3, dimension)
    if kind == "clusters":
        centers = _rounded(rng.normal(size=(columns, dimension)) * units[0])
        sd = _rounded(units[0] * rng.uniform(0.05, 0.4))
        mixture = {"type": "gaussian-mixture", "centers": centers, "sd": sd}
        return _demand("clusters", table) | {"centers": centers}, mixture
    # An intercept, and features in units of their own that each lead toward another column.
    table[..., 1:] = (table[..., 1:] - table[..., :1]) / (dimension - 1) / units[1:]
    box = {"type": "box", "dimension": dimension - 1, "high": _rounded(units[1:])}
    return _demand("logit", table), {"type": "concat", "parts": [[1], box]}


def _vary(rng: np.random.Generator, coefficients: Floats, prices: Floats, columns: int) -> Floats:
    """Coefficients, (3, K, columns), that differ by context in common and product by product."""
    alpha, beta, gamma = coefficients[..., None]

    def noise(most: float) -> Floats:
        common, own = rng.uniform(0, most, 2)
        # Heavy tails: now and then one product is far from its usual self.
        return rng.normal(0, common, columns) + own * rng.standard_t(5, (len(prices), columns))

    slopes = beta * np.exp(noise(0.5))
    # A steeper slope costs sales at the usual price; in part, or wholly, appeal makes up for it.
    made_up = (slopes - beta) * np.maximum(
        prices[:, None] * rng.random(), prices[:, None] - 3 / beta
    )
    # Markets fitted to sales data vary most, and in them a promotion can also put people off.
    wildness = _log_uniform(rng, 0.5, 2)
    return np.array(
        [alpha + made_up + noise(0.7 * wildness), slopes, gamma + noise(0.25 * wildness)]
    )


def _demand(kind: str, table: Floats) -> dict[str, Any]:
    return {"type": kind} | dict(zip(("alpha", "beta", "gamma"), _rounded(table), strict=True))


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _rounded(values: Floats) -> Any:
    """Lists of numbers short enough to read."""
    return np.vectorize(lambda value: float(f"{value:.5g}"))(values).tolist()


def in_currency(environment: dict[str, Any], top_price: float) -> dict[str, Any]:
    """A random market, with its money rescaled so that the highest allowed price is `top_price`."""
    rate = top_price / np.max(environment["price_range"])
    money = {key: np.multiply(environment[key], rate).tolist() for key in ("price_range", "cost")}
    demand = environment["demand"] | {
        "beta": np.divide(environment["demand"]["beta"], rate).tolist()
    }
    return environment | money | {"demand": demand}
