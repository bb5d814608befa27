"""Reads YAML into located text, lists and mappings, within limits of size and depth."""

import gc
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from pricebench.errors import InputError
from pricebench.located import Entries, Items, Place, Text, text_at

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 32
MAX_VALUES = 2_000_000  # an alias counts as what it stands for, and long text as several

# What people type, or paste from a page, that YAML rejects.
_CAUSES = {
    rb"^ *\t": "Indent with spaces, not tabs.",
    rb"\xc2\xa0": "The line holds a no-break space. Retype its spaces.",
    rb"^```": "Remove the Markdown fence.",
    rb"^ *(\w+:\S|-[a-zA-Z{]|\w+ *=)": "Write 'key: value' or '- item', with the space.",
    rb"\[[^]]*$|\{[^}]*$": "Close the bracket, or put commas between its entries.",
}
_NULLS = ("", "~", "null", "Null", "NULL")
_STRING_TAG = "tag:yaml.org,2002:str"
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_file(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MiB, the limit for YAML.")
    return read_text(content, Place(str(path), 1, path.parent))


def read_text(content: bytes, origin: Place) -> Any:
    """The one document in `content`. Places carry line numbers if `origin` has one."""
    was_collecting = gc.isenabled()
    gc.disable()  # a large tree has no cycles, and looking for them would take half the time
    try:
        return _Builder(yaml.parse(content, _Parser), origin).document()
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, content, origin)) from None
    except yaml.reader.ReaderError as error:
        place = origin._replace(line=origin.line and content.count(b"\n", 0, error.position) + 1)
        raise InputError(f"{place}: not readable as text. Save it as UTF-8.") from None
    finally:
        if was_collecting:
            gc.enable()


def _explain(error: Any, content: bytes, origin: Place) -> str:
    """The parser often stumbles a line after the mistake, so that line is looked at too."""
    lines, last = content.splitlines(), error.problem_mark.line
    first = error.context_mark.line if "simple key" in (error.context or "") else last
    remedy = "Check the indentation and brackets, and quote text that holds ': ' or '#'."
    for number, (pattern, cause) in product((first, first - 1), _CAUSES.items()):
        if 0 <= number < len(lines) and re.search(pattern, lines[number][:200]):
            first, remedy = number, cause
            break
    place = origin._replace(line=origin.line and first + 1)
    return f"{place}: not valid YAML ({error.problem}). {remedy}"


class _Builder:
    def __init__(self, events: Iterator[Any], origin: Place) -> None:
        self.events = events
        self.origin = self.place = origin
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # the node, its size and its height
        self.values = 0
        self.deepest = 0

    def document(self) -> Any:
        root = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self.events), depth=0)
                if root is not None and node is not None:
                    raise InputError(f"{self._place(event)}: a second document. Remove the '---'.")
                root = node if root is None else root
        return root

    def _place(self, event: Any) -> Place:
        """The values of one line share one."""
        if self.origin.line and self.place.line != event.start_mark.line + 1:
            self.place = self.origin._replace(line=event.start_mark.line + 1)
        return self.place

    def _count(self, values: int, depth: int, place: Place) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise InputError(f"{place}: nested more than {MAX_DEPTH} levels deep. Flatten it.")
        if self.values > MAX_VALUES:
            raise InputError(
                f"{place}: more than {MAX_VALUES:,} values, counting aliases in full. "
                "Move long tables to a CSV file."
            )

    def _node(self, event: Any, depth: int) -> Any:
        node: Any
        place = self._place(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"{place}: no anchor '&{event.anchor}' is complete before this.")
            node, size, height = self.anchors[event.anchor]
            self._count(size, depth + height, place)
            return node
        before, around, self.deepest = self.values, self.deepest, depth
        self._count(1 + len(getattr(event, "value", "")) // 20, depth, place)
        if isinstance(event, yaml.ScalarEvent):
            node = text_at(event.value, place, bool(event.style) or event.tag == _STRING_TAG)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(self._children(depth))
        else:
            node = self._mapping(list(self._children(depth)), place)
        node.place = place
        if node in _NULLS and not node.quoted:
            node = None
        if event.anchor:
            self.anchors[event.anchor] = (node, self.values - before, self.deepest - depth)
        self.deepest = max(self.deepest, around)
        return node

    def _children(self, depth: int) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, children: list[Any], place: Place) -> Entries:
        entries, lines = Entries(), dict[str, int | None]()
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                raise InputError(f"{place}: a key here is empty or is not plain text. Name it.")
            if key in entries:
                first = f", first on line {lines[key]}" if lines[key] else ""
                raise InputError(f"{key.place}: '{key}' is given twice{first}. Keep one.")
            entries[key], lines[key] = value, key.place.line
        merged = entries.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise InputError(f"{place}: '<<' takes a mapping, or a list of mappings.")
            entries.update({key: value for key, value in defaults.items() if key not in entries})
        return entries
