"""The `sweep:` section: its keys, and each value as typed and as a cell of its column."""

import hashlib
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from pricebench.errors import InputError
from pricebench.located import find_key, interpret, place_of, spelling, text_at
from pricebench.settings import MAX_LABEL_LENGTH

MAX_SWEPT_KEYS = 20
MAX_POINTS = 20_000

# A number, or text (JSON for lists and mappings).
Cell = int | float | str


class Choice(NamedTuple):
    cell: Cell
    typed: Any


def read_sweep(sweep: Any, picks: Sequence[tuple[str, Any]]) -> dict[str, list[Choice]]:
    """Each swept key's values, by the name of its column. An override of one picks its value."""
    if sweep is None:
        return {}
    if not isinstance(sweep, dict):
        raise InputError(f"{place_of(sweep)}: sweep: expected lines such as 'horizon: [10, 20]'.")
    axes: dict[str, Any] = {}
    for key, values in sweep.items():
        place = place_of(key, place_of(values))
        where, name = f"{place}: sweep.{key:.200}", text_at(_column_name(key), place)
        if name.partition(".")[0] in ("", "name", "sweep") or not name.isprintable():
            raise InputError(f"{where}: this key cannot be swept. Remove it.")
        if find_key(axes, name):
            raise InputError(f"{where}: '{name}' is given twice. Keep one.")
        if isinstance(values, dict):
            raise InputError(f"{where}: expected a list. Join nested keys with dots: '{key}.x:'.")
        if not isinstance(values, list) or not values:
            raise InputError(f"{where}: expected a list of values, such as [1, 2].")
        axes[name] = values
        if len(axes) > MAX_SWEPT_KEYS:
            raise InputError(f"{where}: at most {MAX_SWEPT_KEYS} keys can be swept. Remove some.")
    axes |= {own: [value] for key, value in picks if (own := find_key(axes, key))}
    if (count := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(
            f"{place_of(next(iter(axes)))}: sweep: {count:,} points; the limit is "
            f"{MAX_POINTS:,}. Sweep fewer values, or split the experiment."
        )
    return {key: _choices(key, values) for key, values in axes.items()}


def _column_name(key: str) -> str:
    """One spelling of a dotted key. Labels and plug-ins' keys, under `algorithms`, keep theirs."""
    head, dot, rest = key.partition(".")
    return f"algorithms{dot}{rest}" if spelling(head) == "algorithms" else spelling(key)


def _choices(key: str, typed: list[Any]) -> list[Choice]:
    values = interpret(typed)
    cells: list[Cell]
    if all(type(value) in (int, float) and abs(value) < 2**53 for value in values):
        whole = all(value == int(value) for value in values)
        cells = [int(value) if whole else float(value) for value in values]
    else:
        cells = list(map(_as_text, typed, values))
    if len(set(cells)) < len(cells):
        raise InputError(f"{place_of(key)}: sweep.{key}: a value is listed twice. Keep one.")
    return list(map(Choice, cells, typed))


def _as_text(typed: Any, value: Any) -> str:
    """One short line, since every result row repeats it."""
    is_line = isinstance(typed, str) and typed.isprintable()
    text = str(typed) if is_line else json.dumps(value, ensure_ascii=False)
    if len(text) <= MAX_LABEL_LENGTH:
        return text
    return f"{text[:60]}... {hashlib.sha256(text.encode()).hexdigest()[:12]}"
