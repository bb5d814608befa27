"""True demand, compiled: a table of states, each a mixture of customer types."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.compiled import entry, kernel, kernel_methods
from pricebench.environments.line_search import LINE_COLUMNS
from pricebench.environments.search import search_offer
from pricebench.environments.valuations import FIRST, LOGIT, SECOND, SHIFT, sale_chance
from pricebench.logit.choice import expected_margin, fill_chances, fill_utilities
from pricebench.logit.optimum import best_logit_offer
from pricebench.offers.shop import ON_SALE, PRICE, Shop, blank_offers


@kernel_methods
class Demand(NamedTuple):
    """A state is whatever decides a customer's chances: their context, and the time."""

    family: int
    weights: Floats  # (S, C), each row summing to 1
    parameters: Floats  # (S, C, 3, K): logit coefficients, or a valuation's parameters and shift
    sample: Floats  # ascending empirical valuations
    candidates: Floats  # (M, K): the promotions that a search tries
    start: Floats  # (K,): the prices that a search starts from; empty to try several
    scratch: Floats  # (K + 1,)
    mixed: Floats  # (K + 1,) scratch
    line: Floats  # (C, LINE_COLUMNS) scratch for the search
    trial: Floats  # (3, K) scratch for the search

    def chances_of(self, state: int, offer: Floats, chances: Floats) -> None:
        """Fill `chances`, (K + 1,), with each product's and then that of no purchase."""
        own = self.scratch
        chances[:] = 0.0
        for kind in range(self.weights.shape[1]):
            parameters = self.parameters[state, kind]
            if self.family == LOGIT:
                fill_utilities(parameters, offer, own)
                fill_chances(own, own)
            else:
                first, second = parameters[FIRST, 0], parameters[SECOND, 0]
                shift, price = parameters[SHIFT, 0], offer[PRICE, 0]
                chance = sale_chance(self.family, first, second, shift, self.sample, price)
                own[0] = offer[ON_SALE, 0] * chance
                own[1] = 1 - own[0]
            for option in range(chances.size):
                chances[option] += self.weights[state, kind] * own[option]

    def profit_of(self, state: int, offer: Floats, cost: Floats) -> float:
        self.chances_of(state, offer, self.mixed)
        return expected_margin(self.mixed, offer, cost)


def build_demand(
    family: int, weights: Floats, parameters: Floats, sample: Floats, candidates: Floats
) -> Demand:
    _, kinds, _, products = parameters.shape
    return Demand(
        family,
        np.ascontiguousarray(weights),
        np.ascontiguousarray(parameters),
        sample,
        candidates,
        start=np.empty(0),
        scratch=np.zeros(products + 1),
        mixed=np.zeros(products + 1),
        line=np.zeros((kinds, LINE_COLUMNS)),
        trial=blank_offers(products=products),
    )


def some_states(demand: Demand, states: Ints) -> Demand:
    return demand._replace(weights=demand.weights[states], parameters=demand.parameters[states])


def thin_states(demand: Demand, weights: Floats, most: int) -> tuple[Demand, Floats]:
    """At most `most` states that stand for those with these `weights`, and their own weights."""
    if len(weights) <= most:
        return demand, weights
    picks = np.searchsorted(np.cumsum(weights), (np.arange(most) + 0.5) / most)
    states, counts = np.unique(picks, return_counts=True)
    return some_states(demand, states), counts / most


@kernel
def has_formula(demand: Demand) -> bool:
    return demand.family == LOGIT and demand.weights.shape[1] == 1


@kernel
def best_offer(demand: Demand, state: int, shop: Shop, cost: Floats, offer: Floats) -> None:
    """Fill `offer` with the best one among the products on sale."""
    if has_formula(demand):
        best_logit_offer(demand.parameters[state, 0], shop, cost, 0.0, offer)
    else:
        search_offer(demand, state, shop, cost, offer)


class Outcomes(NamedTuple):
    offers: Floats  # (S, 3, K)
    chances: Floats  # (S, K + 1)
    margins: Floats  # (S,): expected profit, before the constant loss to churn


def outcomes_of(demand: Demand, offers: Floats, cost: Floats) -> Outcomes:
    """What each state does with its offer; `offers` is (S, 3, K), or (3, K) for all."""
    states = len(demand.weights)
    offers = np.array(np.broadcast_to(offers, (states, 3, cost.size)), order="C")
    outcomes = Outcomes(offers, np.empty((states, cost.size + 1)), np.empty(states))
    _fill_outcomes(demand, cost, outcomes)
    return outcomes


def best_outcomes(
    demand: Demand, shop: Shop, cost: Floats, on_sale: Floats | float = 1
) -> Outcomes:
    """Each state's best offer, and what it does with it."""
    offers = blank_offers(len(demand.weights), products=cost.size)
    offers[:, ON_SALE] = on_sale
    if has_formula(demand):
        _fill_by_formula(demand, shop, cost, offers)
    else:
        # A search is slow, and states often differ only in contexts that demand ignores.
        terms = np.hstack([demand.weights, demand.parameters.reshape(len(offers), -1)])
        rows = terms.view(f"V{terms[0].nbytes}").ravel()
        _, firsts, which = np.unique(rows, return_index=True, return_inverse=True)
        _fill_by_search(some_states(demand, firsts), shop, cost, offers[: len(firsts)])
        offers = offers[which]
    return outcomes_of(demand, offers, cost)


@entry
def _fill_by_formula(demand: Demand, shop: Shop, cost: Floats, offers: Floats) -> None:
    for state in range(len(offers)):
        best_logit_offer(demand.parameters[state, 0], shop, cost, 0.0, offers[state])


@entry
def _fill_by_search(demand: Demand, shop: Shop, cost: Floats, offers: Floats) -> None:
    for state in range(len(offers)):
        search_offer(demand, state, shop, cost, offers[state])


@entry
def _fill_outcomes(demand: Demand, cost: Floats, outcomes: Outcomes) -> None:
    offers, chances, margins = outcomes
    for state in range(len(offers)):
        demand.chances_of(state, offers[state], chances[state])
        margins[state] = expected_margin(chances[state], offers[state], cost)
