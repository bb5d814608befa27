"""Numbers, settings and users' labels as short text."""

import math
import re
from collections.abc import Mapping, Sequence
from zlib import crc32

from pricebench.analysis.settings import Value

MISSING = "n/a"
MAX_VALUE_LENGTH = 48

# Control characters, lone surrogates, and the marks that reorder or break a line.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def shorten(text: str, length: int) -> str:
    """Cut from the middle: names of one family differ at their ends."""
    head = (length - 3) // 2
    return text if len(text) <= length else f"{text[:head]}...{text[head + 3 - length :]}"


def number(value: float | None) -> str:
    """At least three significant digits, and all the whole ones."""
    if value is None or not math.isfinite(value):
        return MISSING
    if 99.95 <= abs(value) < 1e10:
        return f"{value:,.0f}"
    return f"{value:#.3g}" if value else "0"


def percent(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.1%}" if abs(value) < 100 else f"{100 * value:.2g}%"


def interval(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"[{number(low)}, {number(high)}]"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 5) -> str:
    shown = [*names[:limit], f"{len(names) - limit:,} more"] if len(names) > limit else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def setting(value: Value) -> str:
    text = "unset" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    if len(text) <= MAX_VALUE_LENGTH:
        return text
    # The checksum tells apart two values that differ only in the part that is cut.
    return f"{shorten(text, MAX_VALUE_LENGTH - 8)} #{crc32(ascii(text).encode()) >> 8:06x}"


def settings(values: Mapping[str, Value], label: str = "") -> str:
    """`key=value, ...`, with short keys."""
    return ", ".join(f"{short_key(key, label)}={setting(value)}" for key, value in values.items())


def short_key(key: str, label: str = "") -> str:
    """Without its section, which says the least, or the `label` that the reader knows already."""
    for prefix in (f"algorithms.{label}.", "algorithms.", "environment."):
        if key.startswith(prefix):
            return key.removeprefix(prefix)
    return key
