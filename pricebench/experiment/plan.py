"""A whole experiment file: its overrides applied, its sweep expanded, every point validated."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pricebench.environments.settings.environment import Environment
from pricebench.errors import InputError
from pricebench.experiment.catalog import locate
from pricebench.experiment.description import Experiment
from pricebench.experiment.document import edited, read_document
from pricebench.experiment.overrides import is_within, parse_override, with_value
from pricebench.experiment.sweep import Cell, Choice, read_sweep
from pricebench.experiment.validation import validate
from pricebench.located import find_key, place_of

MAX_TASKS = 1_000_000
MAX_PLAN_VALUES = 20_000_000  # over all points, since the manifest spells each one out


@dataclass(frozen=True)
class Point:
    values: dict[str, Cell]  # by swept key
    experiment: Experiment


@dataclass(frozen=True)
class Plan:
    name: str
    overrides: tuple[str, ...]
    points: list[Point]

    @property
    def swept_keys(self) -> list[str]:
        return list(self.points[0].values)

    @property
    def task_count(self) -> int:
        """Replications, over all algorithms and points."""
        return sum(p.experiment.replications * len(p.experiment.algorithms) for p in self.points)

    def customers(self, tasks: Iterable[tuple[int, str, int]]) -> int:
        """How many these tasks serve. A task begins with its point's number."""
        return sum(self.points[task[0]].experiment.horizon for task in tasks)

    @property
    def default_folder(self) -> Path:
        """`results/<name>`, with the overrides in the name so that shell loops do not collide."""
        wanted = ",".join([self.name, *sorted(self.overrides)])
        safe = re.sub(r"[^\w.,=+-]+|^\.", "_", wanted)[:60]
        if safe != wanted:
            safe += "-" + hashlib.sha256(wanted.encode(errors="replace")).hexdigest()[:8]
        return Path("results", safe)


def load_plan(experiment: str | Path, overrides: Sequence[str] = ()) -> Plan:
    """Read an experiment by path or shipped name, with `KEY=VALUE` overrides."""
    path = locate(experiment)
    tree, edits = read_document(path), []
    for key, value in map(parse_override, overrides):
        if is_within(key, "sweep"):
            tree = with_value(tree, key, value)
        else:
            edits.append((key, value))
    axes = read_sweep(tree.pop(find_key(tree, "sweep"), None), picks=edits)
    # A swept value would wipe out an override of something inside it, so that one comes later.
    later = []
    for key, value in edits:
        if find_key(axes, key):
            continue
        if any(is_within(key, swept) for swept in axes):
            later.append((key, value))
        else:
            tree = edited(tree, key, value)
    points = list(_points(tree, axes, later))
    plan = Plan(points[0].experiment.name or path.stem, tuple(overrides), points)
    if plan.task_count > MAX_TASKS:
        raise InputError(
            f"{path}: points times algorithms times replications is {plan.task_count:,}; "
            f"the limit is {MAX_TASKS:,}. Split the experiment."
        )
    return plan


def _points(
    base: Any, axes: dict[str, list[Choice]], later: list[tuple[Any, Any]]
) -> Iterator[Point]:
    count = math.prod(map(len, axes.values()))
    environments: dict[tuple[Cell, ...], Environment] = {}
    for choices in itertools.product(*axes.values()):
        values = {str(key): choice.cell for key, choice in zip(axes, choices, strict=True)}
        edits = [*zip(axes, (choice.typed for choice in choices), strict=True), *later]
        tree = base
        for key, value in sorted(edits, key=lambda edit: edit[0].count(".")):
            tree = edited(tree, key, value)
        # Points share one environment where they can, and so share what is computed from it.
        market = tuple(cell for key, cell in values.items() if is_within(key, "environment"))
        if market in environments:
            tree = with_value(tree, "environment", environments[market])
        elif (size := _size(tree)) * count > MAX_PLAN_VALUES:
            raise InputError(
                f"{place_of(next(iter(axes), tree))}: sweep: {count:,} points of {size:,} values "
                f"each; the limit is {MAX_PLAN_VALUES:,} in all. Split the experiment."
            )
        experiment = validate(Experiment, tree)
        environments[market] = experiment.environment
        yield Point(values, experiment)


def _size(node: Any) -> int:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return 1 + sum(map(_size, children))
