"""Cuts through a study along one key, and the privacy frontier."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from pricebench.analysis.comparison import run_identity
from pricebench.analysis.settings import Value, flatten
from pricebench.analysis.study import Entry, Point, Study
from pricebench.analysis.summary import guarantee

T = TypeVar("T")


class Cut(NamedTuple):
    """Points that differ in one key alone."""

    key: str
    held: dict[str, Value]  # the other keys
    points: list[Point]

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(point.values[self.key], int | float) for point in self.points)

    def lines(self) -> dict[str, list[Entry]]:
        """Each algorithm's entries along the cut."""
        lines = defaultdict(list)
        for point in self.points:
            for entry in point.entries:
                lines[entry.label].append(entry)
        return lines


class Frontier(NamedTuple):
    """The private algorithms of one environment and horizon."""

    held: dict[str, Value]  # the keys that they all share
    lines: dict[str, list[Entry]]  # each in order of epsilon


def cuts_along(study: Study, key: str) -> list[Cut]:
    others = [other for other in study.keys if other != key]
    groups = defaultdict(list)
    for point in study.points:
        groups[tuple(point.values[other] for other in others)].append(point)
    return [
        Cut(key, dict(zip(others, held, strict=True)), points)
        for held, points in groups.items()
        if len(points) > 1
    ]


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(index * (len(items) - 1) / max(count - 1, 1))] for index in range(count)]


def privacy_frontiers(study: Study) -> list[Frontier]:
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in study.entries:
        if entry.has("epsilon"):
            groups[entry.arena].append(entry)
    return [_frontier(entries) for entries in groups.values()]


def _frontier(entries: list[Entry]) -> Frontier:
    held = {k: v for k, v in entries[0].values.items() if all(e.values[k] == v for e in entries)}
    entries = list({(entry.label, run_identity(entry)): entry for entry in entries}.values())
    entries.sort(key=lambda entry: guarantee(entry, "epsilon") or 0)
    levels = Counter(label for label, _ in {(e.label, guarantee(e, "epsilon")) for e in entries})
    # A label that keeps one epsilon shares a line with the labels that differ in that alone.
    lines: dict[str, dict[frozenset[tuple[str, Value]], list[Entry]]] = defaultdict(dict)
    for entry in entries:
        settings = _line_settings(entry)
        name = entry.label if levels[entry.label] > 1 else str(settings.get("mechanism"))
        lines[name].setdefault(frozenset(settings.items()), []).append(entry)
    named = {}
    for name, variants in lines.items():
        for variant, line in variants.items():
            own = sorted(variant - frozenset.intersection(*variants), key=str)
            named[", ".join([name, *(f"{key}={value}" for key, value in own)])] = line
    return Frontier(held, named)


def _line_settings(entry: Entry) -> dict[str, Value]:
    """What stays the same along a line."""
    learner = guarantee(entry, "learner_epsilon")
    follows = learner == guarantee(entry, "epsilon")
    varying = {
        "name": None,
        "epsilon": None,
        "learner_epsilon": None if follows else learner or "none",
    }
    shared = {key: entry.stored.experiment[key] for key in ("seed", "batch_size")}
    return flatten(entry.series.settings | varying | shared)
