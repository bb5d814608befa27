"""Reads the rows behind `contexts: {type: csv}`."""

from functools import lru_cache

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError
from pricebench.settings import FileContent, Problem
from pricebench.tables.table import parse_table


@lru_cache(maxsize=4)
def read_contexts(file: FileContent, columns: tuple[str, ...]) -> tuple[list[str], Floats]:
    """The names and values, (N, D), of the given columns, or of all that have a name."""
    try:
        table = parse_table(file.content, str(file.path))
        names = [table.require(name) for name in columns or filter(None, table.names)]
        if not (len(table) and names):
            raise InputError(f"{file.path} has no rows under its header. Add one per customer.")
        return names, np.column_stack([table.numbers(name) for name in names])
    except InputError as error:
        raise Problem(str(error), "path") from None
