"""Makes stock last the horizon, by adding a shadow price to each product's cost."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Seller
from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel_methods
from pricebench.offers.shop import PRICE

FIRST_STEP = 0.2  # of the top price, where demand is unknown
LEAST_STEP = 1e-3  # of the top price
MAX_ERROR = 2.0
ADAPTATION = 0.5  # how fast a step follows the agreement of two errors in a row
PLAN_POINTS = 200


@kernel_methods
class Pacer(NamedTuple):
    """Dual descent: a shadow price rises when sales outrun their share of the stock that is left.

    A product is reviewed once enough sales were made or due. Its step grows while errors keep
    their sign and shrinks when they swing, so it finds demand's own scale.
    """

    cost: Floats  # (K,), with the shadow price
    floor: Floats  # (K,): the cost without it
    ceiling: Floats  # (K,): the top price, past which a shadow price changes nothing
    steps: Floats  # (K,): the rise in cost per unit of error
    errors: Floats  # (K,): the last log ratio of sales made to sales due
    stock: Floats  # (K,), kept current by the engine
    stock_before: Floats  # (K,), at the last review
    reviewed: Ints  # (K,): the customers by then
    to_come: Floats  # (points, K): the demand still ahead, at even times from start to end
    horizon: int

    def pace(self, customers: int) -> None:
        """Adjust `cost` at the end of a batch."""
        for product in range(self.cost.size):
            before = self.stock_before[product]
            if 0 < before < math.inf:
                ahead = self.demand_ahead(product, self.reviewed[product])
                share = 1 - self.demand_ahead(product, customers) / ahead if ahead else 1.0
                sold, due = before - self.stock[product], share * before
                if sold + due >= 2 * math.sqrt(before):
                    self.correct_cost(product, math.log((sold + 0.5) / (due + 0.5)))
                    self.stock_before[product] = self.stock[product]
                    self.reviewed[product] = customers

    def demand_ahead(self, product: int, customers: int) -> float:
        place = customers / self.horizon * (len(self.to_come) - 1)
        point = min(int(place), len(self.to_come) - 2)
        start, end = self.to_come[point, product], self.to_come[point + 1, product]
        return start + (place - point) * (end - start)

    def correct_cost(self, product: int, error: float) -> None:
        error, last = min(max(error, -MAX_ERROR), MAX_ERROR), self.errors[product]
        step, floor, ceiling = self.steps[product], self.floor[product], self.ceiling[product]
        if last:
            step *= math.exp(ADAPTATION * 2 * error * last / (error**2 + last**2))
        step = self.steps[product] = max(step, LEAST_STEP * ceiling)
        wanted = self.cost[product] + step * error
        self.cost[product] = max(min(wanted, ceiling), floor)
        # An error that a bound keeps alive says nothing of the step.
        self.errors[product] = error if self.cost[product] == wanted else 0.0


def build_pacer(seller: Seller) -> Pacer:
    """It starts with no shadow price, and expects even demand."""
    shop, stock = seller.shop, seller.stock
    return Pacer(
        cost=shop.cost.copy(),
        floor=shop.cost,
        ceiling=shop.high,
        steps=FIRST_STEP * shop.high,
        errors=np.zeros(stock.size),
        stock=stock,
        stock_before=stock.copy(),
        reviewed=np.zeros(stock.size, np.int64),
        to_come=np.outer([1.0, 0.0], np.ones(stock.size)),
        horizon=seller.horizon,
    )


def build_informed_pacer(seller: Seller) -> Pacer:
    """It starts at the fluid solution, and expects sales when that solution makes them."""
    market, pacer = seller.market, build_pacer(seller)
    assert market
    if not market.environment.has_stock:
        return pacer
    points = min(PLAN_POINTS, seller.horizon)
    sales = np.zeros((points + 1, len(seller.products)))
    for first, states, _, demand in market.blocks():
        periods = (first + np.arange(len(states))) * points // seller.horizon
        for product, chances in enumerate(market.best_outcomes(demand).chances.T[:-1]):
            sales[:, product] += np.bincount(periods, chances[states], points + 1)
    cost, (demand, weights) = pacer.cost + market.shadow_prices, market.typical
    # At an optimum, a rise in price by the markup cuts sales by about the factor e.
    markups = weights @ market.best_outcomes(demand).offers[:, PRICE] - cost
    return pacer._replace(
        cost=cost,
        steps=np.minimum(markups / 2, pacer.steps),
        to_come=sales[::-1].cumsum(axis=0)[::-1].copy(),
    )
