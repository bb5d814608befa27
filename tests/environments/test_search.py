"""The optimum where no formula gives it."""

import numpy as np
import pytest
from scipy import stats

from tests.brute_force import (
    crossed,
    logit_demand,
    mixture_profit,
    promotion_vectors,
    random_promotions,
    valuation_demand,
)
from tests.support import market_of


def optimum_of(environment):
    market = market_of(environment)
    return market.best_outcomes(market.typical[0])


@pytest.mark.parametrize("has_ladder", [False, True])
@pytest.mark.parametrize(("products", "points"), [(1, 2000), (2, 60), (3, 14)])
def test_latent_classes_against_a_grid(products, points, has_ladder):
    rng = np.random.default_rng(products)
    for _ in range(25):
        # Types that spend very different sums but matter equally give narrow, rival peaks.
        thrift = 10 ** rng.uniform(-1, 1, rng.integers(2, 5))
        weights, shape = thrift / thrift.sum(), (products, len(thrift))
        alpha = rng.normal(2, 2, shape) * rng.choice([1, 4])
        beta = thrift * rng.lognormal(-1.2, 0.4, shape) * rng.choice([1] * 9 + [-0.01], shape)
        truth, cost = np.array([alpha, beta, rng.normal(0.3, 1, shape)]), rng.random(products)
        axis = np.geomspace(0.3, rng.choice([30, 1000]), points)
        environment = {
            "demand": logit_demand(*truth, "latent-class", weights=weights),
            "price_range": [0, axis[-1]],
            "price_ladder": {"prices": axis.tolist()} if has_ladder else None,
            "cost": cost.tolist(),
            "promotions": random_promotions(rng, products),
        }
        types, grid = truth.transpose(2, 0, 1), crossed([axis] * products)
        vectors = promotion_vectors(environment["promotions"], products)
        most = max(mixture_profit(types, weights, grid, x, cost).max() for x in vectors)

        (offer,), _, (profit,) = optimum_of(environment)
        assert profit >= most * (1 - 1e-9)
        assert profit == pytest.approx(mixture_profit(types, weights, *offer[:2], cost))
        assert not has_ladder or np.isin(offer[0], axis).all()


@pytest.mark.parametrize("top", [12, 40, 1e5])
@pytest.mark.parametrize("cost", [0, 7, 45])
@pytest.mark.parametrize(
    ("keys", "law"),
    [
        ({"kind": "uniform", "low": 4, "high": 30}, stats.uniform(4, 26)),
        ({"kind": "normal", "mean": 15, "sd": 4}, stats.norm(15, 4)),
        ({"kind": "normal", "mean": 15, "sd": 0.01}, stats.norm(15, 0.01)),
        ({"kind": "log-normal", "median": 15, "sigma": 0.6}, stats.lognorm(0.6, scale=15)),
    ],
)
def test_valuations_against_a_grid(keys, law, cost, top):
    contexts = {"type": "segments", "weights": [1, 1, 1]}
    demand, shifts = valuation_demand(shift=[0, 6, -9], **keys), np.array([[0], [6], [-9]])
    offers, _, profits = optimum_of(
        {"demand": demand, "contexts": contexts, "price_range": [1, top], "cost": cost}
    )
    grid, prices = np.geomspace(1, top, 5000), offers[:, 0]
    assert (profits >= ((grid - cost) * law.sf(grid - shifts)).max(axis=1) - 1e-9).all()
    assert profits == pytest.approx(((prices - cost) * law.sf(prices - shifts)).ravel())


@pytest.mark.parametrize("step", [None, 1, 0.01])
@pytest.mark.parametrize("size", [1, 7, 600])
def test_empirical_valuations_against_every_price(size, step):
    rng = np.random.default_rng(size)
    for _ in range(10):
        cents, cost = rng.lognormal(7, 1, size).round(), rng.choice([0, 3, 20])
        _, _, profits = optimum_of(
            {
                "demand": valuation_demand("empirical", values=(cents / 100).tolist()),
                "price_range": [2, 25],
                "price_ladder": step and {"step": step},
                "cost": cost,
            }
        )
        prices = np.arange(200, 2501, 100 * (step or 0.01))
        sales = (cents >= prices[:, None]).mean(axis=1)
        assert profits[0] == pytest.approx(((prices / 100 - cost) * sales).max())


def test_a_large_shift_does_not_round_a_sale_away():
    demand = valuation_demand("empirical", shift=[1000.1], values=[0.07])
    contexts = {"type": "table", "rows": [[1], [2], [3], [7]]}
    best = optimum_of({"demand": demand, "contexts": contexts, "price_range": [0, 1e4]})
    assert best.margins == pytest.approx(1000.1 * np.array([1, 2, 3, 7]) + 0.07)


@pytest.mark.parametrize("segments", [3, 80])
def test_the_single_offer_against_a_grid(segments):
    rng = np.random.default_rng(segments)
    for _ in range(5):
        shape, weights = (2, segments), rng.dirichlet(np.ones(segments))
        truth = [rng.normal(2, 1, shape), rng.lognormal(-1.5, 0.7, shape), rng.normal(0, 2, shape)]
        environment = {
            "demand": logit_demand(*truth),
            "contexts": {"type": "segments", "weights": weights.tolist()},
            "price_range": [0, 40],
            "promotions": {"type": "box", "budget": 1},
        }
        types, grid = np.transpose(truth, (2, 0, 1)), crossed([np.linspace(0, 40, 25)] * 2)
        most = max(mixture_profit(types, weights, grid, x).max() for x in crossed([[0, 1]] * 2))
        offer, loss = market_of(environment).single_offer()
        profit = mixture_profit(types, weights, *offer[:2])
        assert profit >= most
        assert profit + loss == pytest.approx(weights @ optimum_of(environment).margins)


def test_the_single_offer_may_promote_what_is_best_for_nobody():
    environment = {
        "demand": logit_demand(-3, 0.1, [[2, -2], [-2, 2], [1.8, 1.8]]),
        "contexts": {"type": "segments", "weights": [1, 1]},
        "price_range": [0, 40],
        "promotions": "simplex",
    }
    assert market_of(environment).single_offer().offer[1].tolist() == [0, 0, 1]
