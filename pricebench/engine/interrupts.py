"""Ctrl-C at a safe moment: raised inside a call to compiled code, it can crash the process."""

import signal
import threading
from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")


def interruptible(steps: Iterable[T]) -> Generator[T, None, None]:
    """The same steps. A first Ctrl-C or SIGTERM waits for the next one; a second does not."""
    is_asked = False

    def note(number: int, frame: object) -> None:
        nonlocal is_asked
        if is_asked:
            raise KeyboardInterrupt
        is_asked = True

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        for step in steps:
            yield step
            if is_asked:
                raise KeyboardInterrupt
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
