"""The exact optimal offer under logit demand.

The optimal profit is the one root R of `R = max over offers of sum((p - cost - R) * exp(u))`,
and for a given R that maximum separates by product. So the offer that maximises it earns more
than R exactly when R is below the root, which makes every trial of R both a step and a proof.
"""

import math

from pricebench.arrays import Floats
from pricebench.compiled import kernel
from pricebench.logit.choice import ALPHA, BETA, GAMMA
from pricebench.offers.promotions import UNPROMOTED
from pricebench.offers.shop import ON_SALE, PRICE, PROMOTION, Shop

TOLERANCE = 1e-12  # of the largest margin
PLAIN_PASSES = 10  # then every other pass bisects: at large utilities a step gains only 1 / beta
MAX_EXPONENT = 300.0


@kernel
def best_logit_offer(
    coefficients: Floats, shop: Shop, cost: Floats, guess: float, offer: Floats
) -> float:
    """Fill `offer` with the best one among the products on sale, and return its profit.

    A good `guess` of that profit saves passes.
    """
    ceiling = scale = 0.0
    for product in range(cost.size):
        ceiling = max(ceiling, shop.high[product] - cost[product])
        scale = max(scale, shop.high[product] + abs(cost[product]))
        for column in range(shop.lifts.shape[1]):
            exponent = coefficients[GAMMA, product] * shop.promotions.levels[product, column]
            shop.lifts[product, column] = math.exp(min(exponent, MAX_EXPONENT))
    tolerance = TOLERANCE * scale

    best, best_trial, trial, passes = -math.inf, guess, guess, 0
    while True:
        profit = _respond(coefficients, shop, cost, trial, offer)
        if profit > best:
            best, best_trial = profit, trial
        if not profit > trial:
            ceiling = min(ceiling, trial)
        if not ceiling > best + tolerance or math.isnan(profit):
            break
        passes += 1
        trial = (best + ceiling) / 2 if passes > PLAIN_PASSES and passes % 2 else best + tolerance
    if profit < best - tolerance:
        profit = _respond(coefficients, shop, cost, best_trial, offer)
    shop.promotions.write_levels(offer[PROMOTION])
    return profit


@kernel
def _respond(coefficients: Floats, shop: Shop, cost: Floats, trial: float, offer: Floats) -> float:
    """Choose the prices and promotions that are best if R is `trial`; return their profit."""
    weights, promotions = shop.weights, shop.promotions
    shift = 0.0
    for product in range(cost.size):
        beta = coefficients[BETA, product]
        price = offer[PRICE, product] = _best_price(shop, product, beta, cost[product] + trial)
        on_sale = offer[ON_SALE, product]
        weights[product] = coefficients[ALPHA, product] - beta * price if on_sale else -math.inf
        shift = max(shift, weights[product])
    for product in range(cost.size):
        weights[product] = math.exp(weights[product] - shift)
        term = (offer[PRICE, product] - cost[product] - trial) * weights[product]
        for column in range(shop.lifts.shape[1]):
            promotions.gains[product, column] = term * (shop.lifts[product, column] - 1)
    promotions.choose_best()

    earned, total = 0.0, math.exp(-shift)
    for product in range(cost.size):
        column = promotions.chosen[product]
        weight = weights[product] * (1.0 if column == UNPROMOTED else shop.lifts[product, column])
        earned += (offer[PRICE, product] - cost[product]) * weight
        total += weight
    return earned / total if total else 0.0


@kernel
def _best_price(shop: Shop, product: int, beta: float, break_even: float) -> float:
    """The legal price that maximises `(price - break_even) * exp(-beta * price)`."""
    if beta > 0:
        below, above = shop.rungs_around(product, break_even + 1 / beta)
    else:
        below, above = shop.low[product], shop.high[product]
    if below == above:
        return below
    ratio = math.exp(min(-beta * (above - below), MAX_EXPONENT))
    return above if (above - break_even) * ratio > below - break_even else below
