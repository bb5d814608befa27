"""A replication's running totals, and the result rows cut from them."""

from typing import Any, NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import counters, kernel_methods
from pricebench.offers.shop import PRICE, PROMOTION, Shop
from pricebench.results.format import TOTALS

BUFFERED_VALUES = 2**20


@kernel_methods
class Ledger(NamedTuple):
    totals: Any
    rows: Floats  # (columns, capacity), in the order of `results.format.Chunk`
    last_prices: Floats  # (K,)
    price_weights: Floats  # (K,): make a move across every whole range count as 1

    def note_prices(self, offer: Floats) -> None:
        """Count the move from the last customer's prices."""
        for product in range(self.last_prices.size):
            if self.totals.customers:
                move = abs(offer[PRICE, product] - self.last_prices[product])
                self.totals.price_moves += move * self.price_weights[product]
            self.last_prices[product] = offer[PRICE, product]

    def write_row(self, context: Floats, offer: Floats, best_offer: Floats) -> None:
        totals, row = self.totals, self.rows[:, self.totals.rows]
        row[0] = totals.customers
        row[1] = totals.recent_regret / (totals.customers - totals.recorded_customers)
        row[2], row[3], row[4] = totals.optimal, totals.expected, totals.realized
        column = len(TOTALS)
        for values in (context, offer[PRICE], offer[PROMOTION], best_offer[PRICE]):
            for value in values:
                row[column] = value
                column += 1
        totals.rows += 1
        totals.recent_regret, totals.recorded_customers = 0.0, totals.customers


def build_ledger(shop: Shop, dimension: int, rows: int) -> Ledger:
    columns, widths = len(TOTALS) + dimension + 3 * shop.low.size, shop.high - shop.low
    is_free = widths > 0
    return Ledger(
        counters(
            customers=0,
            optimal=0.0,
            expected=0.0,
            realized=0.0,
            recent_regret=0.0,
            price_moves=0.0,
            non_buyers=0,
            sold_out_customers=0,
            rows=0,
            recorded_customers=0,
        ),
        rows=np.empty((columns, min(rows, BUFFERED_VALUES // columns))),
        last_prices=np.zeros_like(widths),
        price_weights=np.divide(1, widths * is_free.sum(), np.zeros_like(widths), where=is_free),
    )
