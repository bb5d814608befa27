"""Splits delimited text into columns of text, keeping each row's number."""

import csv
import io
import json
import re
from itertools import islice
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pricebench.arrays import Ints
from pricebench.errors import InputError

SEPARATORS = "\t;|,"  # the comma last, since it may be a decimal mark
HEAD_ROWS = 100  # the header is among these
MAX_ROW_BYTES = 2**21
MAX_COLUMNS = 5000


class Head(NamedTuple):
    """How a file is written, and its first rows."""

    encoding: str
    separator: str
    rows: list[list[str]]

    def header(self) -> int:
        """The first row that is mostly filled, as a title is not."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        usual = mode(count for count in reversed(filled) if count)
        return next(index for index, count in enumerate(filled) if count > usual / 2)


def read_head(content: bytes, source: str) -> Head:
    encoding = json.detect_encoding(content)  # UTF-8 or UTF-16, by the first bytes
    try:
        text = content.decode(encoding)[:MAX_ROW_BYTES]
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, row {row}: not UTF-8 text. Save the file as 'CSV UTF-8' or Parquet."
        ) from None
    lines = list(islice(io.StringIO(text, newline=""), HEAD_ROWS))
    separator = _sniff(lines)
    try:
        rows = list(csv.reader(lines, delimiter=separator))
    except csv.Error as error:
        raise InputError(f"{source}: {error}. Look for a quote that is never closed.") from None
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{source} is empty. It needs a header row that names its columns.")
    return Head(encoding, separator, rows)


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
            pyarrow.csv.ReadOptions(
                column_names=keys,
                use_threads=False,
                block_size=MAX_ROW_BYTES,
                encoding=head.encoding,
            ),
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


def _sniff(lines: list[str]) -> str:
    # Quoted cells and titles would only mislead the sniffer.
    bare = (re.sub(r""""[^"]*"|["'\r\n]""", "", line) for line in lines)
    sample = "\n".join(line for line in bare if any(mark in line for mark in SEPARATORS))
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(sample, SEPARATORS).delimiter
    except csv.Error:
        return ","
