"""A worker process: a plan and its tasks arrive on standard input, and events leave on output."""

import gc
import logging
import os
import pickle
import sys
import threading
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import IO, Any

from pricebench.engine.tasks import Simulator


class _Forwarder(QueueHandler):
    queue: Any  # the pipe to the parent

    def enqueue(self, record: logging.LogRecord) -> None:
        send(self.queue, record)


def send(pipe: IO[bytes], message: object) -> None:
    """A closed pipe is noticed by whoever reads from the other side."""
    with suppress(OSError):
        pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
        pipe.flush()


def _listen(inbox: IO[bytes], orders: SimpleQueue[Any]) -> None:
    try:
        while True:
            orders.put(pickle.load(inbox))
    finally:
        os._exit(1)  # the parent is dead; one that is done would have killed this process


def main() -> None:
    gc.set_threshold(100_000)  # or loading Numba spends much of its time looking for cycles
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A plug-in may print or read, and must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    log = logging.getLogger("pricebench")
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.addHandler(_Forwarder(outbox))  # type: ignore[arg-type]

    orders = SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(inbox, orders), daemon=True).start()
    simulator = Simulator(orders.get())
    while True:
        for event in simulator.run(orders.get()):
            send(outbox, event)


if __name__ == "__main__":
    main()
