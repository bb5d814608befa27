"""What the benchmark scripts share: timing a call or a command, and printing the table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

PRICEBENCH = (sys.executable, "-m", "pricebench")


class Reading(NamedTuple):
    seconds: float  # on the wall
    cpu_seconds: float  # with the child processes that were waited for
    megabytes: float  # the peak of the largest process; NaN for a call


def time_call(call: Callable[[], object], repeats: int = 3) -> Reading:
    """The fastest of several calls. With two or more, compiling is left out."""

    def once() -> Reading:
        began, cpu_began = time.perf_counter(), _cpu_seconds()
        call()
        return Reading(time.perf_counter() - began, _cpu_seconds() - cpu_began, float("nan"))

    return min(once() for _ in range(repeats))


def time_command(*command: object, repeats: int = 3, cwd: str | Path | None = None) -> Reading:
    """The fastest of several runs of a command, which must succeed. Its output is dropped.

    Linux counts this process's own peak memory in the command's, so keep the caller small.
    """

    def once() -> Reading:
        began = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            assert process.stderr
            complaint = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed:\n{complaint}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Reading(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)

    return min(once() for _ in range(repeats))


def at_most(ratio: float, target: float) -> tuple[str, str]:
    """Two cells: the ratio, and the target with whether it was met."""
    return f"{ratio:,.2f}", f"at most {target:,g}: {'met' if ratio <= target else 'MISSED'}"


def at_least(ratio: float, target: float) -> tuple[str, str]:
    return f"{ratio:,.2f}", f"at least {target:,g}: {'met' if ratio >= target else 'MISSED'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
