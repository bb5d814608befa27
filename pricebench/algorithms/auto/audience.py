"""For how many later customers, of each kind, it is worth learning now."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.contexts import Population

# Information is valued for this share of the customers to come, since regret is not all avoidable,
PATIENCE = 0.8
# but for no more than this many times those so far: what is dear now can be had cheaper later.
REACH = 5.0
HEAD_START = 20  # customers that the prior stands in for
MAX_CONTEXTS = 24  # in a plan


class Audience(NamedTuple):
    inputs: Floats  # (C, I): the model's
    valued: Floats  # (C,): later customers for whom information is valued
    free: Floats  # (C,): later customers, whose lessons at greedy offers need not be paid for

    @property
    def shares(self) -> Floats:
        return self.valued / self.valued.sum()

    def thinned(self, rng: np.random.Generator) -> "Audience":
        """A few contexts that stand for all."""
        if len(self.valued) <= MAX_CONTEXTS:
            return self
        picks = rng.choice(len(self.valued), MAX_CONTEXTS, p=self.shares)
        valued = np.full(MAX_CONTEXTS, self.valued.sum() / MAX_CONTEXTS)
        return Audience(self.inputs[picks], valued, valued * self.free[picks] / self.valued[picks])


class Census:
    """Splits the public sample into those who have come and those still to come.

    Where contexts take turns, as seasons do, each is so explored while it lasts.
    """

    def __init__(self, population: Population, inputs: Floats, horizon: int) -> None:
        contexts, self.shares = population
        self.inputs, self.horizon, self.mean = inputs, horizon, self.shares @ contexts
        # Times a shift in the mean context: the least relative change in shares that makes it.
        spans = np.ptp(contexts, axis=0)
        units = np.where(spans > 0, spans, np.inf)
        offsets = (contexts - self.mean) / units
        precision = np.linalg.pinv(self.shares * offsets.T @ offsets, 1e-12, hermitian=True)
        self.leverage = offsets @ precision / units

    def audience(self, served: Floats, customers: int, age: int) -> Audience:
        """`served`, (D,), sums the customers' contexts. Only the last `age` still teach."""
        surplus = self.leverage @ (served - customers * self.mean)
        so_far = age * np.maximum(1 + surplus / max(customers, 1), 0) + HEAD_START
        to_come = np.maximum(self.horizon - customers - surplus, 1)
        valued = np.minimum(REACH * so_far, PATIENCE * to_come)
        free = np.minimum(so_far, to_come / 2)
        return Audience(self.inputs, self.shares * valued, self.shares * free)
