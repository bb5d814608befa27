"""The best offer where no formula gives it: valuations, and mixtures of logits.

One price at a time is set to its global optimum given the others, until none moves. That is
exact for one product. For several it is a search, from each type's own best prices and under
each candidate promotion.
"""

import math
from typing import TYPE_CHECKING

from pricebench.arrays import Floats
from pricebench.compiled import copy, count_below, kernel
from pricebench.environments.valuations import EMPIRICAL, FIRST, LOGIT, SECOND, SHIFT, sale_chance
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

GRID = 48
GOLDEN_STEPS = 50
GOLDEN = (math.sqrt(5) - 1) / 2
MAX_STARTS = 6
MAX_SWEEPS = 100
MAX_TRIED_RUNGS = 500
RIVALS = 3  # the column of `Demand.line` that holds what the other products would earn


@kernel
def search_offer(demand: "Demand", state: int, shop: Shop, cost: Floats, offer: Floats) -> None:
    """Fill `offer` with the best one found among the products on sale."""
    trial, best = demand.trial, -math.inf
    starts = min(demand.weights.shape[1], MAX_STARTS) if cost.size > 1 else 0
    copy(offer, trial)
    for vector in demand.candidates:
        for start in range(starts + 1):
            if start < starts:
                best_logit_offer(demand.parameters[state, start], shop, cost, 0.0, trial)
            else:
                copy(shop.high, trial[PRICE])
            copy(vector, trial[PROMOTION])
            profit = _climb(demand, state, shop, cost, trial)
            if profit > best:
                best = profit
                copy(trial, offer)


@kernel
def _climb(demand: "Demand", state: int, shop: Shop, cost: Floats, offer: Floats) -> float:
    profit = -math.inf
    for _ in range(MAX_SWEEPS):
        before = profit
        for product in range(cost.size):
            _isolate(demand, state, cost, product, offer)
            offer[PRICE, product] = _best_price(demand, state, shop, product, cost[product])
        profit = demand.profit_of(state, offer, cost)
        if cost.size == 1 or profit - before <= 1e-13 * abs(profit):
            break
    return profit


@kernel
def _isolate(demand: "Demand", state: int, cost: Floats, product: int, offer: Floats) -> None:
    """Fill `demand.line` with each type's demand for one product, the other prices held."""
    for kind in range(len(demand.line)):
        parameters, line = demand.parameters[state, kind], demand.line[kind]
        if demand.family == LOGIT:
            fill_utilities(parameters, offer, demand.scratch)
            demand.scratch[product] = -math.inf
            shift, total = fill_chances(demand.scratch, demand.scratch)
            lift = parameters[GAMMA, product] * offer[PROMOTION, product]
            line[FIRST] = parameters[ALPHA, product] + lift - shift - math.log(total)
            line[SECOND], line[SHIFT] = parameters[BETA, product], 0.0
            line[RIVALS] = expected_margin(demand.scratch, offer, cost)
        else:
            line[FIRST], line[SECOND] = parameters[FIRST, 0], parameters[SECOND, 0]
            line[SHIFT], line[RIVALS] = parameters[SHIFT, 0], 0.0


@kernel
def _gain(demand: "Demand", state: int, cost: float, price: float) -> float:
    """What the isolated product adds to profit at this price."""
    total = 0.0
    for kind in range(len(demand.line)):
        line = demand.line[kind]
        felt = price - line[SHIFT]
        chance = sale_chance(demand.family, line[FIRST], line[SECOND], demand.sample, felt)
        total += demand.weights[state, kind] * chance * (price - cost - line[RIVALS])
    return total


@kernel
def _best_price(demand: "Demand", state: int, shop: Shop, product: int, cost: float) -> float:
    low, high = shop.low[product], shop.high[product]
    first, last = count_below(shop.ladder, low), count_below(shop.ladder, high)
    best = (_gain(demand, state, cost, high), high)
    if shop.ladder.size and last - first <= MAX_TRIED_RUNGS:
        for price in shop.ladder[first:last]:
            best = _better(demand, state, shop, product, cost, price, best)
    elif demand.family == EMPIRICAL:
        # Profit rises between valuations and drops at each.
        for line in demand.line:
            for value in demand.sample:
                best = _better(demand, state, shop, product, cost, value + line[SHIFT], best)
    else:
        step = (high - low) / GRID
        previous, current = -math.inf, _gain(demand, state, cost, low)
        best = _better(demand, state, shop, product, cost, low, best)
        for point in range(GRID + 1):
            price = low + point * step
            following = _gain(demand, state, cost, price + step) if point < GRID else -math.inf
            if previous < current >= following:
                peak = _refine(demand, state, cost, max(price - step, low), min(price + step, high))
                best = _better(demand, state, shop, product, cost, peak, best)
            previous, current = current, following
    return best[1]


@kernel
def _better(
    demand: "Demand",
    state: int,
    shop: Shop,
    product: int,
    cost: float,
    price: float,
    best: tuple[float, float],
) -> tuple[float, float]:
    """The gain and price of the best of `best` and the legal prices beside `price`."""
    for rung in shop.rungs_around(product, price):
        gain = _gain(demand, state, cost, rung)
        if gain > best[0]:
            best = (gain, rung)
    return best


@kernel
def _refine(demand: "Demand", state: int, cost: float, low: float, high: float) -> float:
    """Golden-section search. Ties go left, because demand is flat where nobody buys."""
    left, right = high - GOLDEN * (high - low), low + GOLDEN * (high - low)
    at_left, at_right = _gain(demand, state, cost, left), _gain(demand, state, cost, right)
    for _ in range(GOLDEN_STEPS):
        if at_left >= at_right:
            high, right, at_right = right, left, at_left
            left = high - GOLDEN * (high - low)
            at_left = _gain(demand, state, cost, left)
        else:
            low, left, at_left = left, right, at_right
            right = low + GOLDEN * (high - low)
            at_right = _gain(demand, state, cost, right)
    return left
