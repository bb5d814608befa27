"""Turns tasks into chunks of rows, wherever they run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pricebench.errors import RunError
from pricebench.experiment.description import Experiment
from pricebench.results.format import Chunk, Task

if TYPE_CHECKING:
    from pricebench.environments.market import Scenario


class Failure(NamedTuple):
    task: Task
    reason: str


# None means that time has passed, so that the parent can flush rows and notice Ctrl-C.
Event = Chunk | Failure | None


class Simulator:
    """Runs tasks one after another, and reuses what they share."""

    def __init__(self) -> None:
        self._scenario: Scenario | None = None

    def run(self, experiment: Experiment, task: Task) -> Iterator[Chunk | Failure]:
        # Numba loads here, so a parent that only hands out tasks never pays for it.
        from pricebench.engine.replication import Replication
        from pricebench.environments.market import Market, Scenario

        shared, last = (experiment.environment, experiment.horizon, experiment.seed), self._scenario
        if (
            last is None
            or shared[0] is not last.environment
            or shared[1:] != (last.horizon, last.seed)
        ):
            last = self._scenario = Scenario(*shared)
        section = next(each for each in experiment.algorithms if each.label == task.label)
        replication = Replication(experiment, section, Market(last, task.replication))
        try:
            for progress in replication.run():
                yield Chunk(task, *progress)
        except (RunError, MemoryError) as error:
            yield Failure(
                task, f"customer {replication.customers}: {str(error) or 'out of memory'}"
            )
