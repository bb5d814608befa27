"""`pricebench audit`."""

import json
import math
from typing import Annotated, Any

import typer

from pricebench.cli.console import messages, output
from pricebench.cli.options import ExperimentArgument, Overrides, TextFormat, TextFormatOption

# Each figure's heading, and what stands in its place where there is none.
FIGURES = {
    "epsilon": ("quote\nstated", "none"),
    "exact_epsilon": ("quote\nexact", "-"),
    "sampled_epsilon": ("quote\nat least", "-"),
    "learner_epsilon": ("learner\nstated", "none"),
    "realized_learner_epsilon": ("learner\nat least", "-"),
}
UNSHOWN = {"algorithm", "realized_epsilon", "refuted"}


def command(
    experiment: ExperimentArgument,
    text_format: TextFormatOption = TextFormat.TABLE,
    overrides: Overrides = None,
    quotes: Annotated[
        int, typer.Option(metavar="N", help="Quotes per algorithm; more give sharper bounds.")
    ] = 100_000,
) -> None:
    """Measure the privacy that each algorithm really gives.

    Exits 1 if a stated guarantee is refuted.
    """
    from pricebench.api.audit import audit_rows

    rows = audit_rows(experiment, overrides or (), quotes)
    if text_format is TextFormat.JSON:
        spelled = [{k: "inf" if v == math.inf else v for k, v in row.items()} for row in rows]
        print(json.dumps(spelled, indent=2))
    else:
        _print_table(rows)
    if refuted := dict.fromkeys(row["algorithm"] for row in rows if row["refuted"]):
        messages.print(f"Refuted: the guarantee of {', '.join(refuted)}.", soft_wrap=True)
        raise typer.Exit(1)


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich.table import Column, Table

    swept = [key for key in rows[0] if key not in FIGURES and key not in UNSHOWN]
    names = [key.rpartition(".")[2] for key in swept]
    table = Table(
        Column(", ".join(["algorithm", *names]), overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading, _ in FIGURES.values()),
        Column("verdict", no_wrap=True),
        box=None,
        pad_edge=False,
    )
    title = ""
    for row in rows:
        values = (format(row[key], "g" if isinstance(row[key], float) else "") for key in swept)
        parts = [row["algorithm"], *values]
        label = ", ".join(parts)
        if len(swept) > 1:  # too long for one line, so all but the last value head a group
            head, last = ", ".join(parts[:-1]), parts[-1]
            if head != title:
                table.add_row(f"{head}:")
            title, label = head, f"  {last}"
        is_stated = row["epsilon"] is not None or row["learner_epsilon"] is not None
        table.add_row(
            label,
            *(
                blank if row[key] is None else f"{row[key]:.4g}"
                for key, (_, blank) in FIGURES.items()
            ),
            "REFUTED" if row["refuted"] else "not refuted" if is_stated else "no claim",
        )
    output.print(table)
    output.print(
        "\nAll figures are epsilons. 'At least' is a lower bound from samples, which can refute "
        "a guarantee but never certify one."
    )
