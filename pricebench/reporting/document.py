"""A report before it has a format: sections of plain text, tables and charts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pricebench.arrays import Floats


class Group(NamedTuple):
    title: str  # may be empty
    rows: list[list[str]]


def grouped(rows: list[tuple[str, list[str]]]) -> list[Group]:
    """From rows, each with its group's title."""
    groups = defaultdict(list)
    for title, row in rows:
        groups[title].append(row)
    return [Group(*group) for group in groups.items()]


class Table(NamedTuple):
    header: list[str]  # a line break marks where a narrow format may break
    groups: list[Group]
    text_columns: Sequence[int] = (0,)  # the others hold numbers


class Chart(NamedTuple):
    """Lines for a terminal to draw. Other formats leave it out."""

    title: str
    lines: dict[str, tuple[Floats, Floats]]  # x and y, by label
    is_log: bool = False  # the x axis


class Listing(NamedTuple):
    """Text whose lines and spaces matter. Only a page has room for it."""

    title: str
    text: str


class Picture(NamedTuple):
    caption: str
    svg: bytes


Block = str | Table | Chart | Listing | Picture


class Section(NamedTuple):
    title: str
    blocks: list[Block]


class Document(NamedTuple):
    title: str
    warnings: list[str]
    lead: list[str]  # the conclusions
    sections: list[Section]
