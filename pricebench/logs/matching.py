"""Matches a log's products and contexts, by name, to those of an environment."""

from dataclasses import replace

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError, suggest
from pricebench.logs.log import Feature, SalesLog
from pricebench.tables.table import label_key


def with_products(log: SalesLog, products: list[str]) -> SalesLog:
    """The log in this order of products. Those that it lacks were never on sale."""
    if len(products) == len(log.products) == 1:
        return replace(log, products=products)
    keys = [label_key(product) for product in products]
    for product in log.products:
        if keys.count(label_key(product)) != 1:
            raise InputError(
                f"{log.source}: the environment has no product '{product}'. "
                f"{suggest(product, products)}"
            )
    places = [keys.index(label_key(product)) for product in log.products]
    changed = {}
    for name in ("rows", "on_sale", "prices", "promotions", "sold", "costs"):
        if (values := getattr(log, name)) is not None:
            changed[name] = np.zeros((len(products), *values.shape[1:]), values.dtype)
            changed[name][places] = values
    return replace(log, products=products, **changed)  # type: ignore[arg-type]


def named_contexts(log: SalesLog, labels: list[str]) -> Floats:
    """The contexts, (D, N), under an environment's labels, including those that `fit` writes."""
    if not labels:
        return np.ones((1, len(log)))
    known = {"constant": np.ones(len(log))}
    for feature in log.contexts:
        known |= {label_key(name): values for name, values in _by_name(feature).items()}
    columns = [label_key(feature.column) for feature in log.contexts if feature.levels]
    contexts = np.zeros((len(labels), len(log)))
    for row, label in zip(contexts, labels, strict=True):
        if label_key(label) in known:
            row[:] = known[label_key(label)]
        elif label_key(label.partition("=")[0]) not in columns:  # else a level that never came up
            raise InputError(
                f"{log.source}: nothing in the log stands for the context '{label}'. List under "
                "'context' a column of that name, or one that has it as a category."
            )
    for feature in log.contexts:
        _require_known_levels(log, feature, labels)
    return contexts


def _require_known_levels(log: SalesLog, feature: Feature, labels: list[str]) -> None:
    """Where labels name a column's categories, only the one behind `constant` may lack its own."""
    keys = set(map(label_key, labels))
    unknown = [
        level
        for level in feature.levels
        if not keys & {label_key(level), label_key(f"{feature.column}={level}")}
    ]
    if ("constant" in keys) < len(unknown) < len(feature.levels):
        raise InputError(
            f"{log.source}: the environment has no context for '{unknown[-1]}' under "
            f"'{feature.column}'. Remove its rows, or add it to the environment."
        )


def _by_name(feature: Feature) -> dict[str, Floats]:
    if not feature.levels:
        return dict.fromkeys(
            (feature.column, feature.column.removeprefix("context.")), feature.values
        )
    return {
        name: feature.values == place
        for place, level in enumerate(feature.levels)
        for name in (level, f"{feature.column}={level}")
    }
