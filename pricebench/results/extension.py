"""Describes a plan as a manifest, and decides whether it may join the results already there."""

import platform
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from pricebench import __version__
from pricebench.experiment.overrides import is_within
from pricebench.experiment.plan import Plan, Point
from pricebench.results.manifest import Manifest, Series, StoredPoint, TableFormat
from pricebench.sources import fingerprint


def describe(plan: Plan, table_format: TableFormat) -> Manifest:
    libraries = {name: version(name) for name in ("numba", "numpy", "pyarrow", "scipy")}
    return Manifest(
        name=plan.name,
        format=table_format,
        source=fingerprint(),
        versions={"pricebench": __version__, "python": platform.python_version()} | libraries,
        points=[_describe_point(point) for point in plan.points],
    )


def _describe_point(point: Point) -> StoredPoint:
    experiment = point.experiment
    settings = experiment.model_dump(mode="json", exclude={"name", "replications"})
    return StoredPoint(
        values=point.values,
        algorithms={
            algorithm.label: Series(settings=own, replications=experiment.replications)
            for algorithm, own in zip(
                experiment.algorithms, settings.pop("algorithms"), strict=True
            )
        },
        experiment=settings,
        products=experiment.environment.product_labels,
        contexts=experiment.environment.context_labels,
        batches_per_row=experiment.batches_per_row,
        rows=experiment.rows,
    )


def differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The dotted keys at which two settings differ, with both values."""
    if isinstance(old, dict) and isinstance(new, dict) and old.get("type") == new.get("type"):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif old != new:
        yield path, old, new


def conflicts(stored: Manifest, wanted: Manifest) -> list[str]:
    """Why `wanted` cannot join `stored`; empty if it only adds to it."""
    if set(stored.swept_keys) != set(wanted.swept_keys):
        return [f"the swept keys were {stored.swept_keys} and are now {wanted.swept_keys}"]
    reasons = [
        f"the values of {key} change between numbers and text"
        for key, value in stored.points[0].values.items()
        if isinstance(value, str) != isinstance(wanted.points[0].values[key], str)
    ]
    if stored.format != wanted.format:
        reasons.append(f"the format was {stored.format} and is now {wanted.format}")
    if stored.source != wanted.source:
        reasons.append("pricebench's own code has changed")
    known = {point.key: point for point in stored.points}
    pairs = [(known[point.key], point) for point in wanted.points if point.key in known]
    reasons += [reason for old, new in pairs for reason in _changes(old, new, swept=[])]
    # What no point has in common is compared across points, which differ in their swept keys.
    compared = {label for old, new in pairs for label in old.algorithms.keys() & new.algorithms}
    swept = [_settings_path(key, wanted.points[0]) for key in wanted.swept_keys]
    olds = {label: point for point in stored.points for label in point.algorithms}
    news = {label: point for point in wanted.points for label in point.algorithms}
    for label in sorted((olds.keys() & news) - compared):
        reasons += _changes(olds[label], news[label], swept)
    if not pairs:
        reasons += _changes(stored.points[0], wanted.points[0], swept)
    return list(dict.fromkeys(reasons))


def merge(stored: Manifest, wanted: Manifest) -> list[int]:
    """Add what `wanted` asks for to `stored`; return where each of its points now stands."""
    places = {point.key: index for index, point in enumerate(stored.points)}
    for point in stored.points:
        # What nobody asks for any more is kept as far as it got, and is not missing.
        point.algorithms = {label: s for label, s in point.algorithms.items() if s.finished}
        for series in point.algorithms.values():
            series.replications = len(series.finished)
    for point in wanted.points:
        if point.key not in places:
            places[point.key] = len(stored.points)
            stored.points.append(point.model_copy(update={"algorithms": {}}))
        algorithms = stored.points[places[point.key]].algorithms
        for label, asked in point.algorithms.items():
            series = algorithms.setdefault(label, asked)
            series.replications = len(series.finished.keys() | range(asked.replications))
    return [places[point.key] for point in wanted.points]


def _changes(old: StoredPoint, new: StoredPoint, swept: list[str]) -> Iterator[str]:
    labels = old.algorithms.keys() & new.algorithms.keys()
    for path, before, after in differences(_settings(old, labels), _settings(new, labels)):
        if any(is_within(path, key) or is_within(key, path) for key in swept):
            continue
        if code := re.fullmatch(r"algorithms\.(.*)\.plugin_(source\.\w+|imports)", path):
            yield f"the code of the plug-in '{code[1]}' has changed"
        else:
            yield f"{path} was {before!r:.60} and is now {after!r:.60}"


def _settings(point: StoredPoint, labels: set[str]) -> dict[str, Any]:
    algorithms = {label: point.algorithms[label].settings for label in sorted(labels)}
    return point.experiment | {"algorithms": algorithms}


def _settings_path(key: str, point: StoredPoint) -> str:
    """A swept key as `differences` spells it: an algorithm goes by its label, not its position."""
    parts, labels = key.split("."), list(point.algorithms)
    if parts[0] == "algorithms" and parts[1:2] and parts[1] not in labels and parts[1].isdigit():
        parts[1] = labels[int(parts[1])]
    return ".".join(parts)
