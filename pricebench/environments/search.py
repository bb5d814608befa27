"""The best offer where no formula gives it: valuations, and mixtures of logits.

One price at a time is set to its global optimum given the others, until none moves. That is
exact for one product. For several it is a search, from a few starts under each promotion.
"""

import math
from typing import TYPE_CHECKING

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel
from pricebench.environments.line_search import BREAK_EVEN, WEIGHT, best_price
from pricebench.environments.valuations import FIRST, LOGIT, SECOND, SHIFT
from pricebench.logit.choice import (
    ALPHA,
    BETA,
    GAMMA,
    expected_margin,
    fill_chances,
    fill_utilities,
)
from pricebench.logit.optimum import best_logit_offer
from pricebench.offers.shop import PRICE, PROMOTION, Shop

if TYPE_CHECKING:
    from pricebench.environments.demand import Demand

MAX_STARTS = 6
MAX_JUMPS = 60  # products times types
MAX_SWEEPS = 100


@kernel
def search_offer(demand: "Demand", state: int, shop: Shop, cost: Floats, offer: Floats) -> None:
    """Fill `offer` with the best one found among the products on sale.

    It starts from `demand.start` if there is one, else from the top prices and from the best
    prices of some of the types.
    """
    trial, best, kinds = demand.trial, -math.inf, len(demand.line)
    starts = min(kinds, MAX_STARTS) if cost.size > 1 and not demand.start.size else 0
    copy(offer, trial)
    for vector in demand.candidates:
        for start in range(starts + 1):
            if start < starts:
                own = demand.parameters[state, start * kinds // starts]
                best_logit_offer(own, shop, cost, 0.0, trial)
            else:
                copy(demand.start if demand.start.size else shop.high, trial[PRICE])
            copy(vector, trial[PROMOTION])
            best = _climb(demand, state, shop, cost, 0, best, offer)
    if starts and cost.size * kinds <= MAX_JUMPS:
        # Peaks differ in which type each product serves, so aim each at each and let others react.
        for kind in range(kinds):
            for product in range(cost.size):
                best_logit_offer(demand.parameters[state, kind], shop, cost, 0.0, trial)
                price = trial[PRICE, product]
                copy(offer, trial)
                trial[PRICE, product] = price
                best = _climb(demand, state, shop, cost, product + 1, best, offer)


@kernel
def _climb(
    demand: "Demand", state: int, shop: Shop, cost: Floats, first: int, best: float, offer: Floats
) -> float:
    """Improve `demand.trial`, from product `first` on. It replaces `offer` if it beats `best`."""
    trial, profit = demand.trial, -math.inf
    for _ in range(MAX_SWEEPS):
        before = profit
        for turn in range(cost.size):
            product = (first + turn) % cost.size
            _isolate(demand, state, cost, product, trial)
            trial[PRICE, product] = best_price(demand, shop, product, trial[PRICE, product])
        profit = demand.profit_of(state, trial, cost)
        if cost.size == 1 or profit - before <= 1e-12 * abs(profit):
            break
    if profit > best:
        copy(trial, offer)
    return max(profit, best)


@kernel
def _isolate(demand: "Demand", state: int, cost: Floats, product: int, offer: Floats) -> None:
    """Fill `demand.line` with each type's demand for one product, the other prices held."""
    for kind in range(len(demand.line)):
        parameters, row = demand.parameters[state, kind], demand.line[kind]
        row[WEIGHT], row[BREAK_EVEN] = demand.weights[state, kind], cost[product]
        if demand.family == LOGIT:
            fill_utilities(parameters, offer, demand.scratch)
            demand.scratch[product] = -math.inf
            shift, total = fill_chances(demand.scratch, demand.scratch)
            lift = parameters[GAMMA, product] * offer[PROMOTION, product]
            row[FIRST] = parameters[ALPHA, product] + lift - shift - math.log(total)
            row[SECOND], row[SHIFT] = parameters[BETA, product], 0.0
            # A sale forgoes what the other products would have earned.
            row[BREAK_EVEN] += expected_margin(demand.scratch, offer, cost)
        else:
            row[FIRST], row[SECOND] = parameters[FIRST, 0], parameters[SECOND, 0]
            row[SHIFT] = parameters[SHIFT, 0]
