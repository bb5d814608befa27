"""Sales logs drawn from known demand, with no help from pricebench."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

PRODUCTS = ["ale", "bock", "cider"]
ALPHA, BETA, GAMMA = np.array([[1.0, 0.5, 1.5], [0.6, 0.5, 0.8], [0.5, 0.3, 0.7]])
WEEKLY = {"product": "brand", "period": "week", "quantity": "units", "promotion": "advert"}
VISITS = {"product": "brand", "period": "visit", "choice": "chosen", "promotion": "promotion"}


def real_data(name):
    if not (folder := os.environ.get("PRICEBENCH_DATA")):
        pytest.skip("PRICEBENCH_DATA does not name the folder of real sales data")
    return Path(folder, name)


def _offers(count, rng):
    prices, promotions = rng.uniform(1, 6, (count, 3)).round(2), rng.random((count, 3)) < 0.3
    return prices, promotions.astype(int), ALPHA - BETA * prices + GAMMA * promotions


def choice_log(count=600, seed=0, has_outside=True, stocked=1.0):
    """A wide log. Each product but the first is on sale with chance `stocked`."""
    rng = np.random.default_rng(seed)
    prices, promotions, utilities = _offers(count, rng)
    is_gone = rng.random((count, 3)) > [1, stocked, stocked]
    prices[is_gone], utilities[is_gone] = np.nan, -np.inf
    utilities = np.column_stack([utilities, np.full(count, 0 if has_outside else -np.inf)])
    chosen = (utilities + rng.gumbel(size=utilities.shape)).argmax(axis=1)
    names = [f"{stem}.{product}" for stem in ("price", "promotion") for product in PRODUCTS]
    columns = dict(zip(names, [*prices.T, *promotions.T], strict=True))
    return pd.DataFrame(columns | {"choice": np.array([*PRODUCTS, "none"])[chosen]})


def as_long(wide):
    """A row per visit and product on sale."""
    wide = wide.assign(visit=range(len(wide)))
    long = pd.wide_to_long(wide, ["price", "promotion"], "visit", "brand", ".", r"\w+")
    long = long.reset_index().dropna().sort_values(["visit", "brand"])
    return long.assign(chosen=(long.pop("choice") == long["brand"]).astype(int))


def weekly_sales(weeks=60, seed=0, shock=0.3, market=100_000):
    """A long log. Weeks share a shock, which is drawn afresh, and each row has its own noise."""
    rng = np.random.default_rng(seed)
    prices, promotions, utilities = _offers(weeks, rng)
    weights = np.exp(utilities + rng.normal(0, shock, (weeks, 1)) + rng.normal(0, 0.2, (weeks, 3)))
    units = market * weights / (1 + weights.sum(axis=1, keepdims=True))
    return pd.DataFrame({
        "week": np.arange(1, weeks + 1).repeat(3),
        "brand": PRODUCTS * weeks,
        "price": prices.ravel(),
        "advert": promotions.ravel(),
        "units": units.round().astype(int).ravel(),
    })  # fmt: skip


def price_test(count=1500, seed=0):
    """Buy or not. Utility is 1 - 0.5 price in the north, and 2 - 0.4 price in the south."""
    rng = np.random.default_rng(seed)
    price, is_south = rng.uniform(1, 8, count).round(2), rng.random(count) < 0.4
    utility = np.where(is_south, 2 - 0.4 * price, 1 - 0.5 * price) + rng.logistic(size=count)
    region = np.where(is_south, "south", "north")
    return pd.DataFrame({"region": region, "price": price, "bought": (utility > 0).astype(int)})


def save(content, folder, name="sales.csv"):
    """Writes a frame, text or bytes, and returns the path."""
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def assert_same_fit(found, expected):
    columns = ["estimate", "standard_error"]
    np.testing.assert_allclose(found[columns], expected[columns], rtol=1e-6, atol=1e-9)
