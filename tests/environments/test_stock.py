"""Finite stock and churn."""

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.brute_force import crossed, logit_chances, logit_demand, valuation_demand
from tests.support import THREE_PRODUCTS, market_of, mean_regret, simulate

ONE = {"demand": logit_demand(3, 0.2), "price_range": [0, 40], "cost": 4}
ASSORTMENTS = crossed([[False, True]] * 2)


def dynamic_program(types, axis, cost, stock, horizon):
    """The exact best expected profit from two products and equally likely hidden types."""
    prices, values = crossed([axis] * 2), np.zeros(np.add(stock, 1))
    chances = {
        tuple(on_sale): np.mean([logit_chances(*own, prices, 0, on_sale) for own in types], axis=0)
        for on_sale in ASSORTMENTS
    }
    for _ in range(horizon):
        later = values.copy()
        for first, second in np.ndindex(values.shape):
            kept = later[first, second]
            forgone = kept - np.array([later[first - 1, second], later[first, second - 1]])
            gains = chances[first > 0, second > 0] * (prices - cost - forgone)
            values[first, second] = kept + gains.sum(axis=1).max()
    return values[-1, -1]


def fluid_program(types, axis, cost, stock, horizon):
    """The best mix of offers and assortments whose mean sales stay within the stock."""
    prices = np.tile(crossed([axis] * 2), (4, 1))
    on_sale = ASSORTMENTS.repeat(len(axis) ** 2, axis=0)
    chances = np.mean([logit_chances(*own, prices, 0, on_sale) for own in types], axis=0)
    usage = np.vstack([chances.T, np.ones(len(prices))])
    return -linprog(-(chances * (prices - cost)).sum(axis=1), usage, [*stock, horizon]).fun


def two_products(types, axis, cost, stock):
    demand = logit_demand(*types[0])
    if len(types) > 1:
        demand = logit_demand(*types.transpose(1, 2, 0), "latent-class", weights=[1] * len(types))
    keys = {"price_range": [0, 30], "price_ladder": {"prices": axis.tolist()}}
    return {"demand": demand, "cost": cost.tolist(), "stock": stock.tolist()} | keys


@pytest.mark.parametrize("kinds", [1, 2])
def test_the_bound_is_the_fluid_optimum_and_above_dynamic_programming(kinds):
    rng = np.random.default_rng(kinds)
    for _ in range(12):
        types = rng.uniform([[0], [0.1], [0]], [[4], [0.4], [0]], (kinds, 3, 2))
        axis = np.linspace(1, rng.choice([8, 30]), 15)
        case = (types, axis, rng.uniform(0, 6, 2), rng.integers(1, 9, 2))
        bound = market_of(two_products(*case), 25).fluid_bound
        assert 0.75 * bound < dynamic_program(*case, 25) <= bound * (1 + 1e-12)
        assert bound == pytest.approx(fluid_program(*case, 25), rel=1e-4)


def test_the_oracle_comes_close_to_dynamic_programming():
    types = np.array([[[2, 3], [0.2, 0.3], [0, 0]]])
    case = (types, np.linspace(1, 30, 30), np.array([1.0, 2]), np.array([12, 15]))
    environment, exact = two_products(*case), dynamic_program(*case, 100)
    regret = mean_regret("oracle", environment, 100, horizon=100, batch_size=1)
    assert 0.95 * exact < market_of(environment, 100).fluid_bound - regret < 1.02 * exact


def test_one_product_matches_the_closed_form():
    # A quarter of the customers value it above 30, and 30 is the best price at a cost of 20.
    demand = valuation_demand("uniform", low=0, high=40)
    market = market_of(ONE | {"demand": demand, "stock": 250})
    assert market.fluid_bound == pytest.approx(250 * (30 - 4))
    assert market.shadow_prices == pytest.approx([20 - 4], rel=1e-5)


@pytest.mark.parametrize("stock", [900, 1000, 10**15])
def test_ample_stock_changes_nothing(stock):
    ample, free = simulate("ts-laplace", ONE | {"stock": stock}), simulate("ts-laplace", ONE)
    assert ample.regret == pytest.approx(free.regret)


def test_selling_stops_at_zero_stock_within_a_batch():
    trace = simulate({"type": "fixed", "prices": 5}, ONE | {"stock": 37}, batch_size=500)
    assert trace.totals["realized_profit"].tolist() == [37, 37]
    assert trace.facts["stock_outs"] == 1
    assert 940 < trace.facts["sold_out_customers"] <= 963
    assert trace.totals["optimal_profit"][1] == pytest.approx(2 * trace.totals["optimal_profit"][0])


def test_customers_choose_among_what_is_left():
    environment = THREE_PRODUCTS | {"stock": [None, 5, None]}
    trace = simulate({"type": "fixed", "prices": 10}, environment)
    chances = logit_chances(np.array([1, 3]), np.array([0.1, 0.3]), 0, [10, 10], 0)
    assert np.diff(trace.totals["expected_profit"])[-1] == pytest.approx(100 * chances.sum())


SCARCE = {
    "one product": ONE | {"stock": 2000},
    "rare sales": ONE | {"stock": 300, "price_range": [0, 80]},
    "steep": {"demand": logit_demand(30, 1.5), "price_range": [10, 30], "stock": 3000},
    "three products": THREE_PRODUCTS | {"stock": [1500, None, 800], "price_range": [0, 50]},
}


@pytest.mark.parametrize("name", SCARCE)
@pytest.mark.parametrize("algorithm", ["oracle", "ts-laplace", "greedy"])
def test_pacing_recovers_most_of_what_ignoring_stock_loses(algorithm, name):
    environment, keys = SCARCE[name], {"horizon": 20_000, "record_every": 10**6}
    free = market_of(environment | {"stock": None})
    prices, promotion, _ = free.best_outcomes(free.typical[0]).offers[0].tolist()
    heedless = {"type": "fixed", "prices": prices, "promotion": promotion}
    regrets = [mean_regret(each, environment, 8, **keys) for each in (algorithm, heedless)]
    assert regrets[0] < 0.3 * regrets[1]


def test_the_oracle_saves_stock_for_a_better_season():
    changes = [{"at": 5000, "demand": {"beta": 0.1}}]
    environment = ONE | {"stock": 2000, "changes": changes, "price_range": [0, 80]}
    regret = mean_regret("oracle", environment, horizon=10_000)
    assert regret < 0.02 * market_of(environment, 10_000).fluid_bound


def test_churn_charges_the_lifetime_value_for_each_customer_who_buys_nothing():
    trace = simulate({"type": "fixed", "prices": 15}, ONE | {"churn": {"lifetime_value": 7}})
    lost = trace.facts["churned_customers"]
    assert trace.totals["realized_profit"][-1] == 11 * (1000 - lost) - 7 * lost
    assert trace.totals["expected_profit"][-1] == pytest.approx(1000 * (11 - 7) / 2)
    grid = np.linspace(0, 40, 40_001)
    chances = logit_chances(3, 0.2, 0, grid[:, None], 0).ravel()
    best = (chances * (grid - 4) - (1 - chances) * 7).max()
    assert trace.facts["optimal_profit"] == pytest.approx(1000 * best)
