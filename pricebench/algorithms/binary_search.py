"""Narrow the price range by comparing the mean profits of two prices at a time."""

import math
from collections.abc import Iterator

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.rotation import Round, compare_prices, keep_for_good, play_rounds
from pricebench.algorithms.settings.rules import BinarySearchSettings

GOLDEN = (math.sqrt(5) - 1) / 2
# As shares of the range: how far each test price lies from its end, and what the winner keeps.
STEPS = {"quarter": (0.25, 0.5), "golden": (1 - GOLDEN, GOLDEN)}


def build_binary_search(section: BinarySearchSettings, seller: Seller) -> Supervised:
    return play_rounds(_rounds(section, seller))


def _rounds(section: BinarySearchSettings, seller: Seller) -> Iterator[Round]:
    shop, (inset, kept) = seller.shop, STEPS[section.steps]
    samples = section.samples or math.ceil(seller.horizon ** (2 / 3) / 4)
    # Below the cost, profit can only rise with the price.
    low, high = min(max(shop.low[0], shop.cost[0]), shop.high[0]), shop.high[0]
    for _ in range(math.ceil(math.log(section.tolerance, kept))):
        width = high - low
        trial = compare_prices(seller, low + inset * width, high - inset * width, samples)
        yield trial
        # A tie goes to the lower price, because profit is flat where nobody buys.
        winner = trial.tally.best_arm()
        low, high = (high - kept * width, high) if winner else (low, low + kept * width)
    yield keep_for_good(trial.tally, winner)
