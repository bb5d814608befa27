"""The names and shapes of what a results folder holds."""

from typing import NamedTuple

from pricebench.arrays import Floats

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TABLES = ("regret", "offers")

TOTALS = ("t", "simple_regret", "optimal_profit", "expected_profit", "realized_profit")

# Figures of one finished task, by name.
Facts = dict[str, float]


class Task(NamedTuple):
    """One algorithm for one replication at one point of a plan."""

    point: int
    label: str
    replication: int


class Chunk(NamedTuple):
    """Consecutive rows of one task."""

    task: Task
    rows: Floats  # (columns, N): TOTALS, the context, prices, promotion and optimal prices
    customers: int  # served so far
    facts: Facts | None  # set on the task's last chunk
