"""The two ways to lay out a log: a row per occasion (wide), or per occasion and product (long)."""

import re

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.settings.environment import MAX_PRODUCTS
from pricebench.errors import InputError
from pricebench.located import spelling
from pricebench.settings import MAX_LABEL_LENGTH
from pricebench.tables.table import TOTALS, Labels, Table, label_key, shown

MAX_CELLS = 50_000_000  # products times occasions, which a small long file can make huge


def family(table: Table, stem: str) -> dict[str, str]:
    """The columns `<stem>.<product>`, or else `<stem>_<product>`, by product."""
    for mark in "._":
        start = spelling(stem) + mark
        found = [name for name in table.names if spelling(name[: len(start)] + "|") == f"{start}|"]
        if columns := {name[len(start) :].strip(): table.require(name) for name in found}:
            return {product: name for product, name in columns.items() if product}
    return {}


def in_natural_order(labels: Labels) -> Labels:
    """Sorted as people would, with 2 before 10, so that the order of rows does not matter."""

    def key(place: int) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), labels.names[place].casefold())

    order = sorted(range(len(labels.names)), key=key)
    return Labels([labels.names[place] for place in order], np.argsort(order)[labels.codes])


class Wide:
    """Also a file about one product, whose columns need no suffix."""

    def __init__(self, table: Table, price: str) -> None:
        self.table = table
        several = {} if table.find(price) else family(table, price)
        self.products = list(several) or ["product"]
        self.has_suffixes = bool(several)
        _check_products(table, self.products)
        self.firsts = np.arange(len(table))
        self.cells = np.broadcast_to(self.firsts, (len(self.products), len(table)))

    def rows(self) -> Ints:
        """The file's row numbers, (K, N)."""
        return np.broadcast_to(self.table.rows, self.cells.shape)

    def columns(self, name: str) -> list[str]:
        """Each product's column; one without a suffix serves them all."""
        own = family(self.table, name) if self.has_suffixes else {}
        if not own or self.table.find(name):
            return [self.table.require(name)] * len(self.products)
        return [
            own.get(x) or self.table.require(self._spelled(name, x, own)) for x in self.products
        ]

    def numbers(self, name: str, needed: np.ndarray | bool) -> Floats:
        """The values, (K, N), of a per-product column."""
        values, needs = np.empty(self.cells.shape), np.broadcast_to(needed, self.cells.shape)
        for product, column in enumerate(self.columns(name)):
            values[product] = self.table.numbers(column, needs[product])
        return values

    def per_occasion(self, values: np.ndarray, name: str) -> np.ndarray:
        return values

    @staticmethod
    def _spelled(name: str, product: str, own: dict[str, str]) -> str:
        alike = (column for x, column in own.items() if label_key(x) == label_key(product))
        return next(alike, f"{name}.{product}")


class Long:
    def __init__(self, table: Table, product: str | None, occasions: Ints, remedy: str) -> None:
        """`occasions`, (rows,), numbers each row's; `remedy` is for a product seen twice in one."""
        self.table, self.occasions = table, occasions
        labels = Labels(["product"], np.zeros(len(table), np.int64))
        if product:
            labels = in_natural_order(table.labels(product))
            is_total = np.array([label_key(x) in TOTALS for x in labels.names], bool)
            reason = "looks like a sum. Remove such rows, or rename the product."
            table.refuse(is_total[labels.codes], product, reason)
        _check_products(table, labels.names)
        self.products, count = labels.names, int(occasions.max(initial=-1)) + 1
        if len(self.products) * count > MAX_CELLS:
            raise InputError(
                f"{table.source}: products times periods is above {MAX_CELLS:,}. Use a sample."
            )
        every = np.arange(len(table))
        self.cells = np.full((len(self.products), count), -1)
        self.cells[labels.codes, occasions] = every
        kept = self.cells[labels.codes, occasions]
        if (is_lost := kept != every).any():
            first, second = sorted(table.rows[[is_lost.argmax(), kept[is_lost.argmax()]]])
            raise InputError(
                f"{table.source}, row {second}: repeats the product and period of row {first}. "
                f"{remedy}"
            )
        self.firsts = self.cells.min(axis=0, where=self.cells >= 0, initial=len(table))

    def rows(self) -> Ints:
        return self.table.rows[np.where(self.cells < 0, self.firsts, self.cells)]

    def columns(self, name: str) -> list[str]:
        return [self.table.require(name)] * len(self.products)

    def numbers(self, name: str, needed: np.ndarray | bool) -> Floats:
        """The values, (K, N), of a per-product column; NaN where there is no row."""
        needs = np.zeros(len(self.table) + 1, bool)
        needs[self.cells] = needed
        return np.append(self.table.numbers(name, needs[:-1]), np.nan)[self.cells]

    def per_occasion(self, values: np.ndarray, name: str) -> np.ndarray:
        """One of `values`, (rows,), for each occasion, on which all its rows agree."""
        shared = values[self.firsts]
        reason = "differs from an earlier row of this period. It must be the same for all products."
        self.table.refuse(shared[self.occasions] != values, name, reason)
        return shared


Layout = Wide | Long


def refuse(layout: Layout, is_bad: np.ndarray, name: str, reason: str) -> None:
    """Raise for the first of the cells marked in `is_bad`, (K, N)."""
    if is_bad.any():
        occasion, product = np.argwhere(is_bad.T)[0]
        row = layout.cells[product, occasion]
        row = row if row >= 0 else layout.firsts[occasion]
        raise layout.table.error(row, layout.columns(name)[product], reason)


def _check_products(table: Table, products: list[str]) -> None:
    if len(products) > MAX_PRODUCTS:
        raise InputError(
            f"{table.source} has {len(products):,} products; the limit is {MAX_PRODUCTS}. "
            "Keep one category, or merge the small products."
        )
    keys = [label_key(product) for product in products]
    for product, key in zip(products, keys, strict=True):
        if len(product) > MAX_LABEL_LENGTH or keys.count(key) > 1:
            raise InputError(
                f"{table.source}: the product {shown(product)} needs a label of its own, of at "
                f"most {MAX_LABEL_LENGTH} characters. Rename it."
            )
