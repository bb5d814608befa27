"""Settings of a finite menu of offers."""

import math
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.environments.settings.environment import Environment
from pricebench.environments.settings.promotions import count_vectors
from pricebench.settings import Count, Many, NonNegative, Number, OneOrMany, Problem, Settings

if TYPE_CHECKING:
    from pricebench.environments.market import Market

MAX_OFFERS = 10_000
DEFAULT_GRID = 21
DEFAULT_OFFERS = 250  # the default grid grows coarser to stay within this many offers
COARSEST_GRID = 3


class Offer(Settings):
    """A price and a promotion level for each product."""

    prices: OneOrMany[Number] = Field(description="One price, or one per product.")
    promotion: Many[NonNegative] | None = Field(None, description="One level per product.")


def _prices_as_offer(typed: object) -> object:
    return typed if isinstance(typed, dict | Offer) else {"prices": typed}


ListedOffer = Annotated[
    Offer, BeforeValidator(_prices_as_offer, json_schema_input_type=Offer | float | list[float])
]


class MenuSettings(AlgorithmSettings):
    """What the algorithms that choose from a finite menu share."""

    grid: Count | None = Field(
        None,
        ge=2,
        le=MAX_OFFERS,
        description="Evenly spaced prices per product, ends included, crossed with each other "
        f"and with the promotions. By default {DEFAULT_GRID}, or fewer for several products.",
    )
    offers: Many[ListedOffer] | None = Field(
        None,
        max_length=MAX_OFFERS,
        description="The menu itself, instead of a grid: prices, or `{prices, promotion}`.",
    )

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        if self.grid and self.offers:
            raise Problem("give either 'grid' or 'offers', not both.")
        return self

    @property
    def max_offers(self) -> int:
        return MAX_OFFERS

    def grid_for(self, free_products: int, vectors: int) -> tuple[int, bool]:
        """The prices per product, and whether they are crossed or all move in step."""
        if self.grid:
            return self.grid, True
        for size in range(DEFAULT_GRID, COARSEST_GRID - 1, -1):
            if size**free_products * vectors <= DEFAULT_OFFERS:
                return size, True
        return min(max(DEFAULT_OFFERS // vectors, COARSEST_GRID), DEFAULT_GRID), False

    def check(self, environment: Environment) -> None:
        for index, offer in enumerate(self.offers or []):
            prices = environment.per_product(offer.prices)
            environment.check_offer(prices, offer.promotion, "offers", index)
        count = len(self.offers) if self.offers else self._count_grid(environment)
        if count > self.max_offers:
            shown = f"{count:,}" if count < 10**12 else f"about 1e{math.log10(count):.0f}"
            raise Problem(
                f"its menu would hold {shown} offers; the limit is {self.max_offers:,}. "
                "Use a smaller 'grid' or fewer promotions, or list a few 'offers'."
            )

    def facts(self, market: "Market") -> dict[str, float]:
        from pricebench.algorithms.menu import build_menu
        from pricebench.environments.menu_profits import grid_loss

        menu = build_menu(self, market.shop, market.environment.promotions)
        return {"grid_loss": grid_loss(market, menu)}

    def _count_grid(self, environment: Environment) -> int:
        free = sum(low < high for low, high in environment.ranges)
        vectors = count_vectors(environment.promotions, environment.product_count)
        size, is_crossed = self.grid_for(free, vectors)
        size = min(size, len(environment.rungs) or size)
        return vectors * size ** (free if is_crossed else min(free, 1))
