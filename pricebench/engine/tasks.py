"""Turns tasks into chunks of rows, wherever they run."""

import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pricebench.errors import PricebenchError
from pricebench.experiment.description import Experiment
from pricebench.experiment.plan import Plan
from pricebench.results.format import Chunk, Task

if TYPE_CHECKING:
    from pricebench.environments.market import Market, Scenario

HEARTBEAT_SECONDS = 0.2


class Failure(NamedTuple):
    task: Task
    reason: str


# None means that time has passed, so that the parent can flush rows and notice Ctrl-C.
Event = Chunk | Failure | None


class Simulator:
    """Runs a plan's tasks one after another, and reuses what they share.

    Numba loads with the first task, so a parent that only hands out tasks never pays for it.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._scenario: Scenario | None = None

    def run(self, task: Task) -> Iterator[Chunk | Failure]:
        from pricebench.engine.replication import Replication

        experiment, replication = self._plan.points[task.point].experiment, None
        section = next(each for each in experiment.algorithms if each.label == task.label)
        try:
            replication = Replication(experiment, section, self._market(experiment, task))
            for progress in replication.run():
                yield Chunk(task, *progress)
        except Exception as error:
            customer = replication.customers if replication else 0
            yield Failure(task, f"customer {customer}: {_explain(error)}")

    def _market(self, experiment: Experiment, task: Task) -> "Market":
        from pricebench.environments.market import Market, Scenario

        last = self._scenario
        if not (
            last
            and last.environment is experiment.environment
            and (last.horizon, last.seed) == (experiment.horizon, experiment.seed)
        ):
            last = Scenario(experiment.environment, experiment.horizon, experiment.seed)
        self._scenario = last
        return Market(last, task.replication)


def _explain(error: Exception) -> str:
    if isinstance(error, PricebenchError):
        return str(error).rstrip(".")
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer --jobs, or a smaller batch or model"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
