"""Settings of the rules that set prices with neither a menu nor a model of demand."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.environments.settings.environment import Environment
from pricebench.settings import (
    Count,
    NonNegative,
    OneOrMany,
    Positive,
    Problem,
    Word,
    require_length,
)

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class CostPlusSettings(AlgorithmSettings):
    """The cost plus a fixed markup."""

    type: Literal["cost-plus"]
    markup: OneOrMany[NonNegative] = Field(
        0.5, description="As a share of the cost; one value, or one per product."
    )

    def check(self, environment: Environment) -> None:
        require_length(self.markup, environment.product_count, "product", "markup")
        labels, costs = environment.product_labels, environment.per_product(environment.cost)
        for label, cost, (low, high) in zip(labels, costs, environment.ranges, strict=True):
            if cost <= 0 and low < high:
                raise Problem(
                    f"cost-plus marks up a cost, and product '{label}' costs {cost:g}. "
                    "Give the environment a positive 'cost', or use 'fixed'."
                )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.cost_plus import build_cost_plus

        return build_cost_plus(self, seller)


class OnePriceSettings(AlgorithmSettings):
    """What the rules that move a single price share."""

    def check(self, environment: Environment) -> None:
        if environment.product_count > 1:
            raise Problem(
                f"{self.type} moves the price of one product, and this environment has "
                f"{environment.product_count}. Use a bandit or a model-based algorithm."
            )
        [(low, high)] = environment.ranges
        if low == high:
            raise Problem(
                f"{self.type} moves the price, which is fixed at {low:g} here. "
                "Widen 'price_range', or use a bandit."
            )


class ElasticitySettings(OnePriceSettings):
    """Move the price until its margin is one over elasticity."""

    type: Literal["elasticity"]
    samples: Count = Field(
        50, description="Customers at each of two test prices in the first round; rounds grow."
    )
    spread: Positive = Field(
        0.2, le=1, description="How far the first test prices lie from the price, as a share of it."
    )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.elasticity import build_elasticity

        return build_elasticity(self, seller)


class BinarySearchSettings(OnePriceSettings):
    """Narrow the price range by comparing two prices at a time."""

    type: Literal["binary-search"]
    steps: Word[Literal["quarter", "golden"]] = Field(
        "quarter",
        description="`quarter` keeps the half around the better quarter point, and can lose the "
        "optimum. `golden` keeps all but the part beyond the worse golden-section point.",
    )
    samples: Count | None = Field(
        None, description="Customers per test price; by default `horizon^(2/3) / 4`."
    )
    tolerance: Positive = Field(
        0.02, ge=1e-9, lt=1, description="Stop once this share of the range is left."
    )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.binary_search import build_binary_search

        return build_binary_search(self, seller)
