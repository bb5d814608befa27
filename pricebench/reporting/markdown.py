"""A document as GitHub's Markdown."""

import re
from collections.abc import Iterator

from pricebench.reporting.document import Document, Table
from pricebench.reporting.wording import printable

# What could open markup, maths, an emoji code or a link anywhere, or a list at the start.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)")


def to_markdown(document: Document) -> str:
    parts = [f"# {_escape(document.title)}"]
    parts += [f"> **Warning:** {_escape(warning)}" for warning in document.warnings]
    parts += map(_escape, document.lead)
    for section in document.sections:
        parts.append(f"## {_escape(section.title)}")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append("\n".join(_table(block)))
            elif isinstance(block, str):
                parts.append(_escape(block))
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip())


def _table(table: Table) -> Iterator[str]:
    columns = range(len(table.header))
    yield _row([_escape(name.replace("\n", " ")) for name in table.header])
    yield _row([":--" if index in table.text_columns else "--:" for index in columns])
    for group in table.groups:
        if group.title:
            yield _row([f"**{_escape(group.title)}**", *[""] * (len(columns) - 1)])
        for row in group.rows:
            yield _row([_escape(row[i]) if i in table.text_columns else row[i] for i in columns])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
