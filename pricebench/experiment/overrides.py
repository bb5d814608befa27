"""Sets dotted keys in a YAML tree, for `--set` and `sweep:`."""

from copy import copy
from typing import Any

from pricebench.errors import InputError, suggest
from pricebench.experiment.yaml_tree import MAX_DEPTH, read_text
from pricebench.located import Entries, Place, Text, find_key, lookup, place_of, spelling, text_at


def parse_override(override: str) -> tuple[Text, Any]:
    """The key and the value of `KEY=VALUE`."""
    typed, equals, value = override.partition("=")
    if not equals or not typed.strip():
        raise InputError(f"--set {override}: write it as KEY=VALUE, such as horizon=1000.")
    key = text_at(typed.strip(), Place(f"--set {override[:60]}"))
    return key, read_text(value.encode(errors="surrogateescape"), key.place)


def is_within(key: str, outer: str) -> bool:
    """Whether a dotted key is `outer`, or lies inside it."""
    return f"{spelling(key)}.".startswith(f"{spelling(outer)}.")


def with_value(tree: Any, key: str, value: Any) -> Any:
    """A copy of `tree` that holds `value` at `key`, and shares all the rest.

    In a list, a part of the key is an algorithm's label or a position from 0.
    """
    if key.count(".") >= MAX_DEPTH:
        raise InputError(f"{place_of(key)}: the key has more than {MAX_DEPTH} parts. Shorten it.")
    head, _, rest = key.partition(".")
    sweep = lookup(tree, "sweep") or {}
    if spelling(head) == "sweep" and rest and isinstance(sweep, dict):
        # The keys under `sweep` are dotted themselves.
        own = text_at(find_key(sweep, rest) or rest, place_of(key))
        others = {name: values for name, values in sweep.items() if name != own}
        return _set(tree, head, others | {own: value}, place_of(key))
    return _set(tree, key, value, place_of(key))


def _set(node: Any, key: str, value: Any, place: Place) -> Any:
    if not key:
        return value
    head, _, rest = key.partition(".")
    if isinstance(node, list):
        index, rest = _find_item(node, key, place)
        node = copy(node)
        node[index] = _set(node[index], rest, value, place)
        return node
    if not isinstance(node, dict):
        # A bare name stands for {type: name}, and a missing section starts empty.
        node = Entries() if node is None else Entries(type=node)
        node.place = place
    own = find_key(node, head)
    node = copy(node)
    own = text_at(head, place) if own is None else own
    node[own] = _set(node.get(own), rest, value, place)
    return node


def _find_item(items: list[Any], key: str, place: Place) -> tuple[int, str]:
    """The position that `key` begins with, and the rest of the key."""
    labels = {_label(item): index for index, item in enumerate(items)}
    names = {str(index): index for index in range(len(items))} | labels
    # Labels may hold dots, so the longest match wins.
    for name in sorted(names, key=len, reverse=True):
        if name and (key == name or key.startswith(f"{name}.")):
            return names[name], key[len(name) + 1 :]
    head = key.partition(".")[0]
    remedy = suggest(head, [name for name in labels if name] or map(str, range(len(items))[:10]))
    raise InputError(f"{place}: the list has no entry '{head:.60}'. {remedy}")


def _label(item: Any) -> str:
    if isinstance(item, dict):
        return str(lookup(item, "name") or lookup(item, "type") or "")
    return item if isinstance(item, str) and not item.lstrip("-.")[:1].isdigit() else ""
