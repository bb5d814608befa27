"""Where the commands speak: data on standard output, messages on standard error."""

import io
import logging
import sys
from typing import Any

from rich.console import Console

# Users' labels are text, never Rich's markup or emoji codes.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            messages.print(text, soft_wrap=True)


def show_log(quiet: bool = False) -> None:
    """Print the package's log, each line once."""
    log = logging.getLogger("pricebench")
    log.handlers = [_Handler()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlive_closed_pipes() -> None:
    """After `| head` has had enough, finish the work and keep the exit code that it earns."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and stream and not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, text)
