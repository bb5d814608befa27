"""Signs that a log which reads without error would still give the wrong market."""

from collections.abc import Iterable

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError, first_few
from pricebench.located import spelling
from pricebench.logs.layouts import Layout, refuse
from pricebench.tables.table import Table, shown

SLIP = 9  # a price this many times the next lower one has lost its decimal mark,
RARE = 0.02  # if no more than this share of the prices are as high
MIN_OCCASIONS = 10
MAX_LISTED = 8


def unused_columns(table: Table, named: Iterable[str | None]) -> list[str]:
    """Those that are not `named`, whole or as the stem of a product's column."""
    stems = {spelling(part) for name in filter(None, named) for part in (name, name.split(":")[0])}
    starts = tuple(stem + mark for stem in stems for mark in "._")
    return [
        name
        for name in filter(None, table.names)
        if spelling(name) not in stems and not spelling(name).startswith(starts)
    ]


def listed_columns(names: list[str]) -> str:
    return first_few([shown(name) for name in names], MAX_LISTED)


def require_one_product(table: Table, unused: list[str]) -> None:
    """For sales with neither products nor periods named: a column that repeats may hold them."""
    counts = ((name, len(table.labels(name, allow_empty=True).names)) for name in unused)
    if repeating := [name for name, count in counts if 1 < count < len(table)]:
        raise InputError(
            f"{table.source}: one of {listed_columns(repeating)} may tell products apart. Name the "
            "column of weeks or days with --period, and any column of products with --product."
        )


def refuse_slipped_prices(layout: Layout, name: str, prices: Floats, sold: Floats) -> None:
    """One price typed in cents would flatten a slope. `prices`, (K, N), are 0 where not on sale."""
    is_slipped = np.zeros(prices.shape, bool)
    for product, own in enumerate(prices):
        count = np.count_nonzero(own)
        # Sorting is slow, and most logs have no price far above their mean.
        if count >= MIN_OCCASIONS and own.max() > SLIP / 2 * own.sum() / count:
            highest = np.sort(own)[-max(int(RARE * count), 1) - 1 :]
            for below in highest[:-1][highest[1:] >= SLIP * highest[:-1]][:1]:
                is_slipped[product] = (own > below) & (sold[product] > 0)
    reason = f"sold, at over {SLIP} times this product's other prices. Correct or remove the row."
    refuse(layout, is_slipped, name, reason)
