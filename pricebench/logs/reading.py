"""Reads a table as a sales log."""

from collections.abc import Sequence

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.errors import InputError
from pricebench.located import as_number
from pricebench.logs.features import read_control, read_feature
from pricebench.logs.layouts import Layout, Long, Wide, family, refuse
from pricebench.logs.log import Feature, SalesLog, cases, combine
from pricebench.logs.misreadings import (
    listed_columns,
    refuse_slipped_prices,
    require_one_product,
    unused_columns,
)
from pricebench.logs.periods import read_periods
from pricebench.logs.purchases import read_purchases
from pricebench.logs.settings import LogSettings
from pricebench.settings import MAX_MAGNITUDE
from pricebench.tables.table import Table


def read_log(
    table: Table,
    columns: LogSettings,
    *,
    controls: Sequence[str] = (),
    cost: str | None = None,
    cluster: str | None = None,
) -> SalesLog:
    """`cost` is a column or a number."""
    notes: list[str] = []
    if not (table.find(columns.price) or family(table, columns.price)):
        table.require(columns.price, "Name the prices with --price. ")
    if not (columns.choice or columns.quantity):
        columns = _by_own_names(table, columns, notes)
    unused = unused_columns(table, [*columns.names, *controls, cost, cluster])
    if columns.quantity and not (columns.period or columns.product) and table.find(columns.price):
        require_one_product(table, unused)
    if unused:
        notes.append(f"Columns left out, as if demand ignored them: {listed_columns(unused)}.")
    periods, is_dated = read_periods(table, columns.period)
    contexts = [read_feature(table, name, notes) for name in columns.context]
    layout = _layout(table, columns, periods, contexts)
    sold, unsold = read_purchases(layout, columns, notes)
    prices = layout.numbers(columns.price, needed=sold > 0)
    on_sale = ~np.isnan(prices)
    refuse(layout, prices < 0, columns.price, "is a negative price. Correct it.")
    is_tiny = (prices > 0) & (prices < 1 / MAX_MAGNITUDE)
    refuse(layout, is_tiny, columns.price, "is too small to compute with. Use another unit, or 0.")
    if columns.quantity:
        refuse(layout, np.isnan(sold) & on_sale, columns.quantity, "is not a number. Fill it in.")
    elif not on_sale.any(axis=0).all():
        refuse(layout, ~on_sale & ~on_sale.any(axis=0), columns.price, "leaves nothing on sale.")
    if absent := np.count_nonzero(~on_sale):
        first = layout.rows()[~on_sale].min()
        notes.append(f"A product with no row or no price was not on sale ({cases(absent, first)}).")
    log = SalesLog(
        table.source,
        layout.products,
        is_aggregate=bool(columns.quantity),
        rows=layout.rows(),
        on_sale=on_sale,
        prices=np.nan_to_num(prices, copy=False),
        promotions=_promotions(layout, columns.promotion, on_sale),
        sold=np.nan_to_num(sold, copy=False),
        unsold=unsold,
        periods=periods[layout.firsts],
        is_dated=is_dated,
        contexts=[x._replace(values=layout.per_occasion(x.values, x.column)) for x in contexts],
        controls=[read_control(layout, name, on_sale, notes) for name in controls],
        assumptions=notes,
    )
    refuse_slipped_prices(layout, columns.price, log.prices, log.sold)
    if cost is not None:
        log.costs = _costs(layout, cost, log)
    if cluster:
        log.clusters = layout.per_occasion(table.labels(cluster).codes, cluster)
    if columns.market_size and log.is_aggregate:
        log.unsold = _rest_of_market(layout, columns.market_size, log)
    return log


def _by_own_names(table: Table, columns: LogSettings, notes: list[str]) -> LogSettings:
    found: dict[str, object] = {
        key: key
        for key in ("product", "period", "quantity", "choice", "promotion")
        if not getattr(columns, key)
        and (table.find(key) or (key in ("quantity", "promotion") and family(table, key)))
    }
    if ("choice" in found) == ("quantity" in found):
        raise InputError(
            f"{table.source}: say what was sold. Name the column of units with --quantity, or "
            "that of each customer's choice with --choice."
        )
    notes.append(f"Columns found by their names: {', '.join(found)}.")
    contexts = [name for name in table.names if name.lower().startswith("context.")]
    if contexts and not columns.context:
        found["context"] = [f"{name}:number" for name in contexts]
    return columns.model_copy(update=found)


def _layout(table: Table, columns: LogSettings, periods: Ints, contexts: list[Feature]) -> Layout:
    if columns.product and not columns.period:
        raise InputError(
            f"{table.source}: a file with a row per product needs --period, the column that "
            "tells which rows were on offer together."
        )
    if columns.choice and columns.product:
        remedy = "--period must name a column that tells each choice occasion from the others."
        return Long(table, columns.product, periods, remedy)
    if columns.quantity and columns.period and (columns.product or table.find(columns.price)):
        occasions = combine([periods, *(x.values for x in contexts)], len(table))
        remedy = "Remove it, or name what tells them apart with --product or --context."
        return Long(table, columns.product, occasions, remedy)
    return Wide(table, columns.price)


def _promotions(layout: Layout, name: str | None, on_sale: np.ndarray) -> Floats | None:
    if name is None:
        return None
    levels = layout.numbers(name, on_sale)
    levels[~on_sale] = 0
    refuse(layout, levels < 0, name, "is negative. A promotion's level is 0 or more.")
    return levels


def _costs(layout: Layout, name: str, log: SalesLog) -> Floats:
    if (number := as_number(name)) is not None:
        return np.full(len(log.products), float(number))
    log.assumptions.append(f"Each product's cost is its average of '{name}'.")
    return log.mean_on_sale(np.nan_to_num(layout.numbers(name, log.on_sale)))


def _rest_of_market(layout: Layout, name: str, log: SalesLog) -> Floats:
    size: Floats | float | None = as_number(name)
    if size is not None and not 0 < size <= MAX_MAGNITUDE:
        raise InputError(f"--market-size must be above 0 and at most {MAX_MAGNITUDE:.0e}.")
    if size is None:
        size = layout.per_occasion(layout.table.numbers(name), name)
    totals = log.sold.sum(axis=0)
    if (size < totals).any():
        worst = (totals - size).argmax()
        raise InputError(
            f"{log.source}, row {layout.table.rows[layout.firsts[worst]]}: this period sold "
            f"{totals[worst]:,.10g} units, more than the market size. Raise --market-size."
        )
    log.assumptions.append(f"The market size per period is {name}.")
    return size - totals
