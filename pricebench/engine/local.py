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
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import Any

from threadpoolctl import threadpool_limits

from pricebench.engine.tasks import Event, Failure, Simulator
from pricebench.engine.worker import send
from pricebench.experiment.plan import Plan
from pricebench.results.format import Task

HEARTBEAT_SECONDS = 0.2
MAX_UNREAD_CHUNKS = 16
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def run_here(plan: Plan, tasks: list[Task]) -> Iterator[Event]:
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    simulator = Simulator()
    with threadpool_limits(1):
        for task in tasks:
            yield from simulator.run(plan.points[task.point].experiment, task)


def run_in_workers(plan: Plan, tasks: list[Task], jobs: int) -> Iterator[Event]:
    waiting, messages = deque(tasks), Queue[tuple[_Worker, Any]](MAX_UNREAD_CHUNKS)
    workers = [_Worker(plan, messages) for _ in range(min(jobs, len(tasks)))]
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
            if isinstance(message, str):
                logging.getLogger("pricebench").info(message)
            elif message is None:
                workers.remove(worker)
                code = worker.stop()
                if worker.tasks:
                    yield Failure(worker.tasks.popleft(), f"its worker died with exit code {code}")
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
        self.plan, self.point = plan, -1
        self.tasks = deque[Task]()
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "pricebench.engine.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers
        )
        self.reader = threading.Thread(target=self._read, args=(messages,), daemon=True)
        self.reader.start()

    def assign(self, task: Task) -> None:
        experiment = self.plan.points[task.point].experiment if task.point != self.point else None
        self.point = task.point
        self.tasks.append(task)
        send(self.process.stdin, (task, experiment))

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
