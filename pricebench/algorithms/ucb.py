"""The offer with the highest upper confidence bound on its profit."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Seller
from pricebench.algorithms.settings.bandits import UcbSettings
from pricebench.algorithms.tally import Tally, menu_tally
from pricebench.arrays import Floats
from pricebench.compiled import kernel_methods
from pricebench.offers.sales import Sales


@kernel_methods
class Ucb(NamedTuple):
    """A bound narrows as soon as its offer is made, which spreads a batch over the contenders."""

    tally: Tally
    scale: float
    made: Floats  # (M,): how often each offer was made, this batch included
    centers: Floats  # (M,): mean earnings; 0 until a choice is delivered
    widths: Floats  # (M,): the bound lies `sqrt(ln t)` of these above the center

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        best = customer
        if customer >= self.made.size:
            root, highest = math.sqrt(math.log(customer + 1)), -math.inf
            for arm in range(self.made.size):
                bound = self.centers[arm] + root * self.widths[arm]
                if bound > highest:
                    best, highest = arm, bound
        self.made[best] += 1
        self.widths[best] = self.scale * self.tally.span[best] / math.sqrt(2 * self.made[best])
        self.tally.put_arm(best, offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        self.tally.add_sales(sales)
        for row in range(sales.size[0]):
            arm = self.tally.arms[row]
            self.centers[arm] = self.tally.means[arm]
        return False


def build_ucb(section: UcbSettings, seller: Seller) -> Ucb:
    tally = menu_tally(section, seller)
    return Ucb(tally, section.scale, *np.zeros((3, len(tally.menu))))
