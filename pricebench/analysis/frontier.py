"""Arranges private algorithms as lines along epsilon."""

from collections import defaultdict
from typing import NamedTuple

from pricebench.analysis.comparison import run_identity
from pricebench.analysis.settings import Value, flatten
from pricebench.analysis.study import Entry, Study


class Line(NamedTuple):
    """Runs that differ in epsilon alone, whatever their labels."""

    mechanism: str
    variant: dict[str, Value]  # its other settings, where they are not every line's
    entries: list[Entry]  # in order of epsilon


class Frontier(NamedTuple):
    """The private algorithms of one environment and horizon."""

    held: dict[str, Value]  # the keys that they all share
    lines: list[Line]


def privacy_frontiers(study: Study) -> list[Frontier]:
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in study.entries:
        if entry.has("epsilon"):
            groups[entry.arena].append(entry)
    return [_frontier(entries) for entries in groups.values()]


def epsilon_of(entry: Entry) -> float:
    return float(entry.fact("epsilon").max())


def _frontier(entries: list[Entry]) -> Frontier:
    held = {k: v for k, v in entries[0].values.items() if all(e.values[k] == v for e in entries)}
    groups = defaultdict(list)
    for entry in {run_identity(entry): entry for entry in entries}.values():
        groups[frozenset(_line_settings(entry).items())].append(entry)
    shared = frozenset.intersection(*groups)
    lines = [
        Line(
            str(dict(settings)["mechanism"]),
            {key: value for key, value in sorted(settings - shared) if key != "mechanism"},
            sorted(own, key=epsilon_of),
        )
        for settings, own in groups.items()
    ]
    return Frontier(held, lines)


def _line_settings(entry: Entry) -> dict[str, Value]:
    settings, experiment = entry.series.settings, entry.stored.experiment
    follows = settings["learner_epsilon"] in ("epsilon", settings["epsilon"])
    varying = dict.fromkeys(["name", "epsilon", *(["learner_epsilon"] if follows else [])])
    return flatten(settings | varying | {key: experiment[key] for key in ("seed", "batch_size")})
