"""An experiment file as a tree, with the environment file that it names put in place."""

from pathlib import Path
from typing import Any

from pricebench.environments.settings.environment import Environment
from pricebench.errors import InputError, suggest, unknown_version
from pricebench.experiment.description import Experiment
from pricebench.experiment.overrides import with_value
from pricebench.experiment.yaml_tree import read_file
from pricebench.located import Entries, as_number, interpret, lookup, place_of, spelling
from pricebench.settings import Problem, named_file

ENVIRONMENT_FORMAT = 1

# What a file with an environment alone runs.
STANDARD_COMPARISON = {
    "horizon": 20_000,
    "batch_size": 100,
    "replications": 20,
    "algorithms": ["ts-laplace", "greedy", "m3p"],
}


def read_document(path: Path) -> Any:
    tree = _read_mapping(path)
    if lookup(tree, "algorithms") is None and lookup(tree, "horizon") is None:
        for key, value in STANDARD_COMPARISON.items():
            tree = tree if lookup(tree, key) is not None else with_value(tree, key, value)
    return _inline_environment(tree)


def edited(tree: Any, key: str, value: Any) -> Any:
    """`with_value`, where the value may name another environment file."""
    return _inline_environment(with_value(tree, key, value))


def _read_mapping(path: Path) -> Any:
    tree = read_file(path)
    if not isinstance(tree, Entries):
        raise InputError(
            f"{path}, line 1: expected keys such as 'horizon:' and 'environment:'. "
            "`pricebench init` writes an example."
        )
    version = interpret(tree.pop("format_version", ENVIRONMENT_FORMAT))
    if as_number(str(version)) not in range(1, ENVIRONMENT_FORMAT + 1):
        raise unknown_version(path, version, ENVIRONMENT_FORMAT)
    # Checked here for an environment file's sake: only one of its keys is read later.
    known = [*Experiment.model_fields, "sweep"]
    for key in tree:
        if spelling(key) not in known:
            is_inner = spelling(key) in Environment.model_fields
            remedy = (
                "Indent it under 'environment:'." if is_inner else suggest(spelling(key), known)
            )
            raise InputError(f"{place_of(key)}: {key:.60}: unknown key. {remedy}")
    return tree


def _inline_environment(tree: Any) -> Any:
    named = lookup(tree, "environment")
    if not isinstance(named, str):
        return tree
    try:
        path = named_file(named)
    except Problem as problem:
        raise InputError(f"{place_of(named)}: environment: {problem}") from None
    environment = lookup(_read_mapping(path), "environment")
    if not isinstance(environment, dict):
        raise InputError(f"{path}, line 1: expected an 'environment:' key with its settings.")
    return with_value(tree, "environment", environment)
