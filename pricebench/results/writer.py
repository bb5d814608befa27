"""The one writer of a results folder: opens or resumes it, and streams chunks into it."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from pricebench.errors import InputError, RunError
from pricebench.experiment.plan import Plan
from pricebench.results.extension import conflicts, describe, merge
from pricebench.results.folder import Folder
from pricebench.results.format import MANIFEST, TABLES, Chunk, Task
from pricebench.results.manifest import Manifest, TableFormat, read_manifest

FLUSH_SECONDS = 1.0
FLUSH_BYTES = 8 * 2**20
LOCK = ".pricebench.lock"

log = logging.getLogger("pricebench")


class Writer:
    """Takes tasks numbered by the plan's points, which the folder may number otherwise."""

    def __init__(self, folder: Folder, places: list[int]) -> None:
        self.folder, self._places = folder, places
        self._waiting: list[Chunk] = []
        self._waiting_bytes = 0
        self._began = self._flushed = self._save_due = time.monotonic()

    def is_finished(self, task: Task) -> bool:
        return task.replication in self.folder.manifest.series(self._stored(task)).finished

    def add(self, chunk: Chunk) -> None:
        self._waiting.append(chunk._replace(task=self._stored(chunk.task)))
        self._waiting_bytes += chunk.rows.nbytes
        self.flush_if_due()

    def flush_if_due(self) -> None:
        now = time.monotonic()
        # A long run flushes less often, or it would leave a part for every second.
        interval = min(max(FLUSH_SECONDS, (now - self._began) / 60), 30)
        if self._waiting_bytes > FLUSH_BYTES or now - self._flushed > interval:
            self.flush(save=now > self._save_due)

    def flush(self, save: bool = True) -> None:
        """Rows first, then the manifest: a task is finished only once its rows are on disk."""
        chunks, manifest = self._waiting, self.folder.manifest
        self._waiting, self._waiting_bytes = [], 0
        if filled := [chunk for chunk in chunks if chunk.rows.size]:
            for name, table in self.folder.columns.tables(filled).items():
                self.folder.stores[name].append(table)
        for chunk in chunks:
            if chunk.facts is not None:
                manifest.series(chunk.task).finished[chunk.task.replication] = chunk.facts
        self._flushed = time.monotonic()
        if save:
            manifest.save(self.folder.path)
            # However large the manifest grows, saving it takes a small share of the time.
            self._save_due = self._flushed + 50 * (time.monotonic() - self._flushed)

    def _stored(self, task: Task) -> Task:
        return task._replace(point=self._places[task.point])


@contextmanager
def open_writer(
    path: Path, plan: Plan, table_format: TableFormat, overwrite: bool
) -> Iterator[Writer]:
    """Hold the folder, ready to take the plan's unfinished tasks."""
    wanted = describe(plan, table_format)
    _stored_manifest(path, wanted, overwrite)  # refuse before anything is written
    try:
        path.mkdir(parents=True, exist_ok=True)
        (path / LOCK).touch()
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Choose another --out."
        ) from None
    try:
        with _locked(path):
            yield _start(path, wanted, overwrite)
    except OSError as error:
        raise RunError(
            f"Cannot write to {path}: {error.strerror or error}. Finished work is kept; "
            "mend that and run again to resume."
        ) from None


def _start(path: Path, wanted: Manifest, overwrite: bool) -> Writer:
    stored = _stored_manifest(path, wanted, overwrite)
    if stored and not overwrite:
        places = merge(stored, wanted)
        folder = Folder(path, stored)
        stored.save(path)
        tidy(folder)
        return Writer(folder, places)
    if stored:
        for store in Folder(path, stored).stores.values():
            store.remove()
    wanted.save(path)
    return Writer(Folder(path, wanted), list(range(len(wanted.points))))


def tidy(folder: Folder) -> None:
    """Leave exactly the finished tasks that are whole in both tables."""
    manifest = folder.manifest
    counts = {name: folder.count_rows(name) for name in TABLES}
    whole = set()
    for task in (finished := manifest.finished()):
        if all(found[task] == manifest.points[task.point].rows for found in counts.values()):
            whole.add(task)
        else:
            del manifest.series(task).finished[task.replication]
    if len(whole) < len(finished):
        lost = len(finished) - len(whole)
        log.info("%d finished replications have missing or damaged rows, and are dropped.", lost)
        manifest.save(folder.path)

    def keep(table: pa.Table) -> pa.Table:
        runs = folder.columns.runs(table)
        return pa.concat_tables([table[:0], *(table[a:b] for task, a, b in runs if task in whole)])

    for name, store in folder.stores.items():
        if len(whole) < len(finished) or counts[name].keys() - whole or not store.is_tidy():
            store.rewrite(keep)


def _stored_manifest(path: Path, wanted: Manifest, overwrite: bool) -> Manifest | None:
    """What the folder holds, if the plan may use the folder."""
    stored = read_manifest(path) if (path / MANIFEST).exists() else None
    if stored is None or stored.format != wanted.format:
        for table in (path / f"{name}.{wanted.format}" for name in TABLES):
            # Another run may have started here since the manifest was looked for.
            if table.exists() and (stored or not (path / MANIFEST).exists()):
                raise InputError(f"{table} is not pricebench's. Move it, or choose another --out.")
    if stored and not overwrite and (reasons := conflicts(stored, wanted)):
        raise InputError(
            f"{path} holds results of other settings:\n"
            + "".join(f"  {reason}\n" for reason in reasons[:8])
            + "Choose another --out, or pass --overwrite to replace them."
        )
    return stored


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another run is writing to %s. Waiting for it.", path)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
