"""Runs an algorithm in the real engine, on customers of the auditor's choosing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Policy, Supervised, build_seller
from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, kernel_methods, specialise
from pricebench.engine.ledger import build_ledger
from pricebench.engine.loop import NEEDS_REVISION, NOT_A_NUMBER, Arrivals, build_till, serve
from pricebench.environments.contexts import distinct_combinations
from pricebench.environments.market import Block, Market, Scenario
from pricebench.environments.valuations import LOGIT
from pricebench.errors import RunError
from pricebench.experiment.description import Experiment
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE, blank_offers

SLICE = 1024  # customers between chances to be interrupted


class Script(NamedTuple):
    contexts: Floats  # (S, D)
    picks: Ints  # (N,): each customer's row
    buys: Ints | None = None  # (N,): 1 to buy the first product, 0 nothing; None to choose freely


@kernel_methods
class Recorder(NamedTuple):
    """Asks the policy anew for every customer, and keeps the answers."""

    policy: Policy
    offers: Floats  # (N, 2, K)

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        until = self.policy.propose(customer, context, offer)
        copy(offer[:ON_SALE], self.offers[customer])
        return min(until, customer + 1)

    def learn(self, sales: Sales, customers: int) -> bool:
        return self.policy.learn(sales, customers)


class _ScriptedMarket(Market):
    block: Block

    def blocks(self) -> Iterator[Block]:
        yield self.block


class Stage:
    """The algorithm is told the experiment's own horizon, batch size, stock and public sample."""

    def __init__(self, experiment: Experiment, section: AlgorithmSettings) -> None:
        scenario = Scenario(experiment.environment, experiment.horizon, experiment.seed)
        self.section, self.market = section, _ScriptedMarket(scenario, 0)
        self.seller = build_seller(self.market, experiment.batch_size, section.knows_demand)
        self.rng = np.random.default_rng(experiment.seed)
        self._serve: Callable[..., int] | None = None

    def fresh_seed(self) -> int:
        return int(self.rng.integers(2**63))

    def play(
        self, script: Script, seed: int, watch: Callable[[Any], None] = lambda _: None
    ) -> Floats:
        """Each customer's offer, (N, 2, K). `watch` sees the algorithm when built or revised."""
        arrivals, count = self._arrivals(script), len(script.picks)
        seller = replace(
            self.seller, stock=self.market.stock.copy(), rng=np.random.default_rng(seed)
        )
        till = build_till(seller, batches_per_row=seller.horizon)
        ledger = build_ledger(seller.shop, seller.dimension, rows=2)
        algorithm = self.section.build(seller)
        watch(algorithm)
        policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
        recorder = Recorder(policy, np.empty((count, 2, len(seller.products))))
        self._serve = self._serve or specialise(serve, recorder, arrivals, till, ledger, count)
        while (served := int(ledger.totals.customers)) < count:
            status = self._serve(recorder, arrivals, till, ledger, min(served + SLICE, count))
            if status == NOT_A_NUMBER:
                raise RunError("its offer is not a finite number")
            if status == NEEDS_REVISION:
                assert isinstance(algorithm, Supervised)
                recorder = Recorder(algorithm.revise(int(ledger.totals.customers)), recorder.offers)
                watch(algorithm)
        return recorder.offers

    def _arrivals(self, script: Script) -> Arrivals:
        truth, (contexts, picks, buys) = self.market.truth, script
        stages = truth.stages(np.arange(len(picks)))
        firsts, states = distinct_combinations([picks, stages])
        contexts = np.ascontiguousarray(contexts[picks[firsts]], float)
        demand = truth.demand(contexts, stages[firsts])
        block = self.market.block = Block(0, states, contexts, demand)
        if buys is None:
            luck = self.rng.random(len(picks))
        else:
            # Where all options are equally likely, luck alone decides.
            even = demand._replace(family=LOGIT, parameters=np.zeros_like(demand.parameters))
            block, luck = block._replace(demand=even), np.where(buys, 0.0, 1.0)
        unused = blank_offers(len(firsts), products=len(self.seller.products))
        return Arrivals(block, luck, unused, np.zeros(len(firsts)), np.full((len(firsts), 3), -1))
