"""One or more results folders, arranged for comparison: points, and algorithms' entries at each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pricebench.analysis.estimates import Estimate, mean_of
from pricebench.analysis.settings import Value, differing_settings
from pricebench.arrays import Floats
from pricebench.results.folder import Folder
from pricebench.results.manifest import Series, StoredPoint

if TYPE_CHECKING:
    from pricebench.analysis.curves import Curve

FOLDER = "folder"  # the key of last resort for telling points apart
MAX_KEYS = 3
MAX_VALUE_LENGTH = 30


@dataclass(eq=False)
class Entry:
    """One algorithm's finished replications at one point of one folder."""

    label: str
    values: dict[str, Value]  # its point's
    folder: Folder
    place: int  # of its point in the folder
    curve: "Curve | None" = None

    @property
    def stored(self) -> StoredPoint:
        return self.folder.manifest.points[self.place]

    @property
    def series(self) -> Series:
        return self.stored.algorithms[self.label]

    @property
    def horizon(self) -> int:
        return self.stored.experiment["horizon"]

    @property
    def environment(self) -> dict[str, Any]:
        return self.stored.experiment["environment"]

    @cached_property
    def arena(self) -> tuple[str, int]:
        """The environment and horizon. Regret can be compared where these are equal."""
        return json.dumps(self.environment, sort_keys=True), self.horizon

    @cached_property
    def replications(self) -> list[int]:
        return sorted(self.series.finished)

    @cached_property
    def regrets(self) -> Floats:
        """Each replication's cumulative regret at the horizon."""
        return self.fact("cumulative_regret")

    @property
    def profits(self) -> Floats:
        """Each replication's expected profit."""
        return self.fact("optimal_profit") - self.regrets

    @cached_property
    def regret(self) -> Estimate:
        return mean_of(self.regrets)

    @cached_property
    def optimal_profit(self) -> float:
        return float(self.fact("optimal_profit").mean())

    @property
    def share_of_optimal(self) -> float | None:
        """None where the optimum is a loss, whose share would rank the larger loss first."""
        return 1 - self.regret.mean / self.optimal_profit if self.optimal_profit > 0 else None

    def has(self, fact: str) -> bool:
        return fact in next(iter(self.series.finished.values()))

    def fact(self, name: str) -> Floats:
        finished = self.series.finished
        return np.array([finished[number].get(name, np.nan) for number in self.replications])


@dataclass
class Point:
    """Entries that ran under the same settings."""

    values: dict[str, Value]  # by key of the study
    entries: list[Entry] = field(default_factory=list)

    @property
    def ranked(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: entry.regret.mean)


@dataclass
class Study:
    folders: list[Folder]
    keys: list[str]  # the settings that tell its points apart
    points: list[Point]  # those with a finished replication
    differing: list[dict[str, Value]]  # by folder
    problems: list[str]  # why it is incomplete

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(folder.manifest.name for folder in self.folders))

    @property
    def entries(self) -> list[Entry]:
        return [entry for point in self.points for entry in point.entries]

    @cached_property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(entry.label for entry in self.entries))

    @property
    def only_label(self) -> str:
        """The label in a study of one algorithm; otherwise empty."""
        return self.labels[0] if len(self.labels) == 1 else ""


def arrange(folders: Sequence[Folder], problems: Sequence[str] = ()) -> Study:
    """A study of what the manifests call finished. It reads no rows."""
    differing = differing_settings([folder.manifest for folder in folders])
    swept = list(dict.fromkeys(key for folder in folders for key in folder.manifest.swept_keys))
    unswept = {key: None for settings in differing for key in settings if key not in swept}
    is_brief = len(unswept) <= MAX_KEYS and all(
        len(str(settings.get(key))) <= MAX_VALUE_LENGTH for settings in differing for key in unswept
    )
    keys = [*unswept, *swept] if is_brief else [FOLDER, *swept]
    points = _gather(folders, differing, keys)
    if any(map(_is_ambiguous, points)):
        keys = [FOLDER, *keys]
        points = _gather(folders, differing, keys)
    return Study(list(folders), keys, points, differing, [*problems, *_unfinished(folders)])


def _gather(
    folders: Sequence[Folder], differing: list[dict[str, Value]], keys: list[str]
) -> list[Point]:
    points: dict[tuple[Value, ...], Point] = {}
    for folder, settings in zip(folders, differing, strict=True):
        for place, stored in enumerate(folder.manifest.points):
            known = {FOLDER: str(folder.path)} | settings | stored.values
            values = {key: known.get(key) for key in keys}
            point = points.setdefault(tuple(values.values()), Point(values))
            labels = [label for label, series in stored.algorithms.items() if series.finished]
            point.entries += [Entry(label, values, folder, place) for label in labels]
    found = [point for point in points.values() if point.entries]
    # A shell loop's folders and a sweep's later additions come in any order.
    for key in reversed(keys):
        cells = [point.values[key] for point in found]
        is_text = any(isinstance(cell, str) for cell in cells)
        places = {c: i if is_text else c for i, c in enumerate(dict.fromkeys(cells))}
        found.sort(key=lambda point: float(places[point.values[key]] or 0))
    return found


def _is_ambiguous(point: Point) -> bool:
    if point.entries[0].folder is point.entries[-1].folder:
        return False
    labels = {entry.label for entry in point.entries}
    return len(labels) < len(point.entries) or len({e.arena for e in point.entries}) > 1


def _unfinished(folders: Sequence[Folder]) -> Iterator[str]:
    for folder in folders:
        manifest = folder.manifest
        done = sum(len(s.finished) for point in manifest.points for s in point.algorithms.values())
        if done < manifest.planned:
            yield (
                f"{folder.path} is incomplete: {done:,} of {manifest.planned:,} replications are "
                "finished, and only those count. If it has stopped, run it again to resume."
            )
