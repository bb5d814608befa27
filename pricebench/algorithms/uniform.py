"""A fresh random offer for each customer."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import kernel_methods
from pricebench.offers.sales import Sales
from pricebench.offers.shop import Shop


@kernel_methods
class Uniform(NamedTuple):
    shop: Shop
    rng: np.random.Generator

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        self.shop.draw_offer(self.rng, offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        return False
