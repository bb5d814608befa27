import numpy as np
import pytest

from pricebench.algorithms.trigger import is_in_play
from pricebench.errors import InputError
from tests.support import THREE_PRODUCTS, mean_regret, simulate

BANDITS = ["explore-then-commit", "epsilon-greedy", "trigger", "ucb", "ts-grid"]
LEARNING = [*BANDITS, "elasticity", "binary-search"]


def uniform():
    """The best price is 18."""
    values = {"type": "uniform", "low": 0, "high": 30}
    return {
        "demand": {"type": "valuation", "distribution": values},
        "price_range": [0, 40],
        "cost": 6,
    }


def prices_of(algorithm, environment, horizon):
    keys = {"horizon": horizon, "batch_size": 1, "record_every": 1}
    return simulate(algorithm, environment, **keys).prices[:, 0]


@pytest.mark.parametrize("name", LEARNING)
@pytest.mark.parametrize("batch_size", [1, 2000])
def test_learns_at_any_batch_size(name, batch_size):
    keys = {"horizon": 60_000, "batch_size": batch_size, "replications": 3, "record_every": 10**6}
    assert mean_regret(name, uniform(), **keys) < 0.3 * mean_regret("random", uniform(), **keys)


@pytest.mark.parametrize("name", [*LEARNING, "cost-plus"])
@pytest.mark.parametrize("rungs", [[3, 17.5, 39], np.arange(0.5, 40).tolist()])
def test_obeys_the_ladder(name, rungs):
    assert set(prices_of(name, uniform() | {"price_ladder": {"prices": rungs}}, 2000)) <= set(rungs)


@pytest.mark.parametrize("name", LEARNING)
def test_loses_least_where_every_sale_loses(name):
    prices = prices_of(name, uniform() | {"price_range": [0, 28], "cost": 50}, 4000)
    assert np.median(prices[-500:]) > 25


@pytest.mark.parametrize("name", BANDITS)
def test_bandits_find_the_best_promotion(name):
    demand = {"type": "logit", "alpha": [-1, -1, -1], "beta": 0.1, "gamma": [0.1, 2, 0.1]}
    environment = {"demand": demand, "price_range": [10, 10], "promotions": "simplex"}
    assert simulate(name, environment, horizon=5000).promotions[-100:, 1].mean() > 0.8


@pytest.mark.parametrize(
    ("name", "environment", "reason"),
    [
        ("elasticity", THREE_PRODUCTS, "one product, and this environment has 3"),
        ("binary-search", uniform() | {"price_range": [5, 5]}, "fixed at 5"),
        ("cost-plus", uniform() | {"cost": 0}, "costs 0"),
    ],
)
def test_refuses_what_it_cannot_serve(name, environment, reason):
    with pytest.raises(InputError, match=reason):
        simulate(name, environment)


def test_cost_plus_marks_up_the_true_cost_within_the_range():
    environment = THREE_PRODUCTS | {"cost": [4, 10, 25], "churn": {"lifetime_value": 8}}
    prices = simulate({"type": "cost-plus", "markup": [0.25, 1, 1]}, environment).prices
    assert prices[0].tolist() == [5, 20, 30]


def test_elasticity_minds_the_cost():
    # Unit elasticity would be 15.
    assert prices_of("elasticity", uniform(), 200_000)[-1000:].mean() == pytest.approx(18, abs=0.8)


@pytest.mark.parametrize(("steps", "end"), [("quarter", 15), ("golden", 22)])
def test_quarter_points_can_discard_the_optimum(steps, end):
    demand = {"type": "valuation", "distribution": {"type": "empirical", "values": [22]}}
    algorithm = {"type": "binary-search", "steps": steps, "samples": 1, "tolerance": 1e-4}
    prices = prices_of(algorithm, {"demand": demand, "price_range": [0, 30]}, 100)
    assert end - 0.01 < prices[-1] <= end


def test_explore_then_commit_tries_each_offer_equally_and_then_stays():
    prices = prices_of({"type": "explore-then-commit", "grid": 5, "samples": 40}, uniform(), 999)
    assert np.unique(prices[:200], return_counts=True)[1].tolist() == [40] * 5
    assert len(set(prices[200:])) == 1


@pytest.mark.parametrize(
    ("keys", "chance"),
    [
        ({}, lambda t: (2 * np.log(t) / t) ** (1 / 3)),
        ({"epsilon": 0.2}, lambda t: np.full(len(t), 0.2)),
        ({"schedule": "inverse", "epsilon": 300}, lambda t: 300 / t),
    ],
)
def test_epsilon_greedy_follows_its_schedule(keys, chance):
    prices = prices_of({"type": "epsilon-greedy", "offers": [18, 40]} | keys, uniform(), 20_000)
    expected = chance(np.arange(501, 20_001)).sum() / 2
    assert abs((prices[500:] == 40).sum() - expected) < 4 * np.sqrt(expected)


def test_ucb_matches_a_plain_version():
    keys = {"horizon": 1500, "batch_size": 1}
    trace = simulate({"type": "ucb", "offers": [9, 17, 26], "scale": 2}, uniform(), **keys)
    prices, earned = trace.prices[:, 0], np.diff(trace.totals["realized_profit"], prepend=0)
    for t in range(3, 1500):
        bounds = {
            price: own.mean() + (price - 6) * np.sqrt(2 * np.log(t + 1) / len(own))
            for price in (9, 17, 26)
            for own in [earned[:t][prices[:t] == price]]
        }
        assert prices[t] == max(bounds, key=bounds.get)


def test_trigger_stops_exploring_for_good():
    assert len(set(prices_of({"type": "trigger", "grid": 5}, uniform(), 5000)[2500:])) <= 2
    assert (
        len(set(prices_of({"type": "trigger", "offers": [7, 18, 29]}, uniform(), 5000)[999:])) == 1
    )


def test_a_longer_horizon_raises_the_trigger():
    beliefs = np.array([5.0, 4.0]), np.array([0.01, 0.25]), np.array([1000.0, 40.0])
    assert is_in_play(*beliefs, remaining=200).tolist() == [True, False]
    assert is_in_play(*beliefs, remaining=10**6).tolist() == [True, True]
