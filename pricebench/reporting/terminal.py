"""A document as lines for a terminal. Labels and words wrap; numbers are never cut."""

from collections.abc import Iterator
from itertools import zip_longest

from rich import get_console
from rich.cells import cell_len
from rich.text import Text

from pricebench.reporting.document import Chart, Document, Table
from pricebench.reporting.terminal_chart import draw_chart
from pricebench.reporting.wording import printable

FILE_WIDTH = 100
MIN_TEXT_WIDTH = 9
VERDICT_STYLES = {"regressed": "bold red", "undecided": "yellow", "improved": "green"}


def to_terminal(document: Document, width: int) -> Text:
    lines = [*_wrapped(document.title, width, "bold")]
    for warning in document.warnings:
        lines += _wrapped(f"Warning: {warning}", width, "yellow")
    for sentence in document.lead:
        lines += _wrapped(sentence, width)
    for section in document.sections:
        lines += [Text(), *_wrapped(section.title, width, "bold")]
        for block in section.blocks:
            if isinstance(block, Table):
                lines += _table(block, width)
            elif isinstance(block, Chart):
                lines += [Text(), *_wrapped(block.title, width), *draw_chart(block, width)]
            elif isinstance(block, str):
                lines += _wrapped(block, width, "dim")
    return Text("\n").join(lines)


def _wrapped(text: str, width: int, style: str = "") -> list[Text]:
    return [Text(line, style) for line in _fold(printable(text), width)]


def _fold(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(get_console(), width)]


def _table(table: Table, width: int) -> Iterator[Text]:
    header = [[*map(printable, name.split("\n"))] for name in table.header]
    depth = max(map(len, header))
    heads = list(zip(*([""] * (depth - len(name)) + name for name in header), strict=True))
    groups = [(g.title, [[*map(printable, row)] for row in g.rows]) for g in table.groups]
    everything = [*heads, *(row for _, rows in groups for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*everything, strict=True)]
    is_crowded = len(widths) > 2 and sum(widths) + 2 * (len(widths) - 1) > width
    gap = " " if is_crowded else "  "
    for _ in range(sum(widths) + len(gap) * (len(widths) - 1) - width):
        widest = max(table.text_columns, key=widths.__getitem__)
        widths[widest] -= widths[widest] > MIN_TEXT_WIDTH

    def lines(row: list[str]) -> Iterator[str]:
        for parts in zip_longest(*map(_fold, row, widths), fillvalue=""):
            pads = (" " * (room - cell_len(part)) for part, room in zip(parts, widths, strict=True))
            cells = (
                part + pad if index in table.text_columns else pad + part
                for index, (part, pad) in enumerate(zip(parts, pads, strict=True))
            )
            yield gap.join(cells).rstrip()

    yield from (Text(line, "dim") for head in heads for line in lines(list(head)))
    for title, rows in groups:
        yield from _wrapped(f"{title}:", width, "cyan") if title else ()
        for row in rows:
            yield from (Text(line, VERDICT_STYLES.get(row[-1], "")) for line in lines(row))
