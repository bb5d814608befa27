"""Runs rules that work in rounds: try a few offers in turn, look at the tally, choose again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import BATCH_END, Seller, Supervised
from pricebench.algorithms.tally import Tally, build_tally
from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel_methods
from pricebench.offers.sales import Sales


class Round(NamedTuple):
    """It ends with the first batch that brings every arm its samples."""

    tally: Tally
    arms: Ints
    samples: int


@kernel_methods
class Rotation(NamedTuple):
    tally: Tally
    arms: Ints
    until: int

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        self.tally.put_arm(self.arms[customer % self.arms.size], offer)
        return customer + 1 if self.arms.size > 1 else BATCH_END

    def learn(self, sales: Sales, customers: int) -> bool:
        self.tally.add_sales(sales)
        return customers >= self.until


def play_rounds(rounds: Iterator[Round]) -> Supervised:
    """`rounds` is resumed as each round ends, with that round's tally up to date."""

    def next_round(customers: int) -> Rotation:
        tally, arms, samples = next(rounds)
        return Rotation(tally, arms, min(customers + samples * len(arms), BATCH_END))

    return Supervised(next_round(0), next_round)


def keep_for_good(tally: Tally, arm: int) -> Round:
    return Round(tally, np.array([arm]), BATCH_END)


def compare_prices(seller: Seller, lower: float, higher: float, samples: int) -> Round:
    """A fresh round of one product at two legal prices, which differ even on a coarse ladder."""
    shop = seller.shop
    prices = shop.nearest_price(0, lower), shop.nearest_price(0, higher)
    if prices[0] == prices[1]:
        prices = shop.rungs_around(0, lower)[0], shop.rungs_around(0, higher)[1]
    menu = np.array([[[price], [0.0]] for price in prices])
    return Round(build_tally(menu, seller), np.arange(2), samples)
