"""One replication's market: its customers, a block at a time, and the best to be had of them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.contexts import Population, distinct_combinations, draw_contexts
from pricebench.environments.demand import Demand, Outcomes, best_outcomes, outcomes_of
from pricebench.environments.settings.demand import LatentClass
from pricebench.environments.settings.environment import Environment
from pricebench.environments.single_offer import best_single_offer
from pricebench.environments.stock import fluid_profit, shadow_prices
from pricebench.environments.truth import Truth, step_times
from pricebench.environments.typical import Typical, typical_customers
from pricebench.offers.shop import Shop, build_shop
from pricebench.streams import Purpose, stream

BLOCK_VALUES = 2**20  # bounds the memory of a block whose customers all differ

Figure = TypeVar("Figure")


class Block(NamedTuple):
    """Consecutive customers."""

    first: int  # the first one's number
    states: Ints  # (N,)
    contexts: Floats  # (S, D)
    demand: Demand


class SingleOffer(NamedTuple):
    offer: Floats  # (3, K)
    loss: float  # per customer, against the optimum


@dataclass
class Scenario:
    """What all replications of an environment share."""

    environment: Environment
    horizon: int
    seed: int
    # A search is slow, and blocks and replications often hold the very same states.
    solved: deque[tuple[tuple[Floats, ...], Outcomes]] = field(
        default_factory=lambda: deque(maxlen=3), init=False
    )
    # Figures that hold for every replication, where no parameter is drawn.
    figures: dict[str, Any] = field(default_factory=dict, init=False)

    @cached_property
    def shop(self) -> Shop:
        return build_shop(self.environment)

    @cached_property
    def population(self) -> Population:
        """The public sample of contexts."""
        contexts, _, weights, _ = self._typical(np.zeros(1, np.int64))
        return Population(contexts, weights)

    @cached_property
    def typical(self) -> Typical:
        """The same, apart for each stage of a changing demand."""
        starts = np.union1d([0], step_times(self.environment))
        return self._typical(starts[starts < self.horizon])

    def _typical(self, starts: Ints) -> Typical:
        rng = stream(self.seed, 0, Purpose.PUBLIC_SAMPLE)
        return typical_customers(self.environment.contexts, starts, self.horizon, rng)


class Market:
    def __init__(self, scenario: Scenario, replication: int) -> None:
        self.scenario, self.replication = scenario, replication
        self.environment, self.horizon = scenario.environment, scenario.horizon
        self.shop = scenario.shop
        self.truth = Truth(self.environment, self.stream(Purpose.PARAMETERS))
        units = self.environment.per_product(self.environment.stock)
        self.stock = np.array([np.inf if count is None else count for count in units], float)
        self.pace = self.stock / self.horizon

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
        cost = self.shop.cost + self.shadow_prices
        problem = (cost, demand.weights, demand.parameters)
        for earlier, outcomes in self.scenario.solved:
            if all(map(np.array_equal, earlier, problem)):
                return outcomes
        outcomes = best_outcomes(demand, self.shop, cost)
        self.scenario.solved.append((problem, outcomes))
        return outcomes

    @cached_property
    def typical(self) -> tuple[Demand, Floats]:
        """States that stand for the whole horizon, and their weights, (S,)."""
        contexts, starts, weights, _ = self.scenario.typical
        return self.truth.demand(contexts, self.truth.stages(starts)), weights

    @cached_property
    def shadow_prices(self) -> Floats:
        """What one more unit of each product would earn, (K,); 0 where stock does not bind."""
        if not self.environment.has_stock:
            return np.zeros_like(self.stock)
        return self._shared("stock", lambda: shadow_prices(*self.typical, self.shop, self.pace))

    @cached_property
    def fluid_bound(self) -> float:
        """A bound on the expected profit of any seller with this stock and these customers.

        By duality any shadow prices give a bound, so error in them can only loosen it.
        """
        total = 0.0
        for _, states, contexts, demand in self.blocks():
            weights = np.bincount(states, minlength=len(contexts)) / len(states)
            margin, _ = fluid_profit(demand, weights, self.shop, self.pace, self.shadow_prices)
            total += len(states) * (margin - self.shop.lifetime_value)
        return total

    def single_offer(self) -> SingleOffer:
        """The best single offer for everyone."""
        return self._shared("single offer", self._find_single_offer)

    def _find_single_offer(self) -> SingleOffer:
        (demand, weights), shop = self.typical, self.shop
        offer = best_single_offer(demand, weights, shop, self.environment.promotions)
        losses = self.best_outcomes(demand).margins - outcomes_of(demand, offer, shop.cost).margins
        return SingleOffer(offer, float(weights @ losses))

    def _shared(self, name: str, find: Callable[[], Figure]) -> Figure:
        figures = self.scenario.figures
        if name not in figures or self.truth.is_drawn:
            figures[name] = find()
        return figures[name]
