"""Splits delimited text into columns of text, keeping each row's number."""

import csv
import io
from itertools import islice
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pricebench.arrays import Ints
from pricebench.errors import InputError

SEPARATORS = ",;\t|"
HEAD_ROWS = 100  # the header is among these
MAX_ROW_BYTES = 2**21
MAX_COLUMNS = 5000


class Head(NamedTuple):
    """The first rows, split at one separator."""

    separator: str
    rows: list[list[str]]

    def regularity(self) -> tuple[int, int]:
        """How many rows the separator splits into the usual number of cells, and that number."""
        widths = [len(row) for row in self.rows if len(row) > 1]
        return (widths.count(mode(widths)), mode(widths)) if widths else (0, 0)

    def header(self) -> int:
        """The first row that is mostly filled, as a title is not."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        usual = mode(count for count in reversed(filled) if count)
        return next(index for index, count in enumerate(filled) if count > usual / 2)


def read_head(content: bytes, source: str) -> Head:
    try:
        text = content.decode("utf-8-sig")[:MAX_ROW_BYTES]
        heads = [
            Head(mark, list(islice(csv.reader(_lines(text), delimiter=mark), HEAD_ROWS)))
            for mark in SEPARATORS
        ]
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, row {line}: not UTF-8 text. Save the file as 'CSV UTF-8' or Parquet."
        ) from None
    except csv.Error as error:
        raise InputError(f"{source}: {error}. Look for a quote that is never closed.") from None
    head = max(heads, key=Head.regularity)
    if not any(cell.strip() for row in head.rows for cell in row):
        raise InputError(f"{source} is empty. It needs a header row that names its columns.")
    return head


def split(content: bytes, head: Head, source: str) -> tuple[pa.Table, Ints]:
    """The rows under the header, and each one's number as a spreadsheet shows it."""
    header = head.header()
    names = head.rows[header]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.")
    keys = [str(index) for index in range(len(names))]
    skipped: list[int] = []
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        if row.number > header + 1 and row.text.strip(f" \t{head.separator}"):
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=MAX_ROW_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=head.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        if ragged:
            raise InputError(
                f"{source}, row {ragged[0].number}: has {ragged[0].actual_columns} cells, and the "
                f"header in row {header + 1} has {len(names)}. Remove notes and totals, and quote "
                f"cells that hold {head.separator!r}."
            ) from None
        raise InputError(
            f"{source}: a row is longer than {MAX_ROW_BYTES >> 20} MiB. "
            "Look for a quote that is never closed."
        ) from None
    numbers = np.delete(np.arange(1, len(cells) + len(skipped) + 1), np.array(skipped, int) - 1)
    first = int(np.searchsorted(numbers, header + 2))
    return cells.slice(first).rename_columns(names), numbers[first:]


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")
