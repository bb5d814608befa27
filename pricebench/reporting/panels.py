"""Chooses the lines that share a panel, for figures and for the terminal's charts alike.

A line is an algorithm. In a study of one algorithm it is a choice of settings instead.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from pricebench.analysis.settings import Value
from pricebench.analysis.study import Entry, Study
from pricebench.arrays import Floats
from pricebench.reporting.wording import settings

MAX_LINES = 10
LOG_RATIO = 20  # values that span this factor may get a logarithmic axis

T = TypeVar("T")


class TimePanel(NamedTuple):
    title: str
    lines: dict[str, Entry]


class KeyPanel(NamedTuple):
    title: str
    key: str
    lines: dict[str, list[Entry]]  # each along the key

    @property
    def values(self) -> list[Value]:
        """Ascending, if they are numbers."""
        found = dict.fromkeys(e.values[self.key] for line in self.lines.values() for e in line)
        return sorted(found, key=lambda value: float(value or 0)) if self.is_numeric else [*found]

    @property
    def is_numeric(self) -> bool:
        entries = (entry for line in self.lines.values() for entry in line)
        return all(isinstance(entry.values[self.key], int | float) for entry in entries)


def panels_over_time(study: Study) -> list[TimePanel]:
    if (label := study.only_label) and study.keys:
        shown = spread(study.entries, MAX_LINES)
        return [TimePanel(label, {settings(entry.values, label): entry for entry in shown})]
    return [
        TimePanel(settings(point.values), {e.label: e for e in point.ranked[:MAX_LINES]})
        for point in study.points
    ]


def panels_along(study: Study, key: str) -> list[KeyPanel]:
    """One for each choice of the other keys under which this one varies."""
    label, cuts = study.only_label, defaultdict[str, dict[str, list[Entry]]](dict)
    for entry in study.entries:
        held = settings({k: value for k, value in entry.values.items() if k != key}, label)
        title, name = (label, held) if label and held else (held, entry.label)
        cuts[title].setdefault(name, []).append(entry)
    panels = []
    for title, lines in cuts.items():
        ranked = sorted(lines, key=lambda name: _mean_regret(lines[name]))
        shown = spread(list(lines), MAX_LINES) if label else ranked[:MAX_LINES]
        if any(len(lines[name]) > 1 for name in shown):
            panels.append(KeyPanel(title, key, {name: lines[name] for name in shown}))
    return panels


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(index * (len(items) - 1) / max(count - 1, 1))] for index in range(count)]


def wants_log_axis(values: Floats) -> bool:
    """Whether ascending values are spaced more like a geometric series than an arithmetic one."""
    low, middle, high = values[0], values[(len(values) - 1) // 2], values[-1]
    return bool(low > 0 and high >= LOG_RATIO * low and middle < high / 4)


def _mean_regret(entries: list[Entry]) -> float:
    return sum(entry.regret.mean for entry in entries) / len(entries)
