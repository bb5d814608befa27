"""A worker process: tasks arrive pickled on standard input, and events leave on standard output."""

import logging
import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from pricebench.engine.tasks import Simulator


class _Forwarder(logging.Handler):
    def __init__(self, outbox: IO[bytes]) -> None:
        super().__init__()
        self.outbox = outbox

    def emit(self, record: logging.LogRecord) -> None:
        send(self.outbox, record.getMessage())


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
        os._exit(0)  # the parent is done, or dead


def main() -> None:
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A plug-in may print or read, and must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    log = logging.getLogger("pricebench")
    log.setLevel(logging.INFO)
    log.addHandler(_Forwarder(outbox))

    orders = SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(inbox, orders), daemon=True).start()
    simulator = Simulator()
    experiment: Any = None
    while True:
        task, new_experiment = orders.get()
        experiment = new_experiment or experiment
        for event in simulator.run(experiment, task):
            send(outbox, event)


if __name__ == "__main__":
    main()
