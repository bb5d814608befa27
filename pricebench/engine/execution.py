"""Carries out a plan: finds what is left to do, runs it, and stores the rows."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from pricebench.engine.cluster import connect, run_on_cluster
from pricebench.engine.interrupts import interruptible
from pricebench.engine.local import run_locally
from pricebench.engine.tasks import Event, Failure
from pricebench.errors import RunError
from pricebench.experiment.plan import Plan
from pricebench.results.folder import Folder
from pricebench.results.format import Task
from pricebench.results.manifest import TableFormat
from pricebench.results.writer import Writer, open_writer, tidy

MAX_SHOWN_FAILURES = 5

# Told the customers served and the customers to serve.
OnProgress = Callable[[int, int], None]

log = logging.getLogger("pricebench")


def execute(
    plan: Plan,
    out: Path,
    table_format: TableFormat = "parquet",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = lambda served, total: None,
) -> Folder:
    """Run what `out` lacks of `plan`. Raises `RunError` if a task fails, after all have run."""
    with ExitStack() as stack:
        client = stack.enter_context(connect(scheduler)) if scheduler else None
        writer = stack.enter_context(open_writer(out, plan, table_format, overwrite))
        tasks = [task for task in _all_tasks(plan) if not writer.is_finished(task)]
        _announce(plan, len(tasks))
        total = plan.customers(tasks)
        events = run_on_cluster(plan, tasks, client) if client else run_locally(plan, tasks, jobs)
        with closing(events), closing(interruptible(events)) as steps:
            failures = _store(steps, writer, lambda served: on_progress(served, total))
        if failures:
            tidy(writer.folder)
            raise RunError(_describe(failures, plan, out))
    _note_upward_slopes(writer.folder)
    return writer.folder


def _all_tasks(plan: Plan) -> Iterator[Task]:
    """Replication by replication, so that a partial run already compares its algorithms."""
    for index, point in enumerate(plan.points):
        for replication in range(point.experiment.replications):
            for algorithm in point.experiment.algorithms:
                yield Task(index, algorithm.label, replication)


def _store(events: Iterator[Event], writer: Writer, report: Callable[[int], None]) -> list[Failure]:
    failures, served, under_way = [], 0, dict[Task, int]()
    try:
        for event in events:
            if event is None:
                writer.flush_if_due()
            elif isinstance(event, Failure):
                failures.append(event)
            else:
                writer.add(event)
                served += event.customers - under_way.pop(event.task, 0)
                if event.facts is None:
                    under_way[event.task] = event.customers
            report(served)
    finally:
        writer.flush()
    return failures


def _announce(plan: Plan, left: int) -> None:
    experiments, planned = [point.experiment for point in plan.points], plan.task_count
    if left < planned:
        log.info("%d of %d replications are already finished.", planned - left, planned)
    thinning = max(each.batches_per_row if each.record_every is None else 1 for each in experiments)
    if thinning > 1:
        log.info("Recording one row per %d batches; set record_every to change that.", thinning)


def _note_upward_slopes(folder: Folder) -> None:
    manifest = folder.manifest
    facts = [manifest.series(task).finished[task.replication] for task in manifest.finished()]
    if share := sum(each.get("upward_share", 0) for each in facts) / len(facts):
        log.info(
            "For %.3g%% of customers a true price slope is not positive. "
            "Their optimum is the best offer within the price range.",
            100 * share,
        )


def _describe(failures: list[Failure], plan: Plan, out: Path) -> str:
    lines = []
    for task, reason in sorted(failures)[:MAX_SHOWN_FAILURES]:
        at = "".join(f", {key}={value}" for key, value in plan.points[task.point].values.items())
        lines.append(f"'{task.label}' failed in replication {task.replication}{at}, {reason}.")
    if len(failures) > len(lines):
        lines.append(f"So did {len(failures) - len(lines)} more replications.")
    return "\n".join([*lines, f"The other results are kept in {out}; run again to retry."])
