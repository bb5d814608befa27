"""The best single offer for everyone, against which personalisation is measured.

To a seller who ignores contexts, the states are the hidden types of one market.
"""

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.demand import (
    Demand,
    best_outcomes,
    build_demand,
    outcomes_of,
    thin_states,
)
from pricebench.environments.settings.promotions import Promotions, count_vectors, list_vectors
from pricebench.offers.shop import PRICE, PROMOTION, Shop

ROUGH_STATES = 32
ROUGH_WORK = 1000  # states times products times promotions
MAX_CANDIDATES = 256
FINALISTS = 3


def best_single_offer(
    demand: Demand, weights: Floats, shop: Shop, promotions: Promotions
) -> Floats:
    """The offer, (3, K), that earns most from states with these weights, (S,).

    A search over a few states finds rough prices. All states then rank the promotions at those
    prices, and settle the prices under the best.
    """
    candidates = _candidates(demand, weights, shop, promotions)
    few, shares = thin_states(demand, weights, ROUGH_STATES)
    tried = candidates[: ROUGH_WORK // (len(shares) * shop.cost.size) + 1]
    rough = best_outcomes(_pool(few, shares, tried), shop, shop.cost).offers[0]

    def loss(vector: Floats) -> float:
        offer = rough.copy()
        offer[PROMOTION] = vector
        return -float(weights @ outcomes_of(demand, offer, shop.cost).margins)

    finalists = np.array(sorted(candidates, key=loss)[:FINALISTS])
    everyone = _pool(demand, weights, finalists)._replace(start=rough[PRICE])
    return best_outcomes(everyone, shop, shop.cost).offers[0]


def _candidates(demand: Demand, weights: Floats, shop: Shop, promotions: Promotions) -> Floats:
    """Promotions, (M, K): the states' own best by popularity, then all others of a small set."""
    products, own = shop.cost.size, best_outcomes(demand, shop, shop.cost).offers[:, PROMOTION]
    vectors, which = np.unique(own, axis=0, return_inverse=True)
    popular = vectors[np.argsort(-np.bincount(which, weights), kind="stable")[:MAX_CANDIDATES]]
    is_small = count_vectors(promotions, products) <= MAX_CANDIDATES
    others = list_vectors(promotions, products) if is_small else [(0.0,) * products]
    return np.array(list(dict.fromkeys([*map(tuple, popular), *others])))


def _pool(demand: Demand, weights: Floats, candidates: Floats) -> Demand:
    return build_demand(
        demand.family,
        (weights[:, None] * demand.weights).reshape(1, -1),
        demand.parameters.reshape(1, -1, *demand.parameters.shape[2:]),
        demand.sample,
        candidates,
    )
