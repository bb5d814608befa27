"""The rare, heavy steps of `auto`: revising its prior, its memory and its plan for exploring."""

import numpy as np

from pricebench.algorithms.auto.explorer import Explorer, build_explorer
from pricebench.algorithms.auto.stakes import value_forms
from pricebench.algorithms.learner import assemble_learner
from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.environments.contexts import Population
from pricebench.inference.calls import fold, inputs_of
from pricebench.inference.changes import Watch
from pricebench.inference.hierarchy import Hierarchy
from pricebench.inference.laplace import Laplace
from pricebench.inference.likelihood import build_likelihood
from pricebench.inference.model import build_model
from pricebench.inference.posterior import HISTORY_ROWS, build_posterior
from pricebench.inference.structure import grouped_inputs

# Information is valued for this share of the customers to come, since regret is not all avoidable,
PATIENCE = 0.5
# but for no more than this many times those so far: what is dear now can be had cheaper later.
REACH = 3.0
FREE_CUSTOMERS = 1.5  # times those so far: what greedy offers to them would teach is not paid for
REPEATS = 1.5
STALE_NEWS = 0.5  # plan afresh once information on some utility has grown by this share
REVISION_GROWTH = 1.35  # or once the customers have grown by this factor
HEAD_START = 20  # customers that the prior stands in for
AUDIENCE = 24  # contexts in a plan
CHECK_EVERY = 100  # customers between looks for a change, at least
MAX_CHECKS = 1000
TILT = 1
MOST = 1e18


class Supervisor:
    def __init__(self, seller: Seller) -> None:
        self.seller, products = seller, len(seller.products)
        encoder = grouped_inputs(seller.population, products)
        contexts, weights = seller.population
        self.inputs = inputs_of(encoder, contexts)
        # Times a shift in the mean context: the least relative change in weights that makes it.
        roots = np.sqrt(weights)[:, None]
        self.leverage = np.linalg.pinv(roots * (contexts - weights @ contexts), 1e-9).T / roots
        self.hierarchy = Hierarchy(seller.shop, encoder)
        model, prior = build_model(products, encoder.width()), self.hierarchy.prior
        capacity = HISTORY_ROWS + seller.batch_size
        likelihood = build_likelihood(model, encoder, prior.mean.size, capacity)
        self.posterior = build_posterior(likelihood, prior, seller.rng)
        learner = assemble_learner(
            seller, self.posterior, Laplace(0.0), self.hierarchy.typical.floor()
        )
        repeats = REPEATS * seller.batch_size / np.linalg.matrix_rank(self.inputs)
        self.explorer = build_explorer(learner, seller.dimension, repeats, PATIENCE, STALE_NEWS)
        self.watch = Watch(self.posterior)
        self.check_every = max(seller.horizon // MAX_CHECKS, CHECK_EVERY)
        # These count customers, with those of a warm start.
        self.next_revision = self.next_check = self.changed_at = 0

    def revise(self, customers: int) -> Explorer:
        state = self.explorer.learner.state
        seen = int(state.head_start) + customers
        if seen >= self.next_check or not customers:
            self.next_check = seen + self.check_every
            if not customers:
                self.watch.restart(seen)
            elif change := self.watch.check(seen):
                self.hierarchy.forget(self.posterior, change, seen)
                self.watch.restart(seen)
                self.changed_at, self.next_revision = change.mark.customers, seen
        age = seen - self.changed_at
        if is_due := seen >= self.next_revision or not customers:
            self.next_revision = self.changed_at + int(REVISION_GROWTH * age) + HEAD_START
        if is_due or self.explorer.state.news > STALE_NEWS:
            fold(self.posterior, seen, False)
            if is_due and seen:
                self.hierarchy.tune(self.posterior)
            self._plan(age, customers)
        state.revise_at = min(self.next_check, self.next_revision) - state.head_start
        return self.explorer

    def _plan(self, age: int, customers: int) -> None:
        explorer, so_far = self.explorer, age + self.seller.batch_size / 2 + HEAD_START
        free_customers = min(FREE_CUSTOMERS * so_far, (self.seller.horizon - customers) / 2)
        explorer.forms[:] = value_forms(explorer.learner, self._audience(customers), free_customers)
        explorer.state.news, explorer.state.reach = 0.0, min(REACH * so_far, MOST)

    def _audience(self, customers: int) -> Population:
        """The customers still to come: the public sample, tilted away from those who have come."""
        (contexts, weights), horizon = self.seller.population, self.seller.horizon
        surplus = self.explorer.served - customers * (weights @ contexts)
        tilts = self.leverage @ surplus / max(horizon - customers, 1)
        weights = weights * np.maximum(1 - TILT * tilts, 0.05)
        weights /= weights.sum()
        if len(weights) <= AUDIENCE:
            return Population(self.inputs, weights)
        picks = self.seller.rng.choice(len(weights), AUDIENCE, p=weights)
        return Population(self.inputs[picks], np.full(AUDIENCE, 1 / AUDIENCE))


def build_auto(seller: Seller) -> Supervised:
    supervisor = Supervisor(seller)
    return Supervised(supervisor.revise(0), supervisor.revise)
