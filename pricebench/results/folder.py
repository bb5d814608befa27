"""Reads a results folder, finished or not, in bounded memory."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from pricebench.arrays import Floats
from pricebench.results.columns import Columns
from pricebench.results.format import Task
from pricebench.results.manifest import Manifest, read_manifest
from pricebench.results.stores import open_stores


class Folder:
    def __init__(self, path: Path, manifest: Manifest | None = None) -> None:
        self.path = path
        self.manifest = manifest or read_manifest(path)
        self.columns = Columns(self.manifest)
        self.stores = open_stores(path, self.manifest.format, self.columns.schemas)

    def stretches(self, table: str, columns: list[str]) -> Iterator[tuple[Task, pa.Table]]:
        """Consecutive rows of one task at a time, unfinished tasks too.

        Tasks may interleave, but each one's rows come in order.
        """
        for block in self._blocks(table, columns):
            for task, start, stop in self.columns.runs(block):
                yield task, block.slice(start, stop - start)

    def numbers(self, table: str, columns: list[str]) -> Iterator[tuple[Task, Floats]]:
        """The same stretches as arrays, (columns, N). An empty cell is NaN."""
        for block in filter(len, self._blocks(table, columns)):
            # Through a tensor, since a column's own `to_numpy` imports pandas.
            (batch,) = block.select(columns).combine_chunks().to_batches()
            values = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
            for task, start, stop in self.columns.runs(block):
                yield task, values[:, start:stop]

    def count_rows(self, table: str) -> Counter[Task]:
        """Each task's readable rows."""
        counts = Counter[Task]()
        for task, rows in self.stretches(table, self.columns.schemas[table].names):
            counts[task] += len(rows)
        return counts

    def _blocks(self, table: str, columns: list[str]) -> Iterator[pa.Table]:
        return self.stores[table].read(list(dict.fromkeys(self.columns.key_names + columns)))
