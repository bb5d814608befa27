import csv
import io
import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from pricebench.reporting.document import Chart, Document, Group, Section, Table
from pricebench.reporting.formats import ReportFormat
from pricebench.reporting.markdown import to_markdown
from pricebench.reporting.publish import Report
from pricebench.reporting.terminal import to_terminal
from pricebench.reporting.terminal_chart import HEIGHT, draw_chart
from pricebench.reporting.wording import number, printable, setting
from tests.invented import invent

LABELS = ["<b>&_%", "=1+1", "[red]a|b", r"$x^2$\q{~#", "*NO*", ":smile:", "010"]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    regrets = {label: [100.0 * n, 101.0 * n, 103.0 * n] for n, label in enumerate(LABELS, -1)}
    return Report([invent(tmp_path_factory.mktemp("hostile") / "r", regrets, format="csv")])


def rendered_texts(markdown):
    """The text of each paragraph and cell, which must hold no markup but bold."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    inlines = [token.children for token in tokens if token.type == "inline"]
    kinds = {child.type for children in inlines for child in children}
    assert kinds <= {"text", "strong_open", "strong_close"}
    return ["".join(child.content for child in children) for children in inlines]


def test_labels_stay_text_in_the_terminal(hostile):
    lines = hostile.for_terminal(80).plain.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert all(any(line.startswith(f"{label}  ") for line in lines) for label in LABELS)


def test_labels_stay_text_in_markdown(hostile):
    assert set(LABELS) <= set(rendered_texts(hostile.render("markdown").decode()))


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 .)-+=#>!<&;|\\`*_~[]():$@\n\x1b\u202e", min_size=1).filter(str.strip))
def test_any_text_survives_markdown(text):
    table = Table(["x", "y"], [Group(text, [[text, "1"]])])
    texts = rendered_texts(to_markdown(Document("t", [], [text], [Section("s", [table])])))
    shown = printable(text).strip()
    assert texts == ["t", shown, "s", "x", "y", shown, "", shown, "1"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab 価\x1b\n", min_size=1, max_size=200), st.integers(40, 100))
def test_a_long_label_wraps_and_numbers_stay_whole(label, width):
    table = Table(["x", "y"], [Group(label, [[label, "[1,234,567, 7,654,321]"]])])
    text = to_terminal(Document(label, [label], [], [Section("s", [table])]), width).plain
    assert max(map(cell_len, text.splitlines())) <= width
    assert "[1,234,567, 7,654,321]" in text
    assert "\x1b" not in text


def test_labels_stay_text_in_data_files(hostile):
    rows = list(csv.DictReader(io.StringIO(hostile.render("csv").decode())))
    assert [row["algorithm"] for row in rows] == ["'=1+1" if x == "=1+1" else x for x in LABELS]
    assert float(rows[0]["cumulative_regret"]) < 0  # a negative number is no formula
    assert [row["algorithm"] for row in json.loads(hostile.render("json"))["summary"]] == LABELS


def test_labels_stay_text_in_latex(hostile):
    text = hostile.render("latex").decode()
    assert r"\textless{}b\textgreater{}\&\_\% & 3 & $-$101 &" in text
    assert r"\$x\textasciicircum{}2\$\textbackslash{}q\{\textasciitilde{}\# &" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles(hostile, tmp_path):
    (tmp_path / "tables.tex").write_bytes(hostile.render("latex"))
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stdout


@pytest.mark.parametrize("format", ReportFormat)
def test_a_run_with_nothing_finished_says_so(tmp_path, format):
    text = Report([invent(tmp_path / "r", {"a": [np.nan]})]).render(format).decode()
    assert text == "algorithm\n" if format == "csv" else "incomplete" in text


def test_a_large_sweep_stays_short_and_its_data_whole(tmp_path):
    regrets = {"a": lambda values: [values["seed"]] * 2, "b": lambda values: [50, 51]}
    sweep = {"seed": list(range(120))}
    report = Report([invent(tmp_path / "r", regrets, replications=2, horizon=20, sweep=sweep)])
    text = report.for_terminal(80).plain
    assert len(text.splitlines()) < 200
    assert "b at 69 and a at 51" in text
    assert "12 of 120 points" in text
    assert "Mean cumulative regret by seed" in text
    assert report.render("csv").count(b"\n") == 1 + 240


def test_a_large_search_shows_its_best_settings(tmp_path):
    regrets = {"a": lambda values: [abs(values["batch_size"] - 40)] * 2}
    sweep = {"batch_size": list(range(1, 101))}
    report = Report([invent(tmp_path / "r", regrets, replications=2, horizon=20, sweep=sweep)])
    rows = report.for_terminal(80).plain.partition("\na:\n")[2].partition("\nShown")[0]
    assert [int(row.split()[0]) for row in rows.splitlines()] == list(range(28, 52))


def test_long_values_that_differ_in_the_middle_stay_apart():
    first, second = (setting(str([1] * 30 + [middle] + [1] * 30)) for middle in (2, 3))
    assert first != second
    assert len(first) < 50


def test_both_guarantees_are_stated_apart(tmp_path):
    def facts(label, values):
        quote = {"epsilon": 2, "best_private_profit": 9500}
        return {"both": quote | {"learner_epsilon": 0.5}, "quote": quote}.get(label, {})

    regrets = {"both": [700] * 2, "quote": [600] * 2, "open": [1] * 2}
    text = Report([invent(tmp_path / "r", regrets, facts=facts)]).for_terminal(80).plain
    rows = [line.split() for line in text.partition("Privacy")[2].splitlines()]
    assert rows[3:5] == [["quote", "2", "none", "600", "100"], ["both", "2", "0.5", "700", "200"]]
    assert "open" not in text.partition("Privacy")[2]


def test_stock_names_its_bound(tmp_path):
    facts = {"stock_outs": 2, "sold_out_customers": 345}
    text = Report([invent(tmp_path / "r", {"a": [1, 2]}, facts=lambda *_: facts)]).render("table")
    assert b"fluid bound" in text
    assert b"345" in text


def test_the_chart_puts_each_line_where_it_belongs():
    x = np.array([0.0, 100])
    chart = Chart("", {"rising": (x, np.array([0.0, 12])), "flat": (x, np.array([6.0, 6]))})
    lines = [line.plain.partition("|")[2] for line in draw_chart(chart, 60)][:HEIGHT]
    assert lines[-1].startswith("*")
    assert lines[0].endswith("*")
    assert [row for row, line in enumerate(lines) if "o" in line] == [HEIGHT // 2]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (1234.5, "1,234"),
        (99.96, "100"),
        (-0.5, "-0.500"),
        (2e12, "2.00e+12"),
        (None, "n/a"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text
