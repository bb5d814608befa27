import itertools

import numpy as np
import pytest
from scipy.stats import chisquare

from pricebench.environments.settings.promotions import allows, count_vectors, list_vectors
from pricebench.offers.shop import blank_offers
from tests.brute_force import promotion_vectors
from tests.support import THREE_PRODUCTS, market_of

SETS = [
    {"type": "none"},
    {"type": "simplex", "budget": 2},
    {"type": "box", "budget": 2},
    {"type": "slots", "levels": [2, 1]},
    {"type": "menu", "vectors": [[1, 2, 0], [0, 1, 1]]},
]


def random_offers(environment, count=3000):
    shop, rng = market_of(environment).shop, np.random.default_rng(0)
    offers = blank_offers(count, products=3)
    for offer in offers:
        shop.draw_offer(rng, offer)
    return offers


@pytest.mark.parametrize("section", SETS)
def test_a_set_is_counted_listed_and_checked_alike(section):
    expected = set(map(tuple, promotion_vectors(section, 3)))
    promotions = market_of(THREE_PRODUCTS | {"promotions": section}).environment.promotions
    assert set(list_vectors(promotions, 3)) == expected
    assert count_vectors(promotions, 3) == len(expected)
    assert {
        x for x in itertools.product(range(3), repeat=3) if allows(promotions, [*x])
    } == expected


@pytest.mark.parametrize("section", SETS[1:])
def test_random_promotions_are_uniform_on_the_set(section):
    offers = random_offers(THREE_PRODUCTS | {"promotions": section})
    drawn, counts = np.unique(offers[:, 1], axis=0, return_counts=True)
    assert np.array_equal(drawn, np.unique(promotion_vectors(section, 3), axis=0))
    assert chisquare(counts).pvalue > 1e-3


def test_random_prices_are_uniform_on_each_products_rungs():
    keys = {
        "price_range": [[0, 3], [18, 21], [4.5, 5]],
        "price_ladder": {"step": 1, "ending": 0.99},
    }
    prices = random_offers(THREE_PRODUCTS | keys)[:, 0]
    assert [sorted(set(own)) for own in prices.T] == [
        [0.99, 1.99, 2.99],
        [18.99, 19.99, 20.99],
        [4.99],
    ]
    assert chisquare(np.unique(prices[:, 1], return_counts=True)[1]).pvalue > 1e-3
