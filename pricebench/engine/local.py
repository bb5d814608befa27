"""Runs tasks on this machine.

Each worker has pipes of its own, unlike a pool's shared queue: rows stream while a task runs, a
dead worker costs only its task, and workers see at once when the parent dies.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import Any

from threadpoolctl import threadpool_limits

from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.engine.tasks import HEARTBEAT_SECONDS, Event, Failure, Simulator
from pricebench.engine.worker import send
from pricebench.experiment.plan import Plan
from pricebench.results.format import Task

SMALL_RUN = 100_000  # customers; fewer usually take less time than a worker needs to start
SMALL_SERIAL_RUN = 5_000_000  # the same for one job, where a worker only takes over the simulating
SMALL_RUN_SECONDS = 2.0  # after which workers take over after all
MAX_UNREAD_CHUNKS = 16
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def run_locally(plan: Plan, tasks: list[Task], jobs: int | None) -> Generator[Event, None, None]:
    waiting, jobs = deque(tasks), jobs or _cores()
    small = SMALL_RUN if jobs > 1 else SMALL_SERIAL_RUN
    if 0 < plan.customers(tasks) <= small and not _has_plugins(plan):
        yield from _run_here(plan, waiting, SMALL_RUN_SECONDS if jobs > 1 else float("inf"))
    yield from _run_in_workers(plan, waiting, jobs)


def _run_here(plan: Plan, waiting: deque[Task], seconds: float) -> Iterator[Event]:
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    simulator, deadline = Simulator(plan), time.monotonic() + seconds
    with threadpool_limits(1):
        while waiting and time.monotonic() < deadline:
            yield from simulator.run(waiting.popleft())


def _run_in_workers(plan: Plan, waiting: deque[Task], jobs: int) -> Iterator[Event]:
    messages = Queue[tuple[_Worker, Any]](MAX_UNREAD_CHUNKS)
    workers = [_Worker(plan, messages) for _ in range(min(jobs, len(waiting)))]
    try:
        while waiting or any(worker.tasks for worker in workers):
            for worker in workers:
                # A second task in hand hides the round trip, except near the end.
                if waiting and len(worker.tasks) < (2 if len(waiting) > 2 * jobs else 1):
                    worker.assign(waiting.popleft())
            try:
                worker, message = messages.get(timeout=HEARTBEAT_SECONDS)
            except Empty:
                yield None
                continue
            if isinstance(message, logging.LogRecord):
                logging.getLogger(message.name).log(message.levelno, message.msg)
            elif message is None:
                workers.remove(worker)
                code = worker.stop()
                if worker.tasks:
                    yield Failure(worker.tasks.popleft(), _explain_death(code))
                waiting.extendleft(worker.tasks)
                workers += [_Worker(plan, messages)] if waiting else []
            else:
                if isinstance(message, Failure) or message.facts is not None:
                    worker.tasks.popleft()
                yield message
    finally:
        for worker in workers:
            worker.stop()
        while any(worker.reader.is_alive() for worker in workers):
            with suppress(Empty):
                messages.get(timeout=0.001)


class _Worker:
    def __init__(self, plan: Plan, messages: "Queue[tuple[_Worker, Any]]") -> None:
        self.unsent_plan: Plan | None = plan  # sent later, so that all workers start side by side
        self.tasks = deque[Task]()
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "pricebench.engine.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers
        )
        self.reader = threading.Thread(target=self._read, args=(messages,), daemon=True)
        self.reader.start()

    def assign(self, task: Task) -> None:
        if self.unsent_plan:
            send(self.process.stdin, self.unsent_plan)
            self.unsent_plan = None
        self.tasks.append(task)
        send(self.process.stdin, task)

    def stop(self) -> int:
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()

    def _read(self, messages: "Queue[tuple[_Worker, Any]]") -> None:
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put((self, pickle.load(pipe)))
        messages.put((self, None))


def _explain_death(code: int) -> str:
    if code == -9:
        return "its worker was killed. If memory ran out, use fewer --jobs"
    return f"its worker died with {'signal' if code < 0 else 'exit code'} {abs(code)}"


def _has_plugins(plan: Plan) -> bool:
    """A user's code always gets a worker, so that it cannot take the writer down."""
    sections = (section for point in plan.points for section in point.experiment.algorithms)
    return any(isinstance(section, PluginSettings) for section in sections)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
