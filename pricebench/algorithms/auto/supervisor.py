"""The rare, heavy steps of `auto`: revising its prior, its memory and its plan for exploring."""

import numpy as np

from pricebench.algorithms.auto.audience import HEAD_START, PATIENCE, Audience, Census
from pricebench.algorithms.auto.explorer import Explorer, build_explorer
from pricebench.algorithms.auto.stakes import value_forms
from pricebench.algorithms.learner import assemble_learner
from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.inference.calls import fold, inputs_of
from pricebench.inference.changes import Watch
from pricebench.inference.hierarchy import Hierarchy
from pricebench.inference.laplace import Laplace
from pricebench.inference.likelihood import build_likelihood
from pricebench.inference.model import build_model
from pricebench.inference.posterior import HISTORY_ROWS, build_posterior
from pricebench.inference.structure import grouped_inputs

# A batch teaches less than its customers would one by one. These weigh that, and were tuned.
REPEATS = 1.5  # for one product
CROWDING = 2.0  # for all together
# It plans afresh once any of these has happened:
STALE_NEWS = 0.5  # information on some utility has grown by this share,
REVISION_GROWTH = 1.35  # the customers have grown by this factor,
TURNOVER = 0.25  # or this share of the audience is new.
CHECK_EVERY = 100  # customers between looks for a change, at least
MAX_CHECKS = 1000


class Supervisor:
    def __init__(self, seller: Seller) -> None:
        self.seller, products = seller, len(seller.products)
        encoder = grouped_inputs(seller.population, products)
        inputs = inputs_of(encoder, seller.population.contexts)
        self.census = Census(seller.population, inputs, seller.horizon)
        self.hierarchy = Hierarchy(seller.shop, encoder, seller.population.weights @ inputs)
        model, prior = build_model(products, encoder.width()), self.hierarchy.prior
        capacity = HISTORY_ROWS + seller.batch_size
        likelihood = build_likelihood(model, encoder, prior.mean.size, capacity)
        self.posterior = build_posterior(likelihood, prior, seller.rng)
        learner = assemble_learner(
            seller, self.posterior, Laplace(0.0), self.hierarchy.typical.floor()
        )
        repeats = REPEATS * seller.batch_size / np.linalg.matrix_rank(inputs)
        self.explorer = build_explorer(learner, seller.dimension, repeats, PATIENCE, STALE_NEWS)
        self.watch = Watch(self.posterior)
        self.check_every = max(seller.horizon // MAX_CHECKS, CHECK_EVERY)
        # These count customers, with those of a warm start.
        self.next_revision = self.next_check = self.changed_at = 0
        self.planned_shares = self.census.shares

    def revise(self, customers: int) -> Explorer:
        explorer, state = self.explorer, self.explorer.learner.state
        seen = int(state.head_start) + customers
        if not customers:  # at the start, and again after a warm start's log
            self.watch.restart(seen)
            self.next_revision, self.next_check = seen, seen + self.check_every
        if seen >= self.next_check:
            self._look_for_change(seen)
        age = seen - self.changed_at
        audience = self.census.audience(explorer.served, customers, age)
        turnover = np.abs(audience.shares - self.planned_shares).sum() / 2
        is_due = seen >= self.next_revision or turnover > TURNOVER
        if is_due or explorer.state.news > STALE_NEWS:
            fold(self.posterior, seen, False)
            if is_due and seen:
                self.hierarchy.tune(self.posterior)
            self._plan(audience)
        if is_due:
            self.next_revision = self.changed_at + int(REVISION_GROWTH * age) + HEAD_START
        state.revise_at = min(self.next_check, self.next_revision) - state.head_start
        return explorer

    def _look_for_change(self, seen: int) -> None:
        self.next_check = seen + self.check_every
        if change := self.watch.check(seen):
            self.hierarchy.forget(self.posterior, change, seen)
            self.watch.restart(seen)
            self.changed_at, self.next_revision = change.mark.customers, seen

    def _plan(self, audience: Audience) -> None:
        explorer, rng, floor = self.explorer, self.seller.rng, self.explorer.learner.floor
        floor.trigger[:] = floor.value[:] = self.hierarchy.typical.floor().value
        # In listed order, test prices would be confounded with whatever the list is sorted by.
        rng.shuffle(explorer.order)
        explorer.forms[:], regret = value_forms(explorer.learner, audience.thinned(rng))
        explorer.state.crowding = CROWDING * self.seller.batch_size / regret if regret else 0.0
        explorer.state.news, explorer.state.reach = 0.0, audience.valued.sum()
        self.planned_shares = audience.shares


def build_auto(seller: Seller) -> Supervised:
    supervisor = Supervisor(seller)
    return Supervised(supervisor.revise(0), supervisor.revise)
