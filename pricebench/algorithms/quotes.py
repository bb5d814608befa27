"""The compiled part of `fpm`: draw each offer from a table of chances that Python prepares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Supervised
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, count_below, kernel_methods
from pricebench.inference.inputs import nearest_center
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE

STOCK_REVIEWS = 50  # with stock, a table stands for at most this share of the horizon


@dataclass(frozen=True)
class Quoting(Supervised):
    """An algorithm whose chances are known, so that an audit can be exact."""

    log_chances: Callable[[], Floats]  # (S, M): the table in force


@dataclass(frozen=True)
class Releasing(Quoting):
    """One that learns from released counts alone, so that an audit can test the release."""

    release: Callable[[Floats], Floats]


@kernel_methods
class Quotes(NamedTuple):
    menu: Floats  # (M, 2, K)
    cumulative: Floats  # (S, M): running sums of each row's chances
    rng: np.random.Generator

    def put_quote(self, row: int, offer: Floats) -> int:
        """Fill `offer`, and return its place in the menu."""
        cumulative = self.cumulative[row]
        arm = count_below(cumulative, (1 - self.rng.random()) * cumulative[-1])
        copy(self.menu[arm], offer)
        return arm


def build_quotes(menu: Floats, log_chances: Floats, rng: np.random.Generator) -> Quotes:
    return Quotes(menu, np.exp(log_chances).cumsum(axis=1), rng)


@kernel_methods
class KnownQuoter(NamedTuple):
    """Serves a stretch of consecutive customers whose rows of the table are known."""

    quotes: Quotes
    first: int
    rows: Ints  # (N,)

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        if customer >= self.first + self.rows.size:
            return customer
        self.quotes.put_quote(self.rows[customer - self.first], offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        return False


@kernel_methods
class CountingQuoter(NamedTuple):
    """Serves one epoch: quotes by group, and counts the outcomes. No quote reads the counts."""

    quotes: Quotes
    centers: Floats  # (G, D), divided by `units`
    units: Floats  # (D,)
    on_sale: Floats  # (K,), as the epoch began
    until: int
    counts: Floats  # (G, M, K + 1)
    cells: Ints  # (batch, 2): the group and offer of each row of this batch's sales
    opened: Ints  # (1,): the rows so far
    point: Floats  # (D,) scratch

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        for index in range(context.size):
            self.point[index] = context[index] / self.units[index]
        cell, group = self.cells[self.opened[0]], nearest_center(self.centers, self.point)
        cell[0], cell[1] = group, self.quotes.put_quote(group, offer)
        self.opened[0] += 1
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        self.opened[0] = 0
        for row in range(sales.size[0]):
            # After a stock-out, choices are among other products than the epoch's.
            is_alike = True
            for product in range(self.on_sale.size):
                is_alike &= sales.offers[row, ON_SALE, product] == self.on_sale[product]
            counts = self.counts[self.cells[row, 0], self.cells[row, 1]]
            for outcome in range(counts.size):
                counts[outcome] += is_alike * sales.counts[row, outcome]
        return customers >= self.until
