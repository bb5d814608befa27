"""An algorithm's CPU time, free of what a process pays only once."""

import sys
import time

from pricebench.compiled import loaded_entries


class Stopwatch:
    """Adds up `with` blocks, but not one in which a module or a kernel was loaded."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def __enter__(self) -> None:
        self._loaded, self._began = _loaded_code(), time.thread_time()

    def __exit__(self, *failure: object) -> None:
        seconds = time.thread_time() - self._began
        if _loaded_code() == self._loaded:
            self.seconds += seconds


def _loaded_code() -> int:
    return len(sys.modules) + loaded_entries()
