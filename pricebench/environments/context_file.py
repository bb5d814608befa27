"""Reads the rows behind `contexts: {type: csv}`."""

import io
from functools import lru_cache

import pandas as pd

from pricebench.arrays import Floats
from pricebench.settings import FileContent


@lru_cache(maxsize=4)
def read_contexts(file: FileContent, columns: tuple[str, ...]) -> tuple[list[str], Floats]:
    """The names and values, (N, D), of the given columns, or of all."""
    frame = pd.read_csv(io.BytesIO(file.content), usecols=columns or None)
    return list(frame.columns), frame.to_numpy(float)
