"""Runs one algorithm for one replication, and yields its rows as they come."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Supervised, build_seller
from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.arrays import Floats
from pricebench.compiled import specialise
from pricebench.engine.ledger import build_ledger
from pricebench.engine.loop import NEEDS_REVISION, NOT_A_NUMBER, Arrivals, build_till, serve
from pricebench.engine.stopwatch import Stopwatch
from pricebench.environments.market import Block, Market
from pricebench.environments.valuations import LOGIT
from pricebench.errors import RunError
from pricebench.experiment.description import Experiment
from pricebench.logit.choice import BETA
from pricebench.results.format import Facts
from pricebench.streams import Purpose

SLICE_SECONDS = 0.05  # compiled code cannot be interrupted, so it runs in slices
YIELD_SECONDS = 0.3


class Progress(NamedTuple):
    rows: Floats  # (columns, N): those since the last yield
    customers: int
    facts: Facts | None  # set on the last yield


class Replication:
    def __init__(self, experiment: Experiment, section: AlgorithmSettings, market: Market) -> None:
        self.section, self.market = section, market
        self.seller = build_seller(market, experiment.batch_size, section.knows_demand)
        self.till = build_till(self.seller, experiment.batches_per_row)
        self.ledger = build_ledger(market.shop, self.seller.dimension, experiment.rows)
        self.stopwatch = Stopwatch()
        self.upward_customers = 0

    @property
    def customers(self) -> int:
        return int(self.ledger.totals.customers)

    def run(self) -> Iterator[Progress]:
        with self.stopwatch:
            algorithm = self.section.build(self.seller)
        policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
        luck, totals = self.market.stream(Purpose.CHOICES), self.ledger.totals
        compiled, stride, last_yield = None, 64, time.monotonic()
        for block in self.market.blocks():
            arrivals, end = self._admit(block, luck), block.first + len(block.states)
            compiled = compiled or specialise(serve, policy, arrivals, self.till, self.ledger, end)
            while self.customers < end:
                began, stop = time.monotonic(), min(self.customers + stride, end)
                with self.stopwatch:
                    status = compiled(policy, arrivals, self.till, self.ledger, stop)
                    if status == NOT_A_NUMBER:
                        raise RunError("its offer is not a finite number")
                    if status == NEEDS_REVISION:
                        assert isinstance(algorithm, Supervised)
                        policy = algorithm.revise(self.customers)
                now = time.monotonic()
                stride = _next_stride(stride, now - began)
                is_due = (
                    totals.rows == self.ledger.rows.shape[1] or now - last_yield > YIELD_SECONDS
                )
                if is_due and self.customers < self.market.horizon:
                    yield Progress(self._take_rows(), self.customers, None)
                    last_yield = now
        yield Progress(self._take_rows(), self.customers, self._facts())

    def _admit(self, block: Block, luck: np.random.Generator) -> Arrivals:
        market, demand = self.market, block.demand
        offers, _, margins = market.best_outcomes(demand)
        profits = margins - market.shop.lifetime_value
        if market.environment.has_stock:
            profits[:] = market.fluid_bound / market.horizon
        if demand.family == LOGIT:
            is_upward = (demand.parameters[:, :, BETA] <= 0) & (market.shop.low < market.shop.high)
            if is_upward.any():
                self.upward_customers += int(np.any(is_upward, axis=(1, 2))[block.states].sum())
        standing = np.full((len(profits), 3), -1)
        return Arrivals(block, luck.random(len(block.states)), offers, profits, standing)

    def _take_rows(self) -> Floats:
        rows = self.ledger.rows[:, : self.ledger.totals.rows].copy()
        self.ledger.totals.rows = 0
        return rows

    def _facts(self) -> Facts:
        market, totals, environment = self.market, self.ledger.totals, self.market.environment
        facts: Facts = {
            "cumulative_regret": float(totals.optimal - totals.expected),
            "optimal_profit": float(totals.optimal),
            "cpu_seconds": self.stopwatch.seconds,
            "price_volatility": float(totals.price_moves) / max(market.horizon - 1, 1),
        }
        if self.upward_customers:
            facts["upward_share"] = self.upward_customers / market.horizon
        if environment.churn:
            facts["churned_customers"] = int(totals.non_buyers)
        if environment.has_stock:
            facts["stock_outs"] = int((self.seller.stock == 0).sum())
            facts["sold_out_customers"] = int(totals.sold_out_customers)
        elif environment.contexts or environment.changes:
            gain = market.horizon * market.single_offer().loss
            facts["single_offer_profit"] = float(totals.optimal) - gain
        return facts | self.section.facts(market)


def _next_stride(stride: int, seconds: float) -> int:
    """Aim at SLICE_SECONDS, growing with care: early customers are not typical."""
    return min(max(int(stride * min(SLICE_SECONDS / max(seconds, 1e-6), 32)), 1), 2**20)
