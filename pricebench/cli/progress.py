"""Shows a run's progress: a bar in a terminal, plain lines elsewhere."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pricebench.cli.console import messages

LINE_SECONDS = 5.0
SETTLING_SECONDS = 1.0  # a shorter stretch says little about the pace


class Pace(logging.Handler):
    """Estimates the time left from the customers served since the last compilation."""

    def __init__(self) -> None:
        super().__init__()
        self.compiling = 0
        self.start: tuple[float, int] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        """A compilation is announced as INFO when it begins, and as DEBUG when it ends."""
        self.compiling += 1 if record.levelno == logging.INFO else -1
        self.start = None

    def describe(self, served: int, total: int) -> str:
        now = time.monotonic()
        if self.compiling:
            return "compiling"
        if served and self.start is None:
            self.start = now, served
        began, before = self.start or (now, served)
        if served == before or now - began < SETTLING_SECONDS:
            return ""
        return f"about {_duration((now - began) * (total - served) / (served - before))} left"


@contextmanager
def progress_display(quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the customers served and the customers to serve."""
    if quiet:
        yield lambda served, total: None
        return
    pace, compiler = Pace(), logging.getLogger("pricebench.compiled")
    compiler.setLevel(logging.DEBUG)
    compiler.addHandler(pace)
    try:
        with (_bar if messages.is_terminal else _lines)(pace) as show:
            yield show
    finally:
        compiler.removeHandler(pace)
        compiler.setLevel(logging.NOTSET)


@contextmanager
def _bar(pace: Pace) -> Iterator[Callable[[int, int], None]]:
    from rich import progress

    columns = progress.BarColumn(), progress.TaskProgressColumn(), "{task.description}"
    with progress.Progress(*columns, console=messages, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda served, total: bar.update(
            task, completed=served, total=total, description=pace.describe(served, total)
        )


@contextmanager
def _lines(pace: Pace) -> Iterator[Callable[[int, int], None]]:
    began = shown = time.monotonic()
    last_line = ""

    def show(served: int, total: int) -> None:
        nonlocal shown, last_line
        now, left = time.monotonic(), pace.describe(served, total)
        if served == total:
            messages.print(f"100% of {total:,} customers served.")
        elif now - shown > max(LINE_SECONDS, (now - began) / 10):
            line = f"{100 * served // total}% of {total:,} customers{left and '; '}{left}."
            if line != last_line:
                messages.print(line)
            shown, last_line = now, line

    yield show


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
