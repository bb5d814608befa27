"""`pricebench init`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("experiment.yaml"),
    environment: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use this environment file, such as one from `fit`."),
    ] = None,
    random: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Use random market number N.")
    ] = None,
) -> None:
    """Write an experiment file to start from."""
    from pricebench.experiment.starter import write_starter

    write_starter(path, environment, random)
    print(f"Wrote {path}. Next: pricebench run {path}")
