"""The Fair Pricing Model when demand is known, and what the best private rule would earn."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.menu import build_menu
from pricebench.algorithms.pacing import build_informed_pacer
from pricebench.algorithms.protocol import Seller
from pricebench.algorithms.quotes import STOCK_REVIEWS, KnownQuoter, Quoting, build_quotes
from pricebench.algorithms.settings.fpm import FpmSettings
from pricebench.arrays import Floats, Ints
from pricebench.environments.demand import some_states
from pricebench.environments.market import Market
from pricebench.environments.menu_profits import TABLE_VALUES, menu_margins
from pricebench.privacy.mechanisms import calibrate

DRIFT_PERIODS = 10  # while demand drifts, the mechanism is calibrated this many times


class Stretch(NamedTuple):
    """Consecutive customers under one calibration."""

    first: int
    rows: Ints  # (N,): each customer's row below
    margins: Floats  # (S, M)
    log_chances: Floats  # (S, M)


def build_known_fpm(section: FpmSettings, seller: Seller) -> Quoting:
    market = seller.market
    assert market
    menu = build_menu(section, seller.shop, seller.promotions)
    pacer, reviews = build_informed_pacer(seller), range(0)
    if market.environment.has_stock:
        batches = -(-seller.horizon // (STOCK_REVIEWS * seller.batch_size))
        reviews = range(0, seller.horizon, batches * seller.batch_size)

    def terms(customers: int) -> tuple[Floats, Floats]:
        if customers and customers in reviews:
            pacer.pace(customers)
        return pacer.cost, np.sign(seller.stock)

    stretches = _stretches(section.mechanism, section.epsilon, menu, market, reviews, terms)
    table = np.empty(0)

    def next_stretch(customers: int) -> KnownQuoter:
        nonlocal table
        first, rows, _, table = next(stretches)
        return KnownQuoter(build_quotes(menu, table, seller.rng), first, rows)

    return Quoting(next_stretch(0), next_stretch, lambda: table)


def best_private_profit(section: FpmSettings, market: Market) -> float:
    """What the optimal mechanism, told the demand, expects from this replication's customers."""
    shop = market.shop
    menu = build_menu(section, shop, market.environment.promotions)
    total = -market.horizon * shop.lifetime_value
    for _, rows, margins, log_chances in _stretches(
        "optimal", section.epsilon, menu, market, range(0), lambda _: (shop.cost, np.ones(1))
    ):
        total += (np.exp(log_chances) * margins).sum(axis=1)[rows].sum()
    return float(total)


def _stretches(
    name: str,
    epsilon: float,
    menu: Floats,
    market: Market,
    reviews: range,
    terms: Callable[[int], tuple[Floats, Floats]],
) -> Iterator[Stretch]:
    """Calibrate at each review and as demand changes; `terms` are costs and what is on sale."""
    edges = sorted({market.horizon, *reviews, *_change_times(market)})
    contexts, weights = market.scenario.population
    period_end = 0
    for block in market.blocks():
        first, block_end = block.first, block.first + len(block.states)
        are_many = len(block.contexts) * len(menu) > TABLE_VALUES
        while first < block_end:
            if first == period_end:
                period_end, (cost, on_sale) = edges[bisect_right(edges, first)], terms(first)
                stage = market.truth.stages(np.array([(first + period_end) // 2]))
                public = market.truth.demand(contexts, stage.repeat(len(contexts)))
                profits = menu_margins(public, menu, cost, on_sale)
                mechanism = calibrate(name, profits, weights, epsilon)
            end = min(block_end, period_end)
            end = min(end, first + TABLE_VALUES // len(menu)) if are_many else end
            own = block.states[first - block.first : end - block.first]
            is_met = np.bincount(own) > 0
            met = some_states(block.demand, np.flatnonzero(is_met))
            margins = menu_margins(met, menu, cost, on_sale)
            yield Stretch(first, (np.cumsum(is_met) - 1)[own], margins, mechanism(margins))
            first = end


def _change_times(market: Market) -> Iterator[int]:
    for change in market.environment.changes:
        for step in range(DRIFT_PERIODS + 1):
            yield change.at + change.over * step // DRIFT_PERIODS
