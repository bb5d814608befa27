"""`pricebench check`."""

from pathlib import Path
from typing import Annotated

import typer

from pricebench.analysis import TOLERANCE
from pricebench.cli import console
from pricebench.cli.options import Jobs, Overrides, Quiet, Scheduler
from pricebench.cli.progress import progress_display
from pricebench.reporting.formats import VerdictFormat, check_output, choose_format, write_output


def command(
    experiment: Annotated[
        str,
        typer.Argument(
            metavar="EXPERIMENT_OR_DIR", help="An experiment to simulate afresh, or its results."
        ),
    ],
    baseline: Annotated[Path, typer.Option(metavar="FILE", help="The regret to hold it to.")],
    update: Annotated[bool, typer.Option("--update", help="Write the baseline instead.")] = False,
    tolerance: Annotated[
        float, typer.Option(metavar="SHARE", help="The rise in regret that is no regression.")
    ] = TOLERANCE,
    asked_format: Annotated[
        VerdictFormat | None,
        typer.Option("--format", help="By default what --output's suffix names, else table."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the verdict here, and a table to the screen."),
    ] = None,
    overrides: Overrides = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Fail if regret has risen against a baseline.

    Exits 0 if it has not, 1 if it has, 2 if the baseline is another experiment's, and 3 if the
    run fails or there are too few replications to tell.
    """
    from pricebench.api.check import check_details
    from pricebench.reporting.gate import gate_document, render_gate
    from pricebench.reporting.terminal import to_terminal

    console.show_log(quiet)
    text_format = choose_format(asked_format, output, VerdictFormat)
    if output:
        check_output(output, inputs=(baseline, experiment))
    with progress_display(quiet) as on_progress:
        gate = check_details(
            experiment, baseline, update, tolerance, overrides or (), jobs, scheduler, on_progress
        )
    if output:
        write_output(output, render_gate(gate, text_format))
    if not output and text_format != VerdictFormat.TABLE:
        typer.echo(render_gate(gate, text_format), nl=False)
    elif not update:
        console.output.print(to_terminal(gate_document(gate), console.output.width), soft_wrap=True)
    raise typer.Exit(gate.exit_code)
