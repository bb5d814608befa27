"""Numbers as they are written: with either decimal mark, grouped digits and currency signs."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricebench.arrays import Floats

POINT, COMMA = ".", ","
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "-")
_WORDS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
_CURRENCY = r"^(\p{Sc}|usd|eur|gbp|chf)\s*|\s*(\p{Sc}|usd|eur|gbp|chf)$"


class BadCell(ValueError):
    def __init__(self, index: int | np.integer, reason: str) -> None:
        super().__init__(reason)
        self.index = int(index)


def _pattern(decimal: str) -> str:
    grouping = COMMA if decimal == POINT else POINT
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+)"
    return rf"^[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)(e[-+]?[0-9]+)?$"


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell uses in a way that can only be decimal."""
    bare = _bare(pa.array([cell for cell in cells if len(cell) < 40], pa.string()))
    point, comma = (_matches(bare, _pattern(mark)) for mark in (POINT, COMMA))
    return {mark for mark, only in ((POINT, point > comma), (COMMA, comma > point)) if only.any()}


def looks_numeric(cells: pa.Array) -> np.ndarray:
    return _matches(_bare(cells), f"{_pattern(POINT)}|{_pattern(COMMA)}")


def parse(cells: pa.Array, decimal: str | None) -> Floats:
    """The cells' values, NaN where missing. `decimal` settles a column such as 1,234 and 5,678."""
    bare = _bare(cells)
    is_missing = np.asarray(pc.is_in(bare, pa.array(MISSING)))
    fits = {mark: _matches(bare, _pattern(mark)) | is_missing for mark in (POINT, COMMA)}
    if not (is_number := fits[POINT] | fits[COMMA]).all():
        raise BadCell(is_number.argmin(), "is not a number. Correct it, or remove the row.")
    marks = [mark for mark in fits if fits[mark].all()]
    if not marks:
        index = max(fits[POINT].argmin(), fits[COMMA].argmin())
        raise BadCell(index, "has another decimal mark than the rows above. Use one throughout.")
    is_marked = _matches(bare, "[.,]")
    if len(marks) == 2 and decimal is None and is_marked.any():
        reason = "could hold decimals or thousands. Save the file without thousands separators"
        raise BadCell(is_marked.argmax(), f"{reason}, or with another number of decimals.")
    _require_one_currency(cells)
    mark = decimal if decimal in marks else marks[0]
    digits = pc.replace_substring_regex(bare, rf"[^-+0-9e{re.escape(mark or POINT)}]", "")
    digits = pc.if_else(is_missing, "nan", pc.replace_substring(digits, COMMA, POINT))
    return np.asarray(pc.cast(digits, pa.float64()))


def _bare(cells: pa.Array) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    words = pc.take(pa.array(_WORDS.values()), pc.index_in(text, pa.array(_WORDS)))
    text = pc.replace_substring_regex(pc.coalesce(words, text), r"^-\p{Sc}", "-")
    return pc.replace_substring_regex(text, _CURRENCY, "")


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern), bool)


def _require_one_currency(cells: pa.Array) -> None:
    found = pc.extract_regex(pc.utf8_lower(cells), r"(?P<sign>\p{Sc}|usd|eur|gbp|chf)")
    signs = pc.struct_field(found, "sign")
    if len(distinct := pc.unique(signs).drop_null()) > 1:
        index = pc.index(signs, distinct[1]).as_py()
        raise BadCell(index, "is in another currency than the rows above. Convert it.")
