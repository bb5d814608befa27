"""Context and control columns, as numbers or as categories."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.settings.contexts import MAX_DIMENSION
from pricebench.errors import InputError
from pricebench.logs.layouts import Layout, Long, family, in_natural_order
from pricebench.logs.log import Feature, SalesLog
from pricebench.tables.table import Table, shown

MAX_CODES = 12  # so few whole numbers, such as stores or quarters, are taken for categories
REDUNDANT = 1e-6  # of a column's variance, left unexplained by the columns before it


class Contexts(NamedTuple):
    names: list[str]
    values: Floats  # (D, N); the first row is the constant 1


def read_feature(table: Table, typed: str, assumptions: list[str]) -> Feature:
    """A column, row by row. `typed` may end in `:number` or `:category`."""
    name, kind = _split(table, typed)
    if kind == "number" or (not kind and table.is_numeric(name)):
        values = table.numbers(name)
        if kind or not _look_like_codes(values):
            if not kind and not np.isin(values, (0, 1)).all() and (values % 1 == 0).all():
                assumptions.append(f"'{name}' is a quantity; '{name}:category' makes it a label.")
            return Feature(name, [], values)
        assumptions.append(f"'{name}' holds categories; '{name}:number' makes it a quantity.")
    labels = in_natural_order(table.labels(name))
    if len(labels.names) > MAX_DIMENSION:
        raise InputError(
            f"{table.source}: the column {shown(name)} has {len(labels.names):,} categories; "
            f"the limit is {MAX_DIMENSION}. Merge the rare ones."
        )
    return Feature(name, labels.names, labels.codes.astype(float))


def read_control(layout: Layout, typed: str, on_sale: np.ndarray, notes: list[str]) -> Feature:
    """A column, (K, N). Numbers that differ from product to product are never categories."""
    table = layout.table
    name, kind = _split(table, typed, required=False)
    if not table.find(name) and family(table, name):
        return Feature(name, [], np.where(on_sale, layout.numbers(name, on_sale), 0))
    if isinstance(layout, Long) and not kind and table.is_numeric(name):
        values = layout.numbers(name, on_sale)
        if (np.fmin.reduce(values) < np.fmax.reduce(values)).any():
            return Feature(name, [], np.where(on_sale, values, 0))
    feature = read_feature(table, typed, notes)
    return feature._replace(values=feature.values[layout.cells] * on_sale)


def context_matrix(log: SalesLog) -> Contexts:
    """A constant, and those encoded context columns that add something to the ones before."""
    names = [name for feature in log.contexts for name in feature.names]
    if len(names) >= MAX_DIMENSION:
        raise InputError(
            f"{log.source}: the contexts make {len(names) + 1:,} dimensions; the limit is "
            f"{MAX_DIMENSION}. Use fewer columns, or merge rare categories."
        )
    values = np.array([np.ones(len(log)), *(x for f in log.contexts for x in f.encoded())])
    kept = [0]
    if names and len(log):
        left = np.atleast_2d(np.cov(values[1:], bias=True))
        variances = np.diag(left).copy()
        for index, name in enumerate(names):
            if np.ptp(values[index + 1]) and left[index, index] > REDUNDANT * variances[index]:
                kept.append(index + 1)
                left = left - np.outer(left[index], left[index] / left[index, index])
            else:
                log.assumptions.append(f"The context '{name}' adds nothing to the others.")
    return Contexts([["constant", *names][index] for index in kept], values[kept])


def _split(table: Table, typed: str, required: bool = True) -> tuple[str, str]:
    name, _, kind = typed.rpartition(":")
    if kind not in ("number", "category") or table.find(typed):
        name, kind = typed, ""
    return table.require(name) if required else table.find(name) or name, kind


def _look_like_codes(values: Floats) -> bool:
    return bool((values % 1 == 0).all()) and 2 < len(np.unique(values)) <= MAX_CODES
