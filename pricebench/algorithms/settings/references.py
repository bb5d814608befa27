"""Settings of the algorithms that learn nothing."""

from typing import TYPE_CHECKING, Literal

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.algorithms.settings.menu import Offer
from pricebench.environments.settings.environment import Environment

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class OracleSettings(AlgorithmSettings):
    """The best offer for each customer, from the true demand."""

    type: Literal["oracle"]

    @property
    def knows_demand(self) -> bool:
        return True

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.oracle import build_oracle

        return build_oracle(seller)


class FixedSettings(Offer, AlgorithmSettings):
    """The same offer for everyone."""

    type: Literal["fixed"]

    def check(self, environment: Environment) -> None:
        environment.check_offer(environment.per_product(self.prices), self.promotion)

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.fixed import build_fixed

        return build_fixed(seller, self.prices, self.promotion or 0.0)


class RandomSettings(AlgorithmSettings):
    """A fresh random offer for each customer."""

    type: Literal["random"]

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.uniform import Uniform

        return Uniform(seller.shop, seller.rng)
