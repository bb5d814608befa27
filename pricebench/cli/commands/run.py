"""`pricebench run`."""

from enum import StrEnum
from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from pricebench.cli.console import messages, output, show_log
from pricebench.cli.options import ExperimentArgument, Jobs, Overrides, Quiet, Scheduler
from pricebench.cli.progress import progress_display


class Format(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


def command(
    experiment: ExperimentArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder; results/<name> by default.")
    ] = None,
    table_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="Of the tables.")
    ] = Format.PARQUET,
    overrides: Overrides = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start the folder afresh.")
    ] = False,
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write replication 0's sales, as `fit` reads them."),
    ] = None,
    log_algorithm: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Whose sales; by default the first listed.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Simulate an experiment. Run again, it resumes."""
    from pricebench.analysis.findings import Findings
    from pricebench.analysis.study import arrange
    from pricebench.engine.execution import execute
    from pricebench.engine.sales_log import exporting_log
    from pricebench.experiment.plan import load_plan
    from pricebench.reporting.compose import run_summary
    from pricebench.reporting.terminal import to_terminal

    show_log(quiet)
    plan = load_plan(experiment, overrides or ())
    out = out or plan.default_folder
    try:
        with exporting_log(plan, log, log_algorithm), progress_display(quiet) as on_progress:
            folder = execute(
                plan,
                out,
                table_format.value,
                jobs=jobs,
                scheduler=scheduler,
                overwrite=overwrite,
                on_progress=on_progress,
            )
    except KeyboardInterrupt:
        messages.print(f"Interrupted. Finished work is kept in {out}; run again to resume.")
        raise
    if not quiet:
        summary = run_summary(Findings(arrange([folder])))
        output.print(to_terminal(summary, output.width), soft_wrap=True)
        messages.print(f"\nThe full report: pricebench report {quote(str(out))}", soft_wrap=True)
