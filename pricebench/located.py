"""Text, lists and mappings that remember where they were typed, for error messages.

Scalars stay text until a setting says what it expects, so the product `010` keeps its zero
while `horizon: 1e5` becomes a number.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Place(NamedTuple):
    source: str
    line: int | None = None
    folder: Path = Path()  # paths typed here are relative to it

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"


NOWHERE = Place("the settings")


class Text(str):
    __slots__ = ("place", "quoted")  # there can be millions
    place: Place
    quoted: bool


class Items(list[Any]):
    place = NOWHERE


class Entries(dict[str, Any]):
    """A mapping. Its keys are `Text`, with places of their own."""

    place = NOWHERE


def text_at(typed: str, place: Place, quoted: bool = False) -> Text:
    text = Text(typed)
    text.place, text.quoted = place, quoted
    return text


def place_of(node: object, default: Place = NOWHERE) -> Place:
    return node.place if isinstance(node, Text | Items | Entries) else default


@lru_cache(maxsize=1024)
def spelling(key: str) -> str:
    """One spelling for `Batch-Size` and `batch_size`."""
    return re.sub(r"[- ]", "_", key.strip().lower())


def find_key(mapping: dict[str, Any], key: str) -> str | None:
    """The mapping's own spelling of `key`."""
    alike = [own for own in mapping if spelling(own) == spelling(key)]
    return next((own for own in alike if own == key), alike[0] if alike else None)


def lookup(mapping: dict[str, Any], key: str) -> Any:
    own = find_key(mapping, key)
    return None if own is None else mapping[own]


def as_number(text: str) -> int | float | None:
    text = text.strip()
    if len(text) > 400 or not _NUMBER.fullmatch(text):
        return None
    return float(text) if any(mark in text for mark in ".eE") else int(text)


def interpret(node: Any) -> Any:
    """Plain Python values, for places where no setting says what to expect."""
    if isinstance(node, dict):
        return {str(key): interpret(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [interpret(item) for item in node]
    if not isinstance(node, Text):
        return node
    if node.quoted:
        return str(node)
    number = as_number(node)
    return {"true": True, "false": False}.get(node.lower(), str(node)) if number is None else number
