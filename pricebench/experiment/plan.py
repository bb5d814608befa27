"""A whole experiment file: its overrides applied, its sweep expanded, every point validated."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pricebench.errors import InputError
from pricebench.experiment.catalog import locate
from pricebench.experiment.description import Experiment
from pricebench.experiment.overrides import parse_override, with_value
from pricebench.experiment.validation import validate
from pricebench.experiment.yaml_tree import read_file
from pricebench.located import Entries, find_key, interpret, lookup, place_of, spelling

ENVIRONMENT_FORMAT = 1
MAX_POINTS = 20_000
MAX_TASKS = 1_000_000

# A swept value as its column holds it: a number, or text (JSON for lists and mappings).
Cell = int | float | str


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
    tree = _read_mapping(path)
    if lookup(tree, "algorithms") is None and lookup(tree, "horizon") is None:
        tree = _around_environment(tree)
    tree = _inline_environment(tree)
    for key, value in map(parse_override, overrides):
        if isinstance(sweep := lookup(tree, "sweep"), dict) and find_key(sweep, key) is not None:
            # An override of a swept key picks that one value.
            tree = with_value(tree, f"sweep.{find_key(sweep, key)}", [value])
        else:
            tree = _inline_environment(with_value(tree, key, value))
    axes = _read_sweep(tree.pop(find_key(tree, "sweep"), None))
    points = [
        _point(tree, dict(zip(axes, choice, strict=True)))
        for choice in itertools.product(*axes.values())
    ]
    tasks = sum(p.experiment.replications * len(p.experiment.algorithms) for p in points)
    if tasks > MAX_TASKS:
        raise InputError(
            f"{path}: points times algorithms times replications is {tasks:,}; "
            f"the limit is {MAX_TASKS:,}. Split the experiment."
        )
    return Plan(points[0].experiment.name or path.stem, tuple(overrides), points)


def _read_mapping(path: Path) -> Any:
    tree = read_file(path)
    if not isinstance(tree, Entries):
        raise InputError(
            f"{path}, line 1: expected keys such as 'horizon:' and 'environment:'. "
            "`pricebench init` writes an example."
        )
    version = interpret(tree.pop("format_version", ENVIRONMENT_FORMAT))
    if version not in range(1, ENVIRONMENT_FORMAT + 1):
        raise InputError(
            f"{path} has format version {version}, and this pricebench reads up to "
            f"{ENVIRONMENT_FORMAT}. Upgrade pricebench."
        )
    return tree


def _around_environment(tree: Any) -> Any:
    """A file with an environment alone runs as a standard comparison on it."""
    standard = {"horizon": 20_000, "batch_size": 100, "replications": 20}
    for key, value in (standard | {"algorithms": ["ts-laplace", "greedy", "m3p"]}).items():
        tree = tree if lookup(tree, key) is not None else with_value(tree, key, value)
    return tree


def _inline_environment(tree: Any) -> Any:
    named = lookup(tree, "environment")
    if not isinstance(named, str):
        return tree
    path = place_of(named).folder / named
    if not path.is_file():
        raise InputError(
            f"{place_of(named)}: environment: there is no file {path}. "
            "Paths start from the file that names them."
        )
    environment = lookup(_read_mapping(path), "environment")
    if not isinstance(environment, dict):
        raise InputError(f"{path}, line 1: expected an 'environment:' key with its settings.")
    return with_value(tree, "environment", environment)


def _read_sweep(sweep: Any) -> dict[str, list[tuple[Cell, Any]]]:
    """Each swept key's values, as cells and as typed. Outer keys come before those inside."""
    if sweep is None:
        return {}
    if not isinstance(sweep, dict):
        raise InputError(f"{place_of(sweep)}: sweep: expected lines such as 'horizon: [10, 20]'.")
    axes = {}
    for key, values in sorted(sweep.items(), key=lambda entry: entry[0].count(".")):
        where = f"{place_of(key, place_of(values))}: sweep.{key}"
        if spelling(key) in ("", "name", "sweep"):
            raise InputError(f"{where}: this key cannot be swept. Remove it.")
        if not isinstance(values, list) or not values:
            raise InputError(f"{where}: expected a list of values, such as [1, 2].")
        cells = _cells(values)
        if len(set(cells)) < len(cells):
            raise InputError(f"{where}: a value is listed twice. Keep one.")
        axes[key] = list(zip(cells, values, strict=True))
    if (count := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(
            f"{place_of(next(iter(sweep)))}: sweep: {count:,} points; the limit is "
            f"{MAX_POINTS:,}. Sweep fewer values, or split the experiment."
        )
    return axes


def _cells(typed: list[Any]) -> list[Cell]:
    """One key's values as a column of one type."""
    values = interpret(typed)
    if all(type(value) in (int, float) and abs(value) < 2**53 for value in values):
        whole = all(value == int(value) for value in values)
        return [int(value) if whole else float(value) for value in values]
    return [
        str(text) if isinstance(text, str) else json.dumps(value, ensure_ascii=False)
        for text, value in zip(typed, values, strict=True)
    ]


def _point(tree: Any, choice: dict[str, tuple[Cell, Any]]) -> Point:
    for key, (_, value) in choice.items():
        tree = _inline_environment(with_value(tree, key, value))
    return Point({str(key): cell for key, (cell, _) in choice.items()}, validate(Experiment, tree))
