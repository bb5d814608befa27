"""The same offer for everyone."""

from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import BATCH_END, Seller
from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel_methods
from pricebench.offers.sales import Sales


@kernel_methods
class Fixed(NamedTuple):
    terms: Floats  # (2, K): prices and promotion

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        copy(self.terms, offer)
        return BATCH_END

    def learn(self, sales: Sales, customers: int) -> bool:
        return False


def build_fixed(
    seller: Seller, prices: list[float] | float, promotion: list[float] | float
) -> Fixed:
    terms = np.empty((2, len(seller.products)))
    terms[0], terms[1] = prices, promotion
    return Fixed(terms)
