"""Model-based algorithms that begin from a sales log."""

import logging

import numpy as np
import pytest

from pricebench import InputError
from tests.sales import (
    ALPHA,
    BETA,
    GAMMA,
    PRODUCTS,
    WEEKLY,
    choice_log,
    price_test,
    save,
    weekly_sales,
)
from tests.support import mean_regret, simulate

# The products are in another order than the log's.
BEERS = {
    "products": PRODUCTS[::-1],
    "demand": {"type": "logit"}
    | {k: v[::-1].tolist() for k, v in {"alpha": ALPHA, "beta": BETA, "gamma": GAMMA}.items()},
    "price_range": [0, 12],
    "promotions": "simplex",
}
REGIONS = {
    "contexts": {"type": "segments", "weights": [0.4, 0.6], "names": ["south", "north"]},
    "demand": {"type": "logit", "alpha": [[2, 1]], "beta": [[0.4, 0.5]]},
    "price_range": [0, 12],
}


@pytest.mark.parametrize("algorithm", ["auto", "ts-laplace", "ts-langevin", "greedy", "m3p"])
def test_a_log_cuts_regret(algorithm, tmp_path):
    warm = {"type": algorithm, "warm_start": str(save(choice_log(20_000), tmp_path))}
    cold, warm = (mean_regret(x, BEERS, replications=5, horizon=300) for x in (algorithm, warm))
    assert warm < (0.8 if algorithm == "m3p" else 0.2) * cold  # M3P explores whatever it knows


def test_categories_are_matched_to_contexts_by_name(tmp_path):
    path = save(price_test(20_000), tmp_path)
    start = {"path": str(path), "choice": "bought", "context": "region"}
    trace = simulate({"type": "greedy", "warm_start": start}, REGIONS, horizon=100)
    np.testing.assert_allclose(trace.prices, trace.optimal_prices, rtol=0.05)
    save(price_test().assign(region=["north", "south", "east"] * 500), tmp_path)
    with pytest.raises(InputError, match="no context for 'east' under 'region'"):
        simulate({"type": "greedy", "warm_start": start}, REGIONS)


def test_an_assumed_market_size_is_stated(tmp_path, caplog):
    caplog.set_level(logging.INFO, "pricebench")
    start = WEEKLY | {"path": str(save(weekly_sales(), tmp_path))}
    simulate({"type": "greedy", "warm_start": start}, BEERS, horizon=10)
    assert "assumed" in caplog.text
    assert "set 'outside_share' or 'market_size'" in caplog.text


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (choice_log().to_csv(index=False).replace("ale", "pale"), "no product 'pale'"),
        (choice_log(has_outside=False), "Give their share with 'outside_share'"),
    ],
    ids=["another product", "purchases only"],
)
def test_a_log_that_does_not_suit_is_refused(log, message, tmp_path):
    with pytest.raises(InputError, match=f"warm_start.*{message}"):
        simulate({"type": "greedy", "warm_start": str(save(log, tmp_path))}, BEERS)
