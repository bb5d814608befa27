"""A menu, and what each of its offers has earned so far."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.menu import build_menu
from pricebench.algorithms.protocol import Seller
from pricebench.algorithms.settings.menu import MenuSettings
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, kernel_methods
from pricebench.logit.choice import expected_margin
from pricebench.offers.sales import Sales
from pricebench.offers.shop import PRICE


@kernel_methods
class Tally(NamedTuple):
    """An offer's place in the menu is its *arm*. Earnings leave out the constant loss to churn."""

    menu: Floats  # (M, 2, K)
    cost: Floats  # (K,)
    least: Floats  # (M,): the least that one customer can earn
    span: Floats  # (M,): from there to the most
    customers: Floats  # (M,)
    earned: Floats  # (M,)
    means: Floats  # (M,): earnings per customer; minus infinity until there is one
    buyers: Floats  # (M,)
    arms: Ints  # (batch,): the arm of each row of this batch's sales
    opened: Ints  # (1,): the rows so far

    def put_arm(self, arm: int, offer: Floats) -> None:
        """Fill `offer`, and note whose the next row of sales is."""
        copy(self.menu[arm], offer)
        self.arms[self.opened[0]] = arm
        self.opened[0] += 1

    def add_sales(self, sales: Sales) -> None:
        self.opened[0] = 0
        for row in range(sales.size[0]):
            arm, counts, buyers = self.arms[row], sales.counts[row], 0.0
            for product in range(self.cost.size):
                buyers += counts[product]
            self.buyers[arm] += buyers
            self.customers[arm] += buyers + counts[self.cost.size]
            self.earned[arm] += expected_margin(counts, sales.offers[row], self.cost)
            self.means[arm] = self.earned[arm] / self.customers[arm]

    def best_arm(self) -> int:
        """The first with the highest mean."""
        best, highest = 0, -math.inf
        for arm in range(self.means.size):
            if self.means[arm] > highest:
                best, highest = arm, self.means[arm]
        return best

    def beta_shapes(self, arm: int) -> tuple[float, float]:
        """The Beta belief, from a flat prior, about where in its span an arm's mean lies.

        It is exact for one product. Several products' margins vary less than it allows for.
        """
        customers, span = self.customers[arm], self.span[arm]
        wins = (self.earned[arm] - customers * self.least[arm]) / span if span else 0.0
        wins = min(max(wins, 0.0), customers)
        return 1 + wins, 1 + customers - wins


def build_tally(menu: Floats, seller: Seller) -> Tally:
    margins, size = menu[:, PRICE] - seller.shop.cost, len(menu)
    least = margins.min(axis=1, initial=0)
    return Tally(
        menu,
        seller.shop.cost,
        least,
        span=margins.max(axis=1, initial=0) - least,
        customers=np.zeros(size),
        earned=np.zeros(size),
        means=np.full(size, -np.inf),
        buyers=np.zeros(size),
        arms=np.zeros(seller.batch_size, np.int64),
        opened=np.zeros(1, np.int64),
    )


def menu_tally(section: MenuSettings, seller: Seller) -> Tally:
    """A tally of the menu in random order, so that first tries and ties favour no price."""
    menu = build_menu(section, seller.shop, seller.promotions)
    return build_tally(seller.rng.permutation(menu), seller)
