"""What every shipped algorithm owes to every market."""

import numpy as np
import pytest

from pricebench.algorithms.settings import AnyAlgorithm
from pricebench.settings import members, type_name
from tests.brute_force import logit_demand
from tests.support import market_of, simulate

NAMES = [name for name in map(type_name, members(AnyAlgorithm)) if name != "other"]
ONE_PRODUCT_ONLY = {"elasticity", "binary-search"}
ALPHA = np.array([[1, 2], [3, 0], [0.5, 1]])
BETA = np.array([[0.1, 0.3], [0.4, 0.2], [0.2, -0.01]])
RULES = {
    "slots": lambda unit: {"promotions": {"type": "slots", "levels": [2, 0.5]}},
    "ladder": lambda unit: {
        "promotions": {"type": "box", "budget": 0.5},
        "price_ladder": {"prices": (unit * np.array([1, 4.25, 7, 9.75, 16, 29, 35])).tolist()},
    },
    "stock": lambda unit: {
        "promotions": "simplex",
        "stock": 60,
        "churn": {"lifetime_value": 2 * unit},
    },
}


def play(name, rules, unit):
    count = 1 if name in ONE_PRODUCT_ONLY else 3
    environment = RULES[rules](unit) | {
        "demand": logit_demand(ALPHA[:count], BETA[:count] / unit, 0.6),
        "contexts": {"type": "segments", "weights": [2, 1]},
        "price_range": (unit * np.array([[2, 30], [7, 7], [4, 12]])[:count]).tolist(),
        "cost": [3 * unit, 9 * unit, unit][:count],
    }
    algorithm = {"type": name} | ({"prices": 7 * unit} if name == "fixed" else {})
    return environment, simulate(algorithm, environment, horizon=600, batch_size=1, record_every=1)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("name", NAMES)
def test_obeys_the_rules_and_decides_the_same_in_any_currency(name, rules):
    environment, trace = play(name, rules, 1)
    check_offer = market_of(environment).environment.check_offer
    for prices, promotion in zip(trace.prices.tolist(), trace.promotions.tolist(), strict=True):
        check_offer(prices, promotion)
    assert rules == "stock" or trace.totals["simple_regret"].min() > -1e-9

    # A power of two scales exactly, so no rounding can tip a choice and send the runs apart.
    for unit in (2.0**-8, 2.0**12):
        _, scaled = play(name, rules, unit)
        assert scaled.prices / unit == pytest.approx(trace.prices, rel=1e-6)
        assert np.array_equal(scaled.promotions, trace.promotions)
