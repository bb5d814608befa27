"""What an algorithm is told, and what it must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.contexts import Population
from pricebench.environments.market import Market
from pricebench.environments.settings.promotions import Promotions
from pricebench.offers.sales import Sales
from pricebench.offers.shop import Shop
from pricebench.streams import Purpose

BATCH_END = 2**62  # returned by `propose`: the offer stands until the next `learn`


class Policy(Protocol):
    """An algorithm's compiled part: a NamedTuple under `@kernel_methods`."""

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        """Fill the prices and promotions of `offer`, (3, K), for `context`, (D,).

        Return the number of the first customer for whom it does not stand. Until then, or until
        the batch ends or stock runs out, the engine may repeat it in that context without asking.
        Each call opens the next row of the batch's sales.
        """

    def learn(self, sales: Sales, customers: int) -> bool:
        """Take in the batch that has just ended; `customers` counts all so far.

        Return True to have a `Supervised` algorithm revised.
        """


@dataclass(frozen=True)
class Supervised:
    """A policy with rare, heavy steps in plain Python.

    `revise` gets the number of customers so far and returns the policy to go on with. It is called
    when `learn` returns True, or when `propose` returns a customer who is not in the future.
    """

    policy: Policy
    revise: Callable[[int], Policy]


Algorithm = Policy | Supervised


@dataclass(frozen=True)
class Seller:
    """What a seller knows. Only an algorithm whose settings say `knows_demand` gets `market`."""

    products: list[str]
    shop: Shop
    promotions: Promotions
    check_offer: Callable[[list[float], list[float] | None], None]  # raises `Problem`
    horizon: int
    batch_size: int
    has_contexts: bool
    dimension: int
    stock: Floats  # (K,), kept current by the engine; infinite where unlimited
    rng: np.random.Generator
    market: Market | None
    sample_contexts: Callable[[], Population]

    @property
    def population(self) -> Population:
        """A public sample of contexts."""
        return self.sample_contexts()


def build_seller(market: Market, batch_size: int, knows_demand: bool) -> Seller:
    environment, scenario = market.environment, market.scenario
    return Seller(
        products=environment.product_labels,
        shop=market.shop,
        promotions=environment.promotions,
        check_offer=environment.check_offer,
        horizon=market.horizon,
        batch_size=min(batch_size, market.horizon),
        has_contexts=environment.contexts is not None,
        dimension=environment.dimension,
        stock=market.stock.copy(),
        rng=market.stream(Purpose.ALGORITHM),
        market=market if knows_demand else None,
        sample_contexts=lambda: scenario.population,
    )
