"""Tries an experiment's plug-ins in short runs, for the faults that would spoil a long one."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.engine.local import run_locally
from pricebench.engine.tasks import Failure
from pricebench.errors import InputError
from pricebench.experiment.description import Experiment
from pricebench.experiment.plan import Plan, Point
from pricebench.results.format import Task

CUSTOMERS = 2000  # or three batches, if those are more
REPEAT = "repeats itself"
UNREPEATABLE = (
    "a second run of replication 0 gave other offers. Draw from setup.rng alone, and keep state "
    "on the instance, not in the class or module"
)


class Trial(NamedTuple):
    algorithm: str
    trial: str
    passed: bool
    reason: str  # why it failed


def try_plugins(plan: Plan) -> list[Trial]:
    """Each plug-in at the first sweep point that has it."""
    experiments: dict[str, Experiment] = {}
    for point in plan.points:
        for section in point.experiment.algorithms:
            if isinstance(section, PluginSettings):
                experiments.setdefault(section.label, point.experiment)
    if not experiments:
        raise InputError(f"{plan.name} has no plug-in. Name one as an algorithm: 'file.py:Class'.")
    return [trial for each in experiments.items() for trial in _try(plan, *each)]


def _try(plan: Plan, label: str, experiment: Experiment) -> Iterator[Trial]:
    own = {"horizon": min(experiment.horizon, max(CUSTOMERS, 3 * experiment.batch_size))}
    changes = {
        "makes legal offers": own,
        "takes batches of one": {"horizon": 200, "batch_size": 1},
        "takes a short last batch": {"horizon": 101, "batch_size": 25},
        REPEAT: own,  # last, and in the same worker, so that it meets what the others left
    }
    points = [Point({}, experiment.model_copy(update=change)) for change in changes.values()]
    tasks = [Task(place, label, 0) for place in range(len(points))]
    reasons, rows = dict[int, str](), defaultdict[int, bytearray](bytearray)
    with closing(run_locally(replace(plan, points=points), tasks, jobs=1)) as events:
        for event in events:
            if isinstance(event, Failure):
                reasons[event.task.point] = event.reason
            elif event:
                rows[event.task.point] += event.rows.T.tobytes()
    for place, name in enumerate(changes):
        if name == REPEAT and not reasons.keys() & {0, place} and rows[place] != rows[0]:
            reasons[place] = UNREPEATABLE
        yield Trial(label, name, place not in reasons, reasons.get(place, ""))
