"""A table whose columns are found by name and read as numbers or as labels."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricebench.arrays import Floats, Ints
from pricebench.errors import InputError, suggest
from pricebench.files import from_csv_text
from pricebench.located import as_number, spelling
from pricebench.settings import MAX_INPUT_BYTES, MAX_MAGNITUDE
from pricebench.tables import delimited, numbers

MAX_CELLS = 200_000_000
MAX_LISTED_COLUMNS = 30
TOTALS = ("total", "totals", "total:", "grand total", "sum")


class Labels(NamedTuple):
    names: list[str]  # in order of first appearance
    codes: Ints  # (N,): each row's place in `names`


def label_key(label: str) -> str:
    """One spelling for `Cola` and `COLA`, and for the `7.0` that a spreadsheet makes of `7`."""
    words = unicodedata.normalize("NFKC", label).casefold().split()
    return re.sub(r"^(\d+)\.0$", r"\1", " ".join(words))


def shown(text: str) -> str:
    """A cell or a name for a message, short and free of control characters."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


@dataclass(frozen=True)
class Table:
    source: str
    cells: pa.Table
    rows: Ints  # (N,): each row's number in the file
    decimal: str | None  # the file's decimal mark, where it shows one

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        return self.cells.column_names

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column's name."""
        alike = [own for own in self.names if own == name] or [
            own for own in self.names if spelling(own) == spelling(name)
        ]
        if len(alike) > 1:
            raise InputError(f"{self.source}: two columns are named {shown(name)}. Rename one.")
        return alike[0] if alike else None

    def require(self, name: str, advice: str = "") -> str:
        if (own := self.find(name)) is None:
            names = [shown(own)[1:-1] for own in self.names if own]
            remedy = advice + suggest(name, names[:MAX_LISTED_COLUMNS])
            raise InputError(f"{self.source}: the header has no column {shown(name)}. {remedy}")
        return own

    def error(self, row: int, name: str, reason: str) -> InputError:
        """A failure in the cell of a row, counted from 0, and a column."""
        cell = str(self._text(name)[int(row)]).strip()
        place = f"{self.source}, row {self.rows[row]}, column {shown(name)}"
        return InputError(f"{place}: {shown(cell) if cell else 'the empty cell'} {reason}")

    def refuse(self, is_bad: np.ndarray, name: str, reason: str) -> None:
        """Raise for the first of the rows marked in `is_bad`, (N,)."""
        if is_bad.any():
            raise self.error(int(is_bad.argmax()), name, reason)

    def numbers(self, name: str, needed: np.ndarray | bool = True) -> Floats:
        """A column's values, (N,). A cell may be missing, as NaN, only where it is not `needed`."""
        values = self._parse(name)
        self.refuse(np.isnan(values) & needed, name, "is not a number. Fill it in.")
        self.refuse(np.abs(values) > MAX_MAGNITUDE, name, f"is beyond ±{MAX_MAGNITUDE:.0e}.")
        return values

    def is_numeric(self, name: str) -> bool:
        """Whether most cells are numbers, so that the others are mistakes and not categories."""
        sample = self._text(name).slice(0, 10_000).combine_chunks()
        sample = sample.filter(
            pc.invert(pc.is_in(pc.utf8_lower(sample), pa.array(numbers.MISSING)))
        )
        return 2 * numbers.looks_numeric(sample).sum() > len(sample)

    def labels(self, name: str, allow_empty: bool = False) -> Labels:
        """A column as categories. Labels that differ only in case or spacing are one."""
        typed, codes = self._distinct(name)
        if _are_plain(typed):  # ids need no tidying, and can be many
            labels = Labels(typed.to_pylist(), codes.astype(np.int64))
        else:
            tidied = [_tidy(label) for label in typed.to_pylist()]
            first: dict[str, tuple[int, str]] = {}
            merged = [first.setdefault(label_key(x), (len(first), x))[0] for x in tidied]
            labels = Labels([label for _, label in first.values()], np.array(merged, int)[codes])
        if not allow_empty and "" in labels.names:
            self.refuse(labels.codes == labels.names.index(""), name, "needs a value. Fill it in.")
        return labels

    def _parse(self, name: str) -> Floats:
        column = self.cells[self.require(name)]
        if self.decimal == numbers.POINT:
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                return np.asarray(pc.cast(column, pa.float64(), safe=False))
        typed, codes = self._distinct(name)
        try:
            return numbers.parse(typed, self.decimal)[codes]
        except numbers.BadCell as bad:
            raise self.error(int((codes == bad.index).argmax()), name, str(bad)) from None

    def _text(self, name: str) -> pa.ChunkedArray:
        column = self.cells[self.require(name)]
        try:
            return pc.cast(column, pa.string()).fill_null("")
        except pa.ArrowException:
            reason = f"holds {column.type}. Store it as numbers or text."
            raise InputError(f"{self.source}: the column {shown(name)} {reason}") from None

    def _distinct(self, name: str) -> tuple[pa.Array, np.ndarray]:
        encoded = pc.dictionary_encode(self._text(name).combine_chunks())
        return encoded.dictionary, np.asarray(encoded.indices)


