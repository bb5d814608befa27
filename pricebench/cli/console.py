"""Where the commands speak: data on standard output, messages on standard error."""

import logging

from rich.console import Console

# Users' labels are text, never Rich's markup or emoji codes.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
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
