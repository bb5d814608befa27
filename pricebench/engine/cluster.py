"""Runs tasks on a Dask cluster. Settings and input files travel with them, and rows come back."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from threadpoolctl import threadpool_limits

from pricebench.engine.local import HEARTBEAT_SECONDS
from pricebench.engine.tasks import Event, Failure, Simulator
from pricebench.errors import InputError, RunError
from pricebench.experiment.description import Experiment
from pricebench.experiment.plan import Plan
from pricebench.results.format import Task
from pricebench.sources import fingerprint

CONNECT_SECONDS = 10
TASKS_AHEAD = 256  # beyond one per thread: a backlog lets an adaptive cluster grow


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install pricebench's extra 'cluster'.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def run_on_cluster(plan: Plan, tasks: list[Task], client: Any) -> Iterator[Event]:
    from distributed import wait

    threads = sum(client.nthreads().values())
    if not threads:
        logging.getLogger("pricebench").info("Waiting for the cluster's first worker.")
    waiting, running = iter(tasks), dict[Any, Task]()
    while True:
        for task in islice(waiting, threads + TASKS_AHEAD - len(running)):
            experiment = plan.points[task.point].experiment
            running[client.submit(_run_whole, experiment, task, fingerprint(), pure=False)] = task
        if not running:
            return
        if client.status != "running":
            raise RunError(
                "The Dask scheduler is gone. Finished work is kept; run again to resume."
            )
        with suppress(TimeoutError):
            wait(list(running), HEARTBEAT_SECONDS, return_when="FIRST_COMPLETED")
        for future in [future for future in running if future.done()]:
            task = running.pop(future)
            try:
                events = future.result()
            except Exception as error:
                events = [Failure(task, f"{type(error).__name__}: {error}")]
            yield from events
        yield None


def _run_whole(experiment: Experiment, task: Task, source: str) -> list[Event]:
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    if source != fingerprint():
        return [Failure(task, "the worker has another pricebench. Install the same one everywhere")]
    threadpool_limits(1)
    return list(Simulator().run(experiment, task))
