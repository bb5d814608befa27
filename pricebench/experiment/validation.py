"""Validates located YAML, and words each failure with its file, line, key and remedy."""

import re
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pricebench.errors import InputError, suggest
from pricebench.located import Place, find_key, place_of
from pricebench.settings import Problem, Settings

MAX_SHOWN = 5

Section = TypeVar("Section", bound=Settings)

_MESSAGES = {
    "model_type": "expected keys with values. Check the indentation, and the space after each ':'.",
    "list_type": "expected a list. Put its entries in brackets, with commas between them.",
    "too_short": "has too few entries. Give at least {min_length}.",
    "too_long": "has too many entries. Give at most {max_length}.",
    "greater_than": "must be above {gt:g}.",
    "greater_than_equal": "must be at least {ge:g}.",
    "less_than": "must be below {lt:,}.",
    "less_than_equal": "must be at most {le:,}.",
    "bool_parsing": "expected true or false.",
}


def validate(section: type[Section], tree: Any) -> Section:
    try:
        return section.model_validate(tree)
    except ValidationError as error:
        failures = error.errors(include_url=False)[:MAX_SHOWN]
        raise InputError("\n".join(_describe(failure, tree) for failure in failures)) from None


def _describe(failure: ErrorDetails, tree: Any) -> str:
    keys, context = failure["loc"], failure.get("ctx", {})
    if isinstance(problem := context.get("error"), Problem):
        keys, message = keys + problem.keys, str(problem)
    elif failure["type"] == "missing":
        keys, message = keys[:-1], f"the key '{keys[-1]}' is missing. Add it."
    elif failure["type"] == "literal_error":
        choices = re.findall("'([^']*)'", context["expected"])
        message = f"unknown value. {suggest(str(failure['input']), choices)}"
    elif failure["type"] in _MESSAGES:
        message = _MESSAGES[failure["type"]].format(**context)
    else:
        message = f"{failure['msg']}."
    place, path = _follow(tree, keys)
    return f"{place}: {path}: {message}" if path else f"{place}: {message}"


def _follow(node: Any, keys: tuple[str | int, ...]) -> tuple[Place, str]:
    """Where `keys` lead, passing over the labels that pydantic gives to members of a union."""
    place, path = place_of(node), ""
    for key in keys:
        if isinstance(node, list) and isinstance(key, int) and key < len(node):
            node, path = node[key], f"{path}[{key}]"
            place = place_of(node, place)
        elif isinstance(node, dict) and (own := find_key(node, str(key))) is not None:
            node, path = node[own], f"{path}.{own}"
            # A block starts on the line after its key; an override has a source of its own.
            at_key, at_value = place_of(own, place), place_of(node, place_of(own, place))
            is_block = not isinstance(node, str) and at_value.source == at_key.source
            place = at_key if is_block else at_value
    return place, path.removeprefix(".")
