"""Shows a run's progress: a bar in a terminal, plain lines elsewhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pricebench.cli.console import messages

LINE_SECONDS = 5.0


@contextmanager
def progress_display(quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the customers served and the customers to serve."""
    if quiet:
        yield lambda served, total: None
    elif messages.is_terminal:
        from rich import progress

        with progress.Progress(
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=messages,
            transient=True,
        ) as bar:
            task = bar.add_task("", total=None)
            yield lambda served, total: bar.update(task, completed=served, total=total)
    else:
        yield _Lines()


class _Lines:
    def __init__(self) -> None:
        self.began = self.shown = time.monotonic()

    def __call__(self, served: int, total: int) -> None:
        now = time.monotonic()
        if not served:
            self.began = now  # compiling says nothing about the pace
        elif served == total:
            messages.print(f"100% of {total:,} customers served.")
        elif now - self.shown > max(LINE_SECONDS, (now - self.began) / 10):
            left = (now - self.began) * (total - served) / served
            messages.print(
                f"{served / total:.0%} of {total:,} customers; about {left:,.0f} s left."
            )
            self.shown = now
