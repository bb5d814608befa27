"""The rules that offers obey.

An offer is a (3, K) array: each product's price, its promotion level, and whether it is on sale.
The engine fills the last row from the stock; an algorithm fills the first two.
"""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import count_below, kernel_methods
from pricebench.environments.settings.environment import Environment
from pricebench.offers.promotions import Promotions, build_promotions

PRICE, PROMOTION, ON_SALE = range(3)


@kernel_methods
class Shop(NamedTuple):
    low: Floats  # (K,)
    high: Floats  # (K,)
    cost: Floats  # (K,), less the lifetime value that a sale saves
    lifetime_value: float
    ladder: Floats  # ascending; empty where any price may be charged
    promotions: Promotions
    lifts: Floats  # (K, L) scratch for the optimiser
    weights: Floats  # (K,) scratch for the optimiser

    def rungs_around(self, product: int, price: float) -> tuple[float, float]:
        """The nearest legal prices at or below `price`, and at or above it."""
        price = min(max(price, self.low[product]), self.high[product])
        if self.ladder.size == 0:
            return price, price
        above = count_below(self.ladder, price)
        return self.ladder[above - (self.ladder[above] > price)], self.ladder[above]

    def nearest_price(self, product: int, price: float) -> float:
        below, above = self.rungs_around(product, price)
        return below if price - below <= above - price else above

    def draw_offer(self, rng: np.random.Generator, offer: Floats) -> None:
        """Fill `offer` uniformly at random."""
        for product in range(self.low.size):
            low, high, share = self.low[product], self.high[product], rng.random()
            if self.ladder.size:
                first, last = count_below(self.ladder, low), count_below(self.ladder, high)
                offer[PRICE, product] = self.ladder[first + int(share * (last - first + 1))]
            else:
                offer[PRICE, product] = min(low + share * (high - low), high)
        self.promotions.choose_at_random(rng)
        self.promotions.write_levels(offer[PROMOTION])


def build_shop(environment: Environment) -> Shop:
    low, high = np.array(environment.ranges, float).T.copy()
    lifetime_value = environment.churn.lifetime_value if environment.churn else 0.0
    promotions = build_promotions(environment.promotions, environment.product_count)
    return Shop(
        low,
        high,
        cost=np.array(environment.per_product(environment.cost), float) - lifetime_value,
        lifetime_value=lifetime_value,
        ladder=np.array(environment.rungs, float),
        promotions=promotions,
        lifts=np.zeros_like(promotions.levels),
        weights=np.zeros_like(low),
    )


def blank_offers(*shape: int, products: int) -> Floats:
    """Offers, (*shape, 3, K), with everything on sale."""
    offers = np.zeros((*shape, 3, products))
    offers[..., ON_SALE, :] = 1.0
    return offers
