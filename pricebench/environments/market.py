"""One replication's market: its customers, a block at a time, and the best to be had of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.contexts import (
    Population,
    distinct_combinations,
    draw_contexts,
    population_of,
    sample_times,
)
from pricebench.environments.demand import Demand, Outcomes, best_outcomes
from pricebench.environments.settings.demand import LatentClass
from pricebench.environments.settings.environment import Environment
from pricebench.environments.single_offer import personalisation_gain
from pricebench.environments.stock import fluid_margins, shadow_prices
from pricebench.environments.truth import Truth
from pricebench.offers.shop import Shop, build_shop
from pricebench.streams import Purpose, stream

BLOCK_VALUES = 2**20  # bounds the memory of a block whose customers all differ


class Block(NamedTuple):
    """Consecutive customers."""

    first: int  # the first one's number
    states: Ints  # (N,)
    contexts: Floats  # (S, D)
    demand: Demand


@dataclass
class Scenario:
    """What all replications of an environment share."""

    environment: Environment
    horizon: int
    seed: int
    # Figures that hold for every replication when no parameter is drawn.
    gain: float | None = field(default=None, init=False)

    @cached_property
    def shop(self) -> Shop:
        return build_shop(self.environment)

    @cached_property
    def population(self) -> Population:
        rng = stream(self.seed, 0, Purpose.PUBLIC_SAMPLE)
        return population_of(self.environment.contexts, self.horizon, rng)


class Market:
    def __init__(self, scenario: Scenario, replication: int) -> None:
        self.scenario, self.replication = scenario, replication
        self.environment, self.horizon = scenario.environment, scenario.horizon
        self.shop = scenario.shop
        self.truth = Truth(self.environment, self.stream(Purpose.PARAMETERS))
        units = self.environment.per_product(self.environment.stock)
        self.stock = np.array([np.inf if count is None else count for count in units], float)
        self._solved: tuple[Demand, Outcomes] | None = None

    def stream(self, purpose: Purpose) -> np.random.Generator:
        return stream(self.scenario.seed, self.replication, purpose)

    def blocks(self) -> Iterator[Block]:
        environment, rng = self.environment, self.stream(Purpose.CONTEXTS)
        kinds = (
            len(environment.demand.weights) if isinstance(environment.demand, LatentClass) else 1
        )
        values = 3 * environment.product_count * kinds + environment.dimension
        size = min(max(BLOCK_VALUES // values, 64), 65_536)
        for first in range(0, self.horizon, size):
            times = np.arange(first, min(first + size, self.horizon))
            contexts, states = draw_contexts(environment.contexts, times, self.horizon, rng)
            stages = np.zeros(len(contexts), np.int64)
            if environment.changes:
                stages = self.truth.stages(times)
                rows, (firsts, states) = states, distinct_combinations([states, stages])
                contexts, stages = contexts[rows[firsts]], stages[firsts]
            contexts = np.ascontiguousarray(contexts)
            yield Block(first, states, contexts, self.truth.demand(contexts, stages))

    def best_outcomes(self, demand: Demand) -> Outcomes:
        """Each state's best offer. With stock, that of the fluid solution."""
        # A search is slow, and consecutive blocks often hold the very same states.
        if self._solved is None or not (
            np.array_equal(self._solved[0].parameters, demand.parameters)
            and np.array_equal(self._solved[0].weights, demand.weights)
        ):
            cost = self.shop.cost + self.shadow_prices
            self._solved = demand, best_outcomes(demand, self.shop, cost)
        return self._solved[1]

    @cached_property
    def typical(self) -> tuple[Demand, Floats]:
        """States that stand for the whole horizon, and their weights, (S,)."""
        contexts, stages, weights = self._typical_states
        return self.truth.demand(contexts, stages), weights

    @property
    def typical_contexts(self) -> Floats:
        """The contexts, (S, D), of the typical states."""
        return self._typical_states[0]

    @cached_property
    def _typical_states(self) -> tuple[Floats, Ints, Floats]:
        contexts, weights = self.scenario.population
        stages = np.zeros(len(weights), np.int64)
        if self.environment.changes:
            rng = stream(self.scenario.seed, 0, Purpose.PUBLIC_SAMPLE)
            times = sample_times(self.horizon, rng)
            rows, picks = draw_contexts(self.environment.contexts, times, self.horizon, rng)
            stages = self.truth.stages(times)
            firsts, states = distinct_combinations([picks, stages])
            contexts, stages = rows[picks[firsts]], stages[firsts]
            weights = np.bincount(states) / len(states)
        return contexts, stages, weights

    @cached_property
    def shadow_prices(self) -> Floats:
        """What one more unit of each product would earn, (K,); 0 where stock does not bind."""
        if not self.environment.has_stock:
            return np.zeros_like(self.stock)
        return shadow_prices(*self.typical, self.shop, self.stock / self.horizon)

    @cached_property
    def fluid_bound(self) -> float:
        """A bound on the expected profit of any seller with this stock and these customers.

        By duality any shadow prices give a bound, so error in them can only loosen it.
        """
        prices, limited = self.shadow_prices, np.isfinite(self.stock)
        total = prices[limited] @ self.stock[limited] - self.horizon * self.shop.lifetime_value
        for block in self.blocks():
            margins, _ = fluid_margins(block.demand, self.shop, self.shop.cost + prices, limited)
            total += margins[block.states].sum()
        return float(total)

    def personalisation_gain(self) -> float:
        """Profit per customer that the optimum earns over the best single offer for everyone."""
        if self.scenario.gain is None or self.truth.is_drawn:
            self.scenario.gain = personalisation_gain(*self.typical, self.shop)
        return self.scenario.gain
