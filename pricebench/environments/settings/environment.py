"""The `environment:` section, and the checks that its parts fit together."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from pricebench.environments.settings.contexts import Contexts
from pricebench.environments.settings.demand import Demand, LatentClass, Logit, Valuation
from pricebench.environments.settings.distributions import Empirical
from pricebench.environments.settings.ladder import Ladder
from pricebench.environments.settings.promotions import (
    Menu,
    NoPromotions,
    Promotions,
    allows,
    count_vectors,
)
from pricebench.located import as_number, find_key, lookup, spelling
from pricebench.settings import (
    Count,
    Label,
    Many,
    NonNegative,
    Number,
    OneOrMany,
    Problem,
    Settings,
    Whole,
    require_length,
)

MAX_PRODUCTS = 200
MAX_SEARCHED_PROMOTIONS = 1024


def _one_pair_or_many(typed: object) -> str:
    nested = isinstance(typed, list | tuple) and typed and isinstance(typed[0], list | tuple)
    return "pairs" if nested else "pair"


Pair = Annotated[list[NonNegative], Field(min_length=2, max_length=2)]
PriceRange = Annotated[
    Annotated[Pair, Tag("pair")] | Annotated[list[Pair], Tag("pairs")],
    Discriminator(_one_pair_or_many),
]


class Churn(Settings):
    """A customer who buys nothing is lost for good."""

    lifetime_value: NonNegative = Field(description="The profit lost with each such customer.")


class Change(Settings):
    """Demand moves to new values, at once or gradually."""

    at: Whole = Field(description="The number of customers served before the change begins.")
    over: Whole = Field(0, description="The customers that it takes; 0 is abrupt, more is drift.")
    demand: Demand = Field(description="The keys of `demand` that change, with their new values.")


class Uncertainty(Settings):
    """The sampling error of fitted logit parameters."""

    covariance: Many[Many[Number]] = Field(
        description="Over all of alpha, then beta, then gamma, each flattened row by row."
    )
    draw: bool = Field(False, description="Draw each replication's parameters from it.")


class Environment(Settings):
    """The market: products, demand, and the rules that offers obey."""

    products: Many[Label] | None = Field(
        None, description="Labels, or how many to number from 1. By default they are numbered."
    )
    demand: Demand = Field(description="What customers want.")
    contexts: Contexts | None = Field(None, description="What the seller sees of each customer.")
    price_range: PriceRange = Field(
        description="`[low, high]`, or one pair per product. Equal bounds fix a price."
    )
    cost: OneOrMany[Number] = Field(0.0, description="The cost of a sale, or one per product.")
    promotions: Promotions = Field(NoPromotions(type="none"), description="What may be promoted.")
    price_ladder: Ladder | None = Field(None, description="The only prices that may be charged.")
    churn: Churn | None = Field(None, description="The cost of a customer who buys nothing.")
    stock: OneOrMany[Count | None] = Field(
        None, description="Units per replication, or one number per product; `null` is unlimited."
    )
    changes: list[Change] = Field([], max_length=100, description="How demand moves over time.")
    uncertainty: Uncertainty | None = Field(None, description="The error of fitted parameters.")

    @cached_property
    def product_count(self) -> int:
        lists = (self.products, self.price_range, self.cost, self.stock)
        named = (len(x) for x in lists if isinstance(x, list) and x is not self._shared_range)
        return self.demand.product_count or next(named, 1)

    @property
    def _shared_range(self) -> object:
        return None if isinstance(self.price_range[0], list) else self.price_range

    @property
    def product_labels(self) -> list[str]:
        return self.products or [str(number + 1) for number in range(self.product_count)]

    @property
    def context_labels(self) -> list[str]:
        labels = self.contexts.labels if self.contexts else []
        return [label or f"c{index + 1}" for index, label in enumerate(labels)]

    @property
    def dimension(self) -> int:
        """The context's length. Without contexts it is the constant 1."""
        return self.contexts.width if self.contexts else 1

    def _check_demand(self, demand: Demand, *keys: str | int) -> None:
        demand.check_shape(self.product_count, self.dimension if self.contexts else None, *keys)

    @property
    def has_stock(self) -> bool:
        return any(self.per_product(self.stock))

    @cached_property
    def rungs(self) -> list[float]:
        """The ladder's prices within any product's range; empty where prices are free."""
        lows, highs = zip(*self._typed_ranges(), strict=True)
        return self.price_ladder.rungs(min(lows), max(highs)) if self.price_ladder else []

    @cached_property
    def ranges(self) -> list[list[float]]:
        """Each product's lowest and highest price, moved inward to the ladder if there is one."""
        if not self.price_ladder:
            return self._typed_ranges()
        ranges = []
        for label, (low, high) in zip(self.product_labels, self._typed_ranges(), strict=True):
            first, last = bisect_left(self.rungs, low), bisect_right(self.rungs, high) - 1
            if last < first:
                remedy = "Widen the range or add a rung."
                raise Problem(f"has no rung in the range of '{label}'. {remedy}", "price_ladder")
            ranges.append([self.rungs[first], self.rungs[last]])
        return ranges

    def per_product(self, values: Any) -> list[Any]:
        return values if isinstance(values, list) else [values] * self.product_count

    def check_offer(
        self, prices: list[float], promotion: list[float] | None, *keys: str | int
    ) -> None:
        """Refuse an offer that breaks the rules; `keys` lead to its section."""
        require_length(prices, self.product_count, "product", *keys, "prices")
        require_length(promotion, self.product_count, "product", *keys, "promotion")
        for label, price, (low, high) in zip(self.product_labels, prices, self.ranges, strict=True):
            if not low <= price <= high:
                remedy = f"Keep it from {low:g} to {high:g}."
                raise Problem(f"{price:g} is out of range for '{label}'. {remedy}", *keys, "prices")
            if self.rungs and (rung := self.rungs[bisect_left(self.rungs, price)]) != price:
                remedy = f"The next rung is {rung:g}."
                raise Problem(f"{price:g} is not on the price ladder. {remedy}", *keys, "prices")
        if promotion and not allows(self.promotions, promotion):
            remedy = f"Use a vector of the set '{self.promotions.type}', or change 'promotions'."
            raise Problem(f"{promotion} is not allowed here. {remedy}", *keys, "promotion")

    def _typed_ranges(self) -> list[Any]:
        return [self.price_range] * self.product_count if self._shared_range else self.price_range

    @field_validator("products", mode="before", json_schema_input_type=Many[Label] | Count | None)
    @classmethod
    def _number_products(cls, typed: Any) -> Any:
        count = as_number(str(typed)) if isinstance(typed, str | int) else None
        if count is None:
            return typed
        if count not in range(1, MAX_PRODUCTS + 1):
            raise Problem(f"expected a list of labels, or a count from 1 to {MAX_PRODUCTS}.")
        return [str(number + 1) for number in range(int(count))]

    @model_validator(mode="before")
    @classmethod
    def _complete_changes(cls, typed: Any) -> Any:
        """A change names only what changes; the rest carries over from the demand before it."""
        key = find_key(typed, "changes") if isinstance(typed, dict) else None
        if key is None or not isinstance(typed[key], list):
            return typed
        demand, changes = lookup(typed, "demand"), []
        for change in typed[key]:
            moved = lookup(change, "demand") if isinstance(change, dict) else None
            if isinstance(demand, dict) and isinstance(moved, dict):
                demand = {spelling(k): v for k, v in (*demand.items(), *moved.items())}
                change = change | {find_key(change, "demand"): demand}
            changes.append(change)
        return typed | {key: changes}

    @model_validator(mode="after")
    def _check_products(self) -> Self:
        count = self.product_count
        if count > MAX_PRODUCTS:
            raise Problem(f"has {count} products; the limit is {MAX_PRODUCTS}.", "demand")
        self._check_demand(self.demand, "demand")
        for key in ("products", "cost", "stock"):
            require_length(getattr(self, key), count, "product", key)
        for key, labels in (("products", self.product_labels), ("contexts", self.context_labels)):
            if repeated := next((x for x in labels if labels.count(x) > 1), None):
                raise Problem(f"the label '{repeated}' is used twice. Rename one.", key)
        return self

    @model_validator(mode="after")
    def _check_prices(self) -> Self:
        require_length(self._typed_ranges(), self.product_count, "product", "price_range")
        if any(high < low for low, high in self._typed_ranges()):
            raise Problem("the lowest price comes first. Write [low, high].", "price_range")
        if not any(high for _, high in self.ranges):
            raise Problem("allows no price above 0. Raise an upper bound.", "price_range")
        return self

    @model_validator(mode="after")
    def _check_promotions(self) -> Self:
        if isinstance(self.promotions, Menu):
            for index, vector in enumerate(self.promotions.vectors):
                require_length(
                    vector, self.product_count, "product", "promotions", "vectors", index
                )
        vectors = count_vectors(self.promotions, self.product_count)
        if isinstance(self.demand, Valuation) and vectors > 1:
            raise Problem("valuations ignore promotions. Remove this key.", "promotions")
        if isinstance(self.demand, LatentClass) and vectors > MAX_SEARCHED_PROMOTIONS:
            raise Problem(
                f"latent-class demand searches at most {MAX_SEARCHED_PROMOTIONS:,} promotion "
                f"vectors, and this set has {vectors:,}. List the useful ones in a menu.",
                "promotions",
            )
        return self

    @model_validator(mode="after")
    def _check_changes(self) -> Self:
        settled = 0
        for index, change in enumerate(self.changes):
            keys = ("changes", index, "demand")
            if change.at < settled:
                remedy = f"List changes in order; this one can begin at {settled}."
                raise Problem(f"overlaps the change before it. {remedy}", "changes", index, "at")
            if _form(change.demand) != _form(self.demand):
                raise Problem(
                    "may move parameters only. Keep the type of demand, its number of types or "
                    "centres, and any empirical values.",
                    *keys,
                )
            self._check_demand(change.demand, *keys)
            settled = change.at + change.over
        return self

    @model_validator(mode="after")
    def _check_uncertainty(self) -> Self:
        if self.uncertainty:
            if not isinstance(self.demand, Logit):
                raise Problem("applies to logit demand only. Remove this key.", "uncertainty")
            size, rows = 3 * self.product_count * self.dimension, self.uncertainty.covariance
            for values in (rows, *rows):
                require_length(values, size, "parameter", "uncertainty", "covariance")
        return self


def _form(demand: Demand) -> object:
    """What a change must leave as it is."""
    if isinstance(demand, Valuation):
        distribution = demand.distribution
        return distribution if isinstance(distribution, Empirical) else distribution.type
    return demand.type, demand.columns(None)
