"""The `pricebench` command: gathers the subcommands, and turns failures into exit codes."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from pricebench import __version__
from pricebench.cli.console import messages, show_log
from pricebench.errors import InputError, PricebenchError

# Each is the function `command` in the module of its name under `commands/`.
COMMANDS = (
    "run", "report", "check", "optimum", "fit", "recommend", "audit",
    "list", "init", "validate", "schema",
)  # fmt: skip

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pricebench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Simulate adaptive pricing algorithms on a market and compare their regret."""
    show_log()


for _name in COMMANDS:
    if find_spec(f"pricebench.cli.commands.{_name}"):
        app.command(_name)(import_module(f"pricebench.cli.commands.{_name}").command)


def main() -> None:
    try:
        app(prog_name="pricebench")
    except PricebenchError as error:
        messages.print(f"Error: {error}", soft_wrap=True)
        sys.exit(error.exit_code)
    except OSError as error:
        messages.print(f"Error: {error.filename or 'output'}: {error.strerror}.", soft_wrap=True)
        sys.exit(InputError.exit_code)
