import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import wrightomega

from pricebench.environments.demand import best_outcomes
from pricebench.logit.optimum import best_logit_offer
from pricebench.offers.shop import blank_offers
from tests.brute_force import (
    crossed,
    logit_demand,
    mixture_profit,
    promotion_vectors,
    random_promotions,
)
from tests.support import THREE_PRODUCTS, market_of


def solve(environment, on_sale=1):
    market = market_of(environment)
    offers, _, margins = best_outcomes(market.typical[0], market.shop, market.shop.cost, on_sale)
    return margins[0], *offers[0, :2]


def random_market(rng, products):
    """Some slopes are wrong-signed or zero, some prices fixed, and some costs above the range."""
    unit = 10.0 ** rng.integers(-2, 4)
    alpha = rng.normal(rng.choice([-8, 0, 3, 200]), 2, products)
    beta = rng.choice([1, 1, 1, 1, -0.3, 0], products) * rng.uniform(0.05, 0.6, products) / unit
    gamma = rng.normal(0.3, 1, products)
    low = rng.uniform(0.1, 10, products) * unit
    high = low + rng.choice([0, 3, 30, 30], products) * unit
    cost = rng.choice([0, -2, 5, 5, 60], products) * unit
    return np.array([alpha, beta, gamma]), {
        "demand": logit_demand(alpha, beta, gamma),
        "price_range": np.column_stack([low, high]).tolist(),
        "cost": cost.tolist(),
        "promotions": random_promotions(rng, products),
    }


@pytest.mark.parametrize("has_ladder", [False, True])
@pytest.mark.parametrize(("products", "points"), [(1, 500), (2, 40), (3, 12), (4, 6)])
def test_no_offer_on_a_grid_earns_more(products, points, has_ladder):
    rng = np.random.default_rng(products)
    for _ in range(40):
        truth, environment = random_market(rng, products)
        ranges, cost = np.array(environment["price_range"]), np.array(environment["cost"])
        axes = [np.linspace(low, high, points) for low, high in ranges]
        if has_ladder:
            rungs = np.append(rng.uniform(0, ranges.max(), points), ranges[:, 0])
            environment["price_ladder"] = {"prices": rungs.tolist()}
            axes = [rungs[(low <= rungs) & (rungs <= high)] for low, high in ranges]
        on_sale = rng.random(products) < 0.85
        vectors, grid = promotion_vectors(environment["promotions"], products), crossed(axes)
        most = max(mixture_profit([truth], [1], grid, x, cost, on_sale).max() for x in vectors)

        profit, prices, promotion = solve(environment, on_sale)
        assert profit >= most - 1e-11 * ranges.max()
        assert profit == pytest.approx(
            mixture_profit([truth], [1], prices, promotion, cost, on_sale)
        )
        assert (vectors == promotion).all(axis=1).any()
        for price, axis in zip(prices, axes, strict=True):
            assert price in axis if has_ladder else axis[0] <= price <= axis[-1]


def test_gradient_ascent_cannot_improve_on_200_products():
    rng = np.random.default_rng(0)
    truth = np.array([rng.normal(-2, 2, 200), rng.uniform(0.05, 0.6, 200), rng.normal(0, 1, 200)])
    cost = rng.uniform(0, 8, 200)
    keys = {"price_range": [1, 25], "cost": cost.tolist(), "promotions": "box"}
    profit, prices, promotion = solve({"demand": logit_demand(*truth)} | keys)
    climbed = minimize(
        lambda trial: -mixture_profit([truth], [1], trial, promotion, cost),
        prices,
        bounds=[(1, 25)] * 200,
    )
    assert -climbed.fun == pytest.approx(profit, rel=1e-10)
    flips = np.abs(promotion - np.eye(200))
    assert mixture_profit([truth], [1], prices, flips, cost).max() <= profit


@pytest.mark.parametrize("alpha", [-600, -30, 0, 5, 200, 5000, 1e6])
def test_one_product_matches_the_closed_form(alpha):
    beta, cost = 0.25, 3
    markup = (1 + wrightomega(alpha - beta * cost - 1)) / beta
    environment = {"demand": logit_demand(alpha, beta), "price_range": [0, 1e7], "cost": cost}
    profit, prices, _ = solve(environment)
    assert prices[0] == pytest.approx(cost + markup, rel=1e-5)
    assert profit == pytest.approx(wrightomega(alpha - beta * cost - 1) / beta, rel=1e-9)


@pytest.mark.parametrize(
    ("prices", "promoted"), [([16, 2, 9], 0), ([3, 9, 20], 1), ([4, 14, 8], 2)]
)
def test_promotes_what_the_papers_table_2_does(prices, promoted):
    demand = logit_demand(1, [0.1, 0.2, 0.3], [0.8, 0.3, 0.5])
    ranges = [[price, price] for price in prices]
    _, _, promotion = solve({"demand": demand, "price_range": ranges, "promotions": "simplex"})
    assert promotion.tolist() == np.eye(3)[promoted].tolist()


def test_a_cap_on_one_price_moves_the_others():
    # Clipping the free optimum would earn 8.2048.
    profit, _, _ = solve(THREE_PRODUCTS | {"price_range": [[0, 10], [0, 30], [0, 30]]})
    assert profit == pytest.approx(8.3252, abs=5e-5)


@pytest.mark.parametrize("guess", [-1e6, -1, 10.5, 11, 1e6])
def test_a_bad_guess_changes_nothing(guess):
    market, offer = market_of(THREE_PRODUCTS), blank_offers(products=3)
    truth, shop = market.typical[0].parameters[0, 0], market.shop
    profit = best_logit_offer(truth, shop, shop.cost, guess, offer)
    assert (profit, *offer[0]) == pytest.approx((10.5032, 20.503, 15.503, 13.837), abs=5e-4)
