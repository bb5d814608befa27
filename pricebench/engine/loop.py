"""The game: a customer arrives, gets an offer and chooses; choices are delivered by the batch."""

import math
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Policy, Seller
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, counters, entry, kernel
from pricebench.engine.ledger import Ledger
from pricebench.environments.market import Block
from pricebench.logit.choice import expected_margin
from pricebench.offers.sales import Sales, empty_sales
from pricebench.offers.shop import ON_SALE, PRICE

# Why `serve` returned.
PAUSED, NEEDS_REVISION, NOT_A_NUMBER = range(3)


class Arrivals(NamedTuple):
    """A block of customers, with what only the engine may see."""

    block: Block
    luck: Floats  # (N,): the uniform number that decides each one's choice
    best_offers: Floats  # (S, 3, K)
    best_profits: Floats  # (S,)
    standing: Ints  # (S, 3): each state's row of sales, until when it stands, and in which era


class Till(NamedTuple):
    """The batch in progress."""

    sales: Sales
    thresholds: Floats  # (rows, K): running sums of the products' chances
    profits: Floats  # (rows,): expected, per customer
    chances: Floats  # (K + 1,) scratch
    stock: Floats  # (K,)
    cost: Floats  # (K,)
    lifetime_value: float
    horizon: int
    batch_size: int
    batches_per_row: int
    state: Any


@entry
def serve(policy: Policy, arrivals: Arrivals, till: Till, ledger: Ledger, stop: int) -> int:
    """Serve customers up to number `stop`, or until the ledger is full or Python is needed."""
    block, sales, state, totals = arrivals.block, till.sales, till.state, ledger.totals
    products = till.cost.size
    while totals.customers < stop and totals.rows < ledger.rows.shape[1]:
        customer = totals.customers
        kind = block.states[customer - block.first]
        standing = arrivals.standing[kind]
        if customer >= standing[1] or standing[2] != state.era:
            row = sales.size[0]
            for product in range(products):
                sales.offers[row, ON_SALE, product] = till.stock[product] > 0
            until = policy.propose(customer, block.contexts[kind], sales.offers[row])
            if until <= customer:
                return NEEDS_REVISION
            _open_row(till, block, kind)
            if not math.isfinite(till.profits[row]):
                return NOT_A_NUMBER
            standing[0], standing[1], standing[2] = row, until, state.era
        row = standing[0]
        if row != state.last_row:
            ledger.note_prices(sales.offers[row])
            state.last_row = row

        choice, luck = 0, arrivals.luck[customer - block.first]
        for product in range(products):
            choice += luck >= till.thresholds[row, product]
        sales.counts[row, choice] += 1
        totals.customers += 1
        totals.sold_out_customers += state.is_sold_out
        totals.optimal += arrivals.best_profits[kind]
        totals.expected += till.profits[row]
        totals.recent_regret += arrivals.best_profits[kind] - till.profits[row]
        totals.realized -= till.lifetime_value
        if choice == products:
            totals.non_buyers += 1
        else:
            totals.realized += sales.offers[row, PRICE, choice] - till.cost[choice]
            till.stock[choice] -= 1
            if till.stock[choice] == 0:
                state.is_sold_out = True
                state.era += 1

        if totals.customers == state.batch_end:
            state.batches_unrecorded += 1
            is_last = totals.customers == till.horizon
            if is_last or state.batches_unrecorded == till.batches_per_row:
                ledger.write_row(
                    block.contexts[kind], sales.offers[row], arrivals.best_offers[kind]
                )
                state.batches_unrecorded = 0
            needs_revision = policy.learn(sales, totals.customers)
            sales.size[0], state.last_row = 0, -1
            state.era += 1
            state.batch_end = min(state.batch_end + till.batch_size, till.horizon)
            if needs_revision:
                return NEEDS_REVISION
    return PAUSED


@kernel
def _open_row(till: Till, block: Block, kind: int) -> None:
    """Start the next row of sales, whose offer is filled in."""
    sales, row = till.sales, till.sales.size[0]
    copy(block.contexts[kind], sales.contexts[row])
    sales.counts[row] = 0.0
    sales.size[0] += 1
    block.demand.chances_of(kind, sales.offers[row], till.chances)
    margin = expected_margin(till.chances, sales.offers[row], till.cost)
    till.profits[row] = margin - till.lifetime_value
    running = 0.0
    for product in range(till.cost.size):
        running += till.chances[product]
        till.thresholds[row, product] = running


def build_till(seller: Seller, batches_per_row: int) -> Till:
    rows, products = seller.batch_size, len(seller.products)
    return Till(
        empty_sales(rows, seller.dimension, products),
        thresholds=np.empty((rows, products)),
        profits=np.empty(rows),
        chances=np.empty(products + 1),
        stock=seller.stock,
        cost=seller.shop.cost,
        lifetime_value=seller.shop.lifetime_value,
        horizon=seller.horizon,
        batch_size=seller.batch_size,
        batches_per_row=batches_per_row,
        # An era ends with each batch and each stock-out, and takes all standing offers with it.
        state=counters(era=0, last_row=-1, batch_end=rows, batches_unrecorded=0, is_sold_out=False),
    )
