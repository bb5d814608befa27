"""`pricebench report`."""

from pathlib import Path
from typing import Annotated

import typer

from pricebench.cli import console
from pricebench.reporting.formats import FigureFormat, ReportFormat, choose_format


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results folders.")],
    asked_format: Annotated[
        ReportFormat | None,
        typer.Option("--format", help="By default what --output's suffix names, else table."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report here, not to the screen.")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw figures into this folder.")
    ] = None,
    figure_format: Annotated[
        FigureFormat, typer.Option(help="Of the files in --figures.")
    ] = FigureFormat.PNG,
    product: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Whose prices to draw; by default the first product's."),
    ] = None,
) -> None:
    """Compare the algorithms in results folders."""
    from pricebench.reporting.publish import Report

    report_format = choose_format(asked_format, output, ReportFormat)
    report = Report(folders, product)
    report.save(report_format, output, figures, figure_format)
    if not output and report_format == ReportFormat.TABLE:
        console.output.print(report.for_terminal(console.output.width), soft_wrap=True)
        return
    report.warn()
    if not output:
        typer.echo(report.render(report_format), nl=False)
