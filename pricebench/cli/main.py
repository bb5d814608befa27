"""The `pricebench` command: gathers the subcommands, and turns failures into exit codes."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from pricebench import __version__
from pricebench.cli.console import messages, outlive_closed_pipes, show_log
from pricebench.errors import InputError, PricebenchError, RunError

# Each is the function `command` in the module of its name under `commands/`.
COMMANDS = (
    "run", "report", "check", "optimum", "fit", "recommend", "audit",
    "list", "init", "validate", "schema",
)  # fmt: skip

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
    app.command(_name)(import_module(f"pricebench.cli.commands.{_name}").command)


def main() -> None:
    outlive_closed_pipes()
    # Searching imported modules for cycles, as they load and at exit, takes a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="pricebench")
    except PricebenchError as error:
        _fail(str(error), error.exit_code)
    except MemoryError:
        _fail("Out of memory. Close other programs, or use a smaller input.", RunError.exit_code)
    except OSError as error:
        _fail(f"{error.filename or 'output'}: {error.strerror or error}.", InputError.exit_code)


def _fail(message: str, code: int) -> NoReturn:
    messages.print(f"Error: {message}", soft_wrap=True)
    sys.exit(code)
