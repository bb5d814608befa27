"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pricebench.experiment.catalog import shipped


def _complete_experiment(incomplete: str) -> list[str]:
    """With no match, the shell offers its own file names."""
    names = [*shipped(), *(path.name for path in sorted(Path().glob("*.y*ml")))]
    return [name for name in names if name.startswith(incomplete)]


class TextFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


ExperimentArgument = Annotated[
    str,
    typer.Argument(
        metavar="EXPERIMENT",
        help="A YAML file, or the name of a shipped experiment.",
        autocompletion=_complete_experiment,
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; dotted key, YAML value."),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="Worker processes; all cores by default."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
]
Quiet = Annotated[bool, typer.Option("--quiet", help="Print no progress or notes.")]
TextFormatOption = Annotated[
    TextFormat, typer.Option("--format", case_sensitive=False, help="How to print it.")
]
