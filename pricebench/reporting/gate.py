"""The gate's verdict as a document."""

import json
from collections import Counter
from collections.abc import Iterator

from pricebench.analysis.gate import Gate, Outcome
from pricebench.analysis.regression import Status, large_rise
from pricebench.analysis.summary import Record
from pricebench.reporting.document import Document, Section, Table, grouped
from pricebench.reporting.markdown import to_markdown
from pricebench.reporting.terminal import FILE_WIDTH, to_terminal
from pricebench.reporting.wording import counted, interval, listed, number, settings

MAX_ROWS = 40
MAX_NAMED = 5
TITLES = {0: "passed", 1: "failed", 3: "undecided"}


def render_gate(gate: Gate, text_format: str) -> bytes:
    if text_format == "json":
        rows = [gate.record(outcome) for outcome in gate.outcomes]
        tree = {"verdict": TITLES[gate.exit_code], "tolerance": gate.tolerance, "algorithms": rows}
        return f"{json.dumps(tree, indent=1)}\n".encode()
    if text_format == "markdown":
        return to_markdown(gate_document(gate)).encode()
    return f"{to_terminal(gate_document(gate), FILE_WIDTH).plain}\n".encode()


def gate_document(gate: Gate) -> Document:
    shown = gate.outcomes
    if len(shown) > MAX_ROWS:
        shown = [outcome for status in Status for outcome in gate.having(status)][:MAX_ROWS]
    rows = [(settings(outcome.values), _row(gate.record(outcome))) for outcome in shown]
    header = [
        "algorithm",
        "n",
        "baseline",
        "now",
        "change",
        "95% interval\nof the change",
        "status",
    ]
    section = Section(
        "Mean cumulative regret", [Table(header, grouped(rows), (0, 6)), " ".join(_notes(gate))]
    )
    title = f"{gate.name}: regret check {TITLES[gate.exit_code]}"
    return Document(title, [], list(_lead(gate)), [section])


def _row(record: Record) -> list[str]:
    return [
        record["algorithm"],
        f"{record['replications']:,}",
        number(record["baseline_regret"]),
        number(record["cumulative_regret"]),
        _change(record),
        interval(record["difference_low"], record["difference_high"]),
        record["status"],
    ]


def _change(record: Record) -> str:
    share = record["relative_change"]
    if share is None or abs(share) >= 100:
        return "+" * (record["difference"] > 0) + number(record["difference"])
    return f"{share:+.1%}" if share else "0%"


def _lead(gate: Gate) -> Iterator[str]:
    for status in (Status.REGRESSED, Status.IMPROVED):
        for outcome in gate.having(status)[:MAX_NAMED]:
            record = gate.record(outcome)
            yield (
                f"{_name(outcome)} {status}: mean regret went from "
                f"{number(record['baseline_regret'])} to {number(record['cumulative_regret'])} "
                f"({_change(record)})."
            )
    if undecided := gate.having(Status.UNDECIDED):
        needed = max(gate.record(outcome)["replications_needed"] for outcome in undecided)
        yield (
            f"There are too few replications to tell for {listed([*map(_name, undecided)])}. "
            f"About {needed:,} would do, if the baseline has as many."
        )
    counts = Counter(outcome.status for outcome in gate.outcomes)
    if counts[Status.IDENTICAL] == len(gate.outcomes):
        yield "Every number is identical to the baseline's."
    else:
        tally = listed([f"{counts[status]:,} {status}" for status in Status if counts[status]])
        yield f"Of {counted(len(gate.outcomes), 'result')}: {tally}."


def _notes(gate: Gate) -> Iterator[str]:
    if len(gate.outcomes) > MAX_ROWS:
        yield f"Shown: the {MAX_ROWS} most pressing; --format json has them all."
    yield (
        f"A pass finds no sign of a rise beyond the tolerance of {100 * gate.tolerance:g}%, and "
        f"rules out a rise of {large_rise(gate.tolerance):.0%}."
    )
    if not all(outcome.samples.paired for outcome in gate.outcomes):
        yield "The seed is not the baseline's, so the test is unpaired."
    changed = {f"{each.label}.{key}" for each in gate.outcomes for key in each.changed_settings}
    if changed:
        yield f"Settings changed since the baseline: {listed(sorted(changed))}."


def _name(outcome: Outcome) -> str:
    return f"{outcome.label} ({settings(outcome.values)})" if outcome.values else outcome.label