def read_table(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            content = b"" if size > MAX_INPUT_BYTES else file.read(size or MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(content)) > MAX_INPUT_BYTES:
        raise InputError(f"{path} is larger than {MAX_INPUT_BYTES >> 20} MiB. Use a sample of it.")
    return parse_table(content, str(path))


def parse_table(content: bytes, source: str) -> Table:
    """A Parquet or delimited file, without its title, empty rows and repeated headers."""
    if content.startswith(b"PAR1"):
        cells = _read_parquet(content, source)
        return Table(source, cells, np.arange(1, len(cells) + 1), numbers.POINT)
    head = delimited.read_head(content, source)
    cells, rows = delimited.split(content, head, source)
    names = [_tidy(name) for name in cells.column_names]
    if all(as_number(name) is not None for name in names if name):
        raise InputError(
            f"{source}, row {head.header() + 1}: has numbers where the columns' names should be. "
            "Add a header row."
        )
    # The header comes again where one file was appended to another.
    is_idle = _rows_of(cells, [""] * len(names)) | _rows_of(cells, cells.column_names)
    if is_idle.any():
        cells, rows = cells.filter(~is_idle), rows[~is_idle]
    table = Table(source, cells.rename_columns(names), rows, _decimal_mark(head))
    _refuse_totals(table)
    return table


def _rows_of(cells: pa.Table, texts: list[str]) -> np.ndarray:
    """Marks, (N,), for the rows that hold just these texts."""
    marks = np.ones(len(cells), bool)
    for column, text in zip(cells.columns, texts, strict=True):
        if marks.any():
            marks &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), text.strip()), bool)
    return marks


def _decimal_mark(head: delimited.Head) -> str | None:
    marks = numbers.decimal_marks(cell for row in head.rows[head.header() + 1 :] for cell in row)
    if head.separator == "," and not marks:
        return numbers.POINT
    return marks.pop() if len(marks) == 1 else None


def _read_parquet(content: bytes, source: str) -> pa.Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise InputError(f"{source} has more than {MAX_CELLS:,} cells. Use a sample of it.")
        cells = file.read(use_threads=False)
        cells.validate(full=True)
        return cells.rename_columns([_tidy(name) for name in cells.column_names])
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"{source} is a damaged Parquet file. Export it again.") from None


def _are_plain(labels: pa.Array) -> bool:
    is_word = pc.match_substring_regex(labels, r"^\w[\w:/-]*$")
    return pc.all(is_word).as_py() and len(pc.unique(pc.ascii_lower(labels))) == len(labels)


def _refuse_totals(table: Table) -> None:
    """A last row of sums would pass for one more period."""
    for name, column in zip(table.names, table.cells.columns, strict=True):
        last = column[-1] if len(column) > 1 else ""
        if label_key(str(last)) in TOTALS and pc.index(column, last).as_py() == len(column) - 1:
            raise InputError(
                f"{table.source}, row {table.rows[-1]}: {shown(str(last))} under {shown(name)} "
                "marks a row of totals. Remove it."
            )


def _tidy(label: str) -> str:
    """Text that is safe to print, without the spaces around it."""
    label = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", label)
    return from_csv_text(unicodedata.normalize("NFC", label).strip())
