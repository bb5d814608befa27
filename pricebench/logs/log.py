"""A sales log in memory. An occasion is one customer's choice, or one period's sales."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints


class Feature(NamedTuple):
    """A context or control column as a number, or as indicators of all its levels but the first."""

    column: str
    levels: list[str]  # empty for a number
    values: Floats  # the numbers, or each level's place: (N,), or (K, N) for a control

    @property
    def names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels[1:]] or [self.column]

    def encoded(self) -> list[Floats]:
        """One array like `values` for each of `names`."""
        return [self.values == place for place in range(1, len(self.levels))] or [self.values]


@dataclass
class SalesLog:
    source: str
    products: list[str]
    is_aggregate: bool
    rows: Ints  # (K, N): the row of the file behind each product on each occasion
    on_sale: np.ndarray  # (K, N)
    prices: Floats  # (K, N), like the other arrays 0 where not on sale
    promotions: Floats | None  # (K, N)
    sold: Floats  # (K, N)
    unsold: Floats | None  # (N,): customers who bought nothing, where the log tells
    periods: Ints  # (N,)
    is_dated: bool  # whether `periods` ascend with time, rather than as the file has them
    contexts: list[Feature]
    controls: list[Feature] = field(default_factory=list)
    costs: Floats | None = None  # (K,)
    clusters: Ints | None = None  # (N,): occasions that may share a shock
    assumptions: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return self.prices.shape[1]

    def select(self, kept: np.ndarray) -> "SalesLog":
        """The occasions marked in `kept`, (N,)."""
        arrays = {key: x for key, x in vars(self).items() if isinstance(x, np.ndarray)}
        changed: dict[str, Any] = {key: x[..., kept] for key, x in arrays.items() if key != "costs"}
        for key in ("contexts", "controls"):
            changed[key] = [x._replace(values=x.values[..., kept]) for x in getattr(self, key)]
        return replace(self, **changed)

    def customers(self) -> Floats:
        """How many the log counts on each occasion, (N,)."""
        return self.sold.sum(axis=0) + (0 if self.unsold is None else self.unsold)

    def mean_on_sale(self, values: Floats) -> Floats:
        """Each product's average, (K,), of `values`, (K, N), while it was on sale."""
        return (values * self.on_sale).sum(axis=1) / self.on_sale.sum(axis=1).clip(1)

    def price_ranges(self) -> Floats:
        """Each product's lowest and highest price, (K, 2)."""
        lowest = self.prices.min(axis=1, where=self.on_sale, initial=np.inf)
        return np.column_stack([lowest, self.prices.max(axis=1, initial=0)])

    def segments(self) -> Ints:
        """A code, (N,), for each combination of categories among the contexts, such as a store."""
        kinds = [x.values for x in self.contexts if x.levels or np.isin(x.values, (0, 1)).all()]
        return combine(kinds, len(self))


def combine(columns: list[np.ndarray], length: int) -> Ints:
    """Codes, (N,), from 0, that number the distinct combinations of values in ascending order."""
    codes = np.zeros(length, np.int64)
    for column in columns:
        if codes.max(initial=0) == length - 1:
            break  # all differ already
        own = ranks(column)
        codes = ranks(codes * (own.max() + 1) + own) if codes.any() else own
    return codes


def ranks(values: np.ndarray) -> Ints:
    """Each value's place among the distinct ones; several times faster than `np.unique` at it."""
    if values.size and (values[1:] >= values[:-1]).all():
        return np.append(0, np.cumsum(values[1:] != values[:-1]))
    ascending = np.sort(values)
    return np.searchsorted(ascending[1:][ascending[1:] != ascending[:-1]], values, side="right")


def cases(count: int | np.integer, first_row: int) -> str:
    return f"row {first_row}" if count == 1 else f"{count:,} cases, from row {first_row}"
