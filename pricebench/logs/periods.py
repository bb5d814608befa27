"""Puts a log's periods in order of time."""

import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Ints
from pricebench.errors import InputError
from pricebench.logs.log import ranks
from pricebench.tables.table import Table


class Periods(NamedTuple):
    codes: Ints  # (rows,), from 0
    is_dated: bool  # whether the codes ascend with time, rather than as the file has them


def read_periods(table: Table, name: str | None) -> Periods:
    if name is None:
        return Periods(np.arange(len(table)), is_dated=False)
    with suppress(InputError):
        # Whole numbers only: the weeks 2024.1 and 2024.10 are equal as fractions.
        if table.is_numeric(name) and (np.rint(values := table.numbers(name)) == values).all():
            return Periods(ranks(values), is_dated=True)
    labels = table.labels(name)
    readings = _date_readings(labels.names)
    orders = [ranks(times) for times in readings if not np.isnat(times).any()]
    if orders and all((order == orders[0]).all() for order in orders):
        return Periods(orders[0][labels.codes], is_dated=True)
    unread = min((np.isnat(times) for times in readings), key=np.sum, default=None)
    if unread is not None and unread.mean() < 0.5:
        table.refuse(unread[labels.codes], name, "is not written like the other dates. Retype it.")
    return Periods(labels.codes, is_dated=False)


def _date_readings(labels: list[str]) -> list[np.ndarray]:
    """The labels as times, or NaT, under each spelling that the middle one could have."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings(action="ignore"):
        guesses = {
            guess_datetime_format(label, dayfirst=dayfirst) or ""
            for label in labels[len(labels) // 2 :][:1]
            for dayfirst in (False, True)
        }
    spellings = {"ISO8601" if x.startswith("%Y") else x for x in guesses if x.count("%") > 1}
    return [
        np.asarray(pd.to_datetime(labels, format=x, errors="coerce", utc=True).tz_localize(None))
        for x in spellings
    ]
