"""The best single offer for everyone, against which personalisation is measured."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.demand import Demand, best_outcomes, build_demand, outcomes_of
from pricebench.offers.shop import PROMOTION, Shop

SEARCHED_STATES = 256
SEARCHED_PROMOTIONS = 10


def best_single_offer(demand: Demand, weights: Floats, shop: Shop) -> Floats:
    """The offer, (3, K), that earns most from states with these weights, (S,).

    To a seller who ignores contexts, the states are hidden types of one market. The search tries
    the promotions that are most often best for a state.
    """
    promotions = best_outcomes(demand, shop, shop.cost).offers[:, PROMOTION]
    vectors, which = np.unique(promotions, axis=0, return_inverse=True)
    popular = np.argsort(-np.bincount(which, weights), kind="stable")[:SEARCHED_PROMOTIONS]
    candidates = np.unique(np.vstack([vectors[popular], np.zeros_like(vectors[0])]), axis=0)

    states = np.arange(len(weights))
    if len(states) > SEARCHED_STATES:
        quantiles = (np.arange(SEARCHED_STATES) + 0.5) / SEARCHED_STATES
        states = np.searchsorted(np.cumsum(weights), quantiles)
        weights = np.full(SEARCHED_STATES, 1 / SEARCHED_STATES)
    pooled = build_demand(
        demand.family,
        (weights[:, None] * demand.weights[states]).reshape(1, -1),
        demand.parameters[states].reshape(1, -1, 3, shop.cost.size),
        demand.sample,
        candidates,
    )
    return best_outcomes(pooled, shop, shop.cost).offers[0]


def personalisation_gain(demand: Demand, weights: Floats, shop: Shop) -> float:
    single = outcomes_of(demand, best_single_offer(demand, weights, shop), shop.cost)
    return float(weights @ (best_outcomes(demand, shop, shop.cost).margins - single.margins))
