"""The contexts that need an offer, and how the learner sees them."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError, suggest
from pricebench.fitting.identification import listed
from pricebench.logs.features import Contexts
from pricebench.logs.log import Feature, SalesLog, combine
from pricebench.tables.table import Table, label_key

MAX_LISTED = 1000
MAX_CUSTOMERS = 100_000


class Audience(NamedTuple):
    labels: list[dict[str, Any]]  # each context, by column, as the user writes it
    contexts: Floats  # (S, D)


def encode(features: list[Feature], count: int) -> Contexts:
    """A constant, each number, and an indicator of every level, so that no level is special."""
    columns = {"constant": np.ones(count)}
    for column, levels, values in features:
        indicators = {f"{column}={level}": values == place for place, level in enumerate(levels)}
        columns |= indicators or {f"{column} value": values}
    return Contexts(list(columns), np.array(list(columns.values())))


def audience_of(log: SalesLog, customers: Table | None) -> Audience:
    """The rows of `customers`, or else the log's distinct contexts."""
    if customers is not None:
        if not (log.contexts and 0 < len(customers) <= MAX_CUSTOMERS):
            raise InputError(f"--customers needs --context, and 1 to {MAX_CUSTOMERS:,} rows.")
        features = [_read_like(feature, customers) for feature in log.contexts]
    else:
        codes = combine([feature.values for feature in log.contexts], len(log))
        firsts = np.unique(codes, return_index=True)[1]
        if log.contexts and not 0 < len(firsts) <= MAX_LISTED:
            raise InputError(
                f"{log.source} has {len(firsts):,} distinct contexts. "
                "List the next batch's in a file, and pass it as --customers."
            )
        features = [feature._replace(values=feature.values[firsts]) for feature in log.contexts]
    count = len(features[0].values) if features else 1
    labels = [
        {x.column: x.levels[int(x.values[row])] if x.levels else x.values[row] for x in features}
        for row in range(count)
    ]
    return Audience(labels, np.ascontiguousarray(encode(features, count).values.T))


def current_prices(log: SalesLog, audience: Audience) -> Floats:
    """Each product's latest price, (S, K): in that context if it has one there. NaN for none."""
    order = np.argsort(log.periods, kind="stable")
    seen = encode(log.contexts, len(log)).values[1:, order]
    codes = combine(
        list(np.hstack([audience.contexts.T[1:], seen])), len(audience.labels) + len(log)
    )
    wanted, codes = np.split(codes, [len(audience.labels)])
    current = np.full((len(wanted), len(log.products)), np.nan)
    for product, (prices, on_sale) in enumerate(zip(log.prices, log.on_sale, strict=True)):
        if len(places := np.flatnonzero(on_sale[order])):
            latest = np.full(max(wanted.max(), codes.max()) + 1, -1)
            np.maximum.at(latest, codes[places], places)
            own = np.where(latest[wanted] < 0, places[-1], latest[wanted])
            current[:, product] = prices[order[own]]
    return current


def describe_log(log: SalesLog, max_move: str | None) -> list[str]:
    """What a recommendation takes for granted about the prices seen."""
    notes = []
    if max_move is not None and not log.is_dated:
        notes.append("With no dates or numbers under --period, the last rows count as the latest.")
    is_fixed = np.diff(log.price_ranges())[:, 0] == 0
    if fixed := [product for product, is_it in zip(log.products, is_fixed, strict=True) if is_it]:
        notes.append(f"The price of {listed(fixed)} never changed, so its effect is a prior guess.")
    return notes


def describe_prices(log: SalesLog, prices: Floats, cost: Floats) -> list[str]:
    """What to know before charging `prices`, (S, K)."""
    lowest, highest = log.price_ranges().T
    findings = {
        "lies outside those in the log": (prices < lowest) | (prices > highest),
        "is below its cost": prices < cost,
    }
    return [
        f"The price of {listed(list(compress(log.products, marks.any(axis=0))))} {finding}."
        for finding, marks in findings.items()
        if marks.any()
    ]


def _read_like(feature: Feature, table: Table) -> Feature:
    if not feature.levels:
        return feature._replace(values=table.numbers(feature.column))
    labels, keys = table.labels(feature.column), [label_key(x) for x in feature.levels]
    for code, label in enumerate(labels.names):
        if label_key(label) not in keys:
            reason = f"is not in the log. {suggest(label, feature.levels)}"
            table.refuse(labels.codes == code, feature.column, reason)
    places = np.array([keys.index(label_key(label)) for label in labels.names], float)
    return feature._replace(values=places[labels.codes])
