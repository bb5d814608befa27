"""The `demand:` section: what customers want."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pricebench.environments.settings.distributions import Distribution, Value
from pricebench.settings import (
    Many,
    Number,
    OneOrMany,
    Positive,
    Problem,
    Settings,
    by_type,
    require_length,
)

# One value for every entry, one per product, or one row per product.
Row = OneOrMany[Value]
Parameter = Value | list[Row]
if not TYPE_CHECKING:
    Parameter = OneOrMany[Row]


class LogitFamily(Settings):
    """Product i has utility `alpha - beta * price + gamma * promotion`; not buying has 0."""

    type: str
    alpha: Parameter = Field(description="Intercepts, per product.")
    beta: Parameter = Field(description="Price slopes, per product; positive lowers demand.")
    gamma: Parameter = Field(0.0, description="Promotion effects, per product.")

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {"alpha": self.alpha, "beta": self.beta, "gamma": self.gamma}

    @property
    def product_count(self) -> int | None:
        return next((len(p) for p in self.parameters.values() if isinstance(p, list)), None)

    def columns(self, dimension: int | None) -> tuple[int | None, str]:
        """How many values each product's row holds, if it has a row, and what each is for."""
        return dimension, "context dimension"

    def check_shape(self, products: int, dimension: int | None, *keys: str | int) -> None:
        columns, per = self.columns(dimension)
        for name, rows in self.parameters.items():
            require_length(rows, products, "product", *keys, name)
            for index, row in enumerate(rows if isinstance(rows, list) else []):
                if columns is None and isinstance(row, list):
                    remedy = "Give one value per product, or add 'contexts' to the environment."
                    raise Problem(f"is a row, but there are no contexts. {remedy}", *keys, name)
                if columns is not None and not isinstance(row, list):
                    remedy = f"Give each product a row of {columns}, one per {per}."
                    raise Problem(f"is a flat list. {remedy}", *keys, name)
                require_length(row, columns or 1, per, *keys, name, index)


class Logit(LogitFamily):
    """Multinomial logit. With contexts, each parameter is its row times the context."""

    type: Literal["logit"]


class Clusters(LogitFamily):
    """Logit with one column of parameters per centre; the centre nearest the context decides."""

    type: Literal["clusters"]
    centers: Many[Many[Number]] = Field(max_length=1000, description="One context per cluster.")

    def columns(self, dimension: int | None) -> tuple[int | None, str]:
        return len(self.centers), "centre"

    def check_shape(self, products: int, dimension: int | None, *keys: str | int) -> None:
        if dimension is None:
            raise Problem("clusters need contexts. Add 'contexts' to the environment.", *keys)
        for index, center in enumerate(self.centers):
            require_length(center, dimension, "context dimension", *keys, "centers", index)
        super().check_shape(products, dimension, *keys)


class LatentClass(LogitFamily):
    """A mixture of logits, with one column of parameters per hidden type of customer."""

    type: Literal["latent-class"]
    weights: Many[Positive] = Field(max_length=50, description="Each type's relative share.")

    def columns(self, dimension: int | None) -> tuple[int | None, str]:
        return len(self.weights), "weight"


class Valuation(Settings):
    """One product, bought when its price is at most the customer's valuation."""

    type: Literal["valuation"]
    distribution: Distribution = Field(description="The distribution of valuations.")
    shift: Many[Number] | None = Field(
        None, description="With contexts: this row times the context is added to the valuation."
    )

    @property
    def product_count(self) -> int:
        return 1

    def check_shape(self, products: int, dimension: int | None, *keys: str | int) -> None:
        if self.shift is not None and dimension is None:
            raise Problem("needs contexts. Add 'contexts' to the environment.", *keys, "shift")
        require_length(self.shift, dimension or 1, "context dimension", *keys, "shift")


Demand = Logit | Clusters | LatentClass | Valuation
if not TYPE_CHECKING:
    Demand = by_type(Demand)
