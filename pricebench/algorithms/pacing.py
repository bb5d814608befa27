"""Makes stock last the horizon, by adding a shadow price to each product's cost."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Seller
from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel_methods


@kernel_methods
class Pacer(NamedTuple):
    """Dual descent: the shadow price rises when sales outrun the stock left per customer left."""

    cost: Floats  # (K,), with the shadow price
    floor: Floats  # (K,): the cost without it
    ceiling: Floats  # (K,): the top price, past which a shadow price changes nothing
    stock: Floats  # (K,), kept current by the engine
    stock_before: Floats  # (K,), at the start of the batch
    patience: Floats  # (K,): the units of excess sales that raise the price by a quarter of the top
    horizon: int
    served: Ints  # (1,), at the start of the batch

    def pace(self, customers: int) -> None:
        """Adjust `cost` at the end of a batch."""
        share = (customers - self.served[0]) / (self.horizon - self.served[0])
        self.served[0] = customers
        for product in range(self.cost.size):
            before = self.stock_before[product]
            if 0 < before < math.inf:
                sold, planned = before - self.stock[product], share * before
                # A large batch must not overshoot.
                excess = (sold - planned) / max(self.patience[product], sold + planned)
                raised = self.cost[product] + excess * self.ceiling[product] / 4
                self.cost[product] = max(min(raised, self.ceiling[product]), self.floor[product])
                self.stock_before[product] = self.stock[product]


def build_pacer(seller: Seller, shadow_prices: Floats | float = 0.0) -> Pacer:
    shop, stock = seller.shop, seller.stock
    return Pacer(
        cost=shop.cost + shadow_prices,
        floor=shop.cost,
        ceiling=shop.high,
        stock=stock,
        stock_before=stock.copy(),
        patience=np.sqrt(stock),
        horizon=seller.horizon,
        served=np.zeros(1, np.int64),
    )
