"""The failures that users see as a message and an exit code, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PricebenchError(Exception):
    """A failure with a message for the user."""

    exit_code = 3


class InputError(PricebenchError):
    """Bad input or usage. Nothing was written."""

    exit_code = 2


class RunError(PricebenchError):
    """A run failed, or results are incomplete where complete ones are needed."""


def unknown_version(path: object, found: object, newest: int) -> InputError:
    """For a file that a later release wrote."""
    return InputError(
        f"{path} has format version {found!s:.20}, and this pricebench reads up to {newest}. "
        "Upgrade pricebench."
    )


def suggest(typed: str, valid: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, or all of them."""
    names = list(valid)
    nearest = get_close_matches(typed[:100], names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def first_few(names: list[str], limit: int) -> str:
    """Names for a message, with a count of those past the limit."""
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest > 0 else "")
