"""A document's tables as LaTeX, to `\\input` into a paper that loads booktabs."""

import re
from collections.abc import Iterator

from pricebench.reporting.document import Document, Section, Table
from pricebench.reporting.wording import printable

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    # Braces keep these from being read as options of the `\\` before them.
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)


def to_latex(document: Document) -> str:
    comments = [document.title, *document.lead, r"Needs \usepackage{booktabs}."]
    lines = [f"% {_escape(comment)}" for comment in comments[:-1]] + [f"% {comments[-1]}"]
    lines += [rf"\par\textbf{{Warning:}} {_escape(warning)}" for warning in document.warnings]
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Table):
                lines += ["", *_float(section, block)]
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_ESCAPES))


def _float(section: Section, table: Table) -> Iterator[str]:
    notes = " ".join(block for block in section.blocks if isinstance(block, str))
    count = len(table.header)
    alignment = "".join("l" if index in table.text_columns else "r" for index in range(count))
    yield r"\begin{table}[htbp]"
    yield r"\centering\small"
    yield rf"\caption{{{_escape(f'{section.title}. {notes}'.strip())}}}"
    yield rf"\begin{{tabular}}{{{alignment}}}"
    yield r"\toprule"
    yield _row([_heading(name) for name in table.header])
    for group in table.groups:
        yield r"\midrule"
        if group.title:
            yield _row([rf"\multicolumn{{{count}}}{{l}}{{\textit{{{_escape(group.title)}}}}}"])
        for row in group.rows:
            cells = enumerate(map(_escape, row))
            yield _row([c if i in table.text_columns else _with_minus(c) for i, c in cells])
    yield r"\bottomrule"
    yield r"\end{tabular}"
    yield r"\end{table}"


def _heading(name: str) -> str:
    lines = r"\\".join(map(_escape, name.split("\n")))
    return rf"\shortstack[r]{{{lines}}}" if "\n" in name else lines


def _with_minus(cell: str) -> str:
    return re.sub("(?<!e)-", "$-$", cell)


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
