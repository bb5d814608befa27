"""Runs tasks on a Dask cluster. The plan and its input files travel out, and rows come back."""

import logging
import pickle
import threading
from collections.abc import Generator
from functools import lru_cache
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from threadpoolctl import threadpool_limits

from pricebench.engine.tasks import HEARTBEAT_SECONDS, Event, Failure, Simulator
from pricebench.errors import InputError, RunError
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
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
            "prints, such as tcp://HOST:8786."
        ) from None


def run_on_cluster(plan: Plan, tasks: list[Task], client: Any) -> Generator[Event, None, None]:
    threads = sum(client.nthreads().values())
    if not threads:
        logging.getLogger("pricebench").info("Waiting for the cluster's first worker.")
    # A task's result, not scattered data, so that Dask can make it again when workers die.
    packed = client.submit(bytes, pickle.dumps(plan), pure=False)
    waiting, running, done = iter(tasks), dict[Any, Task](), SimpleQueue[Any]()
    while True:
        for task in islice(waiting, threads + TASKS_AHEAD - len(running)):
            _require_scheduler(client)
            future = client.submit(_run_whole, packed, tuple(task), fingerprint(), pure=False)
            running[future] = task
            future.add_done_callback(done.put)
        if not running:
            return
        try:
            future = done.get(timeout=HEARTBEAT_SECONDS)
        except Empty:
            _require_scheduler(client)
            yield None
        else:
            yield from _events(future, running.pop(future))


def _events(future: Any, task: Task) -> list[Event]:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return [Failure(task, "every worker that took it died")]
    except Exception as error:
        # A broken connection can show here before the client knows of it.
        _require_scheduler(future.client, is_cut_off=isinstance(error, OSError))
        raise RunError(
            f"The cluster could not run a task: {error} Finished work is kept; run again to resume."
        ) from None


def _require_scheduler(client: Any, is_cut_off: bool = False) -> None:
    if is_cut_off or client.status != "running":
        raise RunError("The Dask scheduler is gone. Finished work is kept; run again to resume.")


def _run_whole(packed: bytes, task: tuple[int, str, int], source: str) -> list[Event]:
    if source != fingerprint():
        raise RunError("A worker has another pricebench. Install the same one everywhere.")
    return list(_simulator(packed, threading.get_ident()).run(Task(*task)))


@lru_cache(maxsize=64)
def _simulator(packed: bytes, thread: int) -> Simulator:
    """One for each of a worker's threads."""
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    threadpool_limits(1)
    return Simulator(pickle.loads(packed))
