"""`pricebench run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pricebench.cli.console import messages, show_log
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
        Format, typer.Option("--format", help="Of the tables.")
    ] = Format.PARQUET,
    overrides: Overrides = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start the folder afresh.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Simulate an experiment. Run again, it resumes."""
    from pricebench.engine.execution import execute
    from pricebench.experiment.plan import load_plan

    show_log(quiet)
    plan = load_plan(experiment, overrides or ())
    out = out or plan.default_folder
    try:
        with progress_display(quiet) as on_progress:
            execute(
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
        messages.print(f"Results are in {out}.", soft_wrap=True)
