"""The columns of the two tables: building them from chunks, and finding each row's task."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from pricebench.arrays import Floats
from pricebench.files import as_csv_text, from_csv_text
from pricebench.results.format import TOTALS, Chunk, Task
from pricebench.results.manifest import Manifest, StoredPoint

REGRET_COLUMNS = (
    "simple_regret",
    "cumulative_regret",
    "optimal_profit",
    "expected_profit",
    "realized_profit",
)


def offer_columns(point: StoredPoint) -> list[str]:
    return [f"context.{name}" for name in point.contexts] + [
        f"{part}.{product}"
        for part in ("price", "promotion", "optimal_price")
        for product in point.products
    ]


class Columns:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.key_names = ["algorithm", "replication", *sorted(manifest.swept_keys)]
        self._points = {point.key: index for index, point in enumerate(manifest.points)}
        leading = [("algorithm", pa.string())]
        leading += [(name, pa.int64()) for name in ("replication", "batch", "t")]
        swept = [(key, self._swept_type(key)) for key in manifest.swept_keys]
        offers = dict.fromkeys(name for point in manifest.points for name in offer_columns(point))
        self.schemas = {
            table: pa.schema([*leading, *((name, pa.float64()) for name in names), *swept])
            for table, names in (("regret", REGRET_COLUMNS), ("offers", offers))
        }

    def tables(self, chunks: Sequence[Chunk]) -> dict[str, pa.Table]:
        """Both tables' rows for these chunks."""
        points = self.manifest.points
        alike = groupby(
            chunks, lambda c: (points[c.task.point].products, points[c.task.point].contexts)
        )
        groups = [self._arrays(list(group)) for _, group in alike]
        return {
            name: pa.concat_tables(conform(arrays, schema) for arrays in groups)
            for name, schema in self.schemas.items()
        }

    def runs(self, table: pa.Table) -> Iterator[tuple[Task, int, int]]:
        """Each stretch of one task's rows: the task, its first row, and the row after its last.

        A row of no known point has the point -1.
        """
        import pyarrow.compute as pc

        if not len(table):
            return
        keys = table.select(self.key_names).combine_chunks()
        ends = (pc.run_end_encode(column.chunk(0)).run_ends.to_pylist() for column in keys.columns)
        edges = sorted({0}.union(*ends))
        firsts = keys.take(_numbers(np.array(edges[:-1])))
        heads = zip(*(column.to_pylist() for column in firsts.columns), strict=True)
        for head, (start, stop) in zip(heads, pairwise(edges), strict=True):
            label, replication, *values = map(self._as_typed, head)
            yield Task(self._points.get(tuple(values), -1), label, replication), start, stop

    def _arrays(self, chunks: list[Chunk]) -> dict[str, pa.Array]:
        """Columns by name, for chunks with the same products and contexts."""
        points = [self.manifest.points[chunk.task.point] for chunk in chunks]
        lengths = [chunk.rows.shape[1] for chunk in chunks]
        rows = np.concatenate([chunk.rows for chunk in chunks], axis=1)
        # Without contexts, the engine's constant 1 is left out.
        names = [*TOTALS, *([] if points[0].contexts else [""]), *offer_columns(points[0])]
        numbers: dict[str, Any] = dict(zip(names, rows, strict=True))
        numbers["cumulative_regret"] = numbers["optimal_profit"] - numbers["expected_profit"]
        numbers["t"] = numbers["t"].astype(np.int64)
        batch_sizes = np.repeat([point.experiment["batch_size"] for point in points], lengths)
        numbers["batch"] = (numbers["t"] - 1) // batch_sizes
        arrays = {name: _numbers(values) for name, values in numbers.items()}
        keys: dict[str, list[Any]] = {
            "algorithm": [chunk.task.label for chunk in chunks],
            "replication": [chunk.task.replication for chunk in chunks],
            **{key: [point.values[key] for point in points] for key in self.manifest.swept_keys},
        }
        for name, values in keys.items():
            arrays[name] = self._repeat(values, lengths, self.schemas["regret"].field(name).type)
        return arrays

    def _repeat(self, values: list[Any], lengths: list[int], kind: pa.DataType) -> pa.Array:
        if kind != pa.string():
            return _numbers(
                np.repeat(np.array(values, int if kind == pa.int64() else float), lengths)
            )
        texts = [(as_csv_text(v) if self.manifest.format == "csv" else v).encode() for v in values]
        ends = np.cumsum(np.repeat([0, *map(len, texts)], [1, *lengths]), dtype=np.int32)
        letters = b"".join(text * length for text, length in zip(texts, lengths, strict=True))
        return pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(letters))

    def _as_typed(self, cell: Any) -> Any:
        return (
            from_csv_text(cell) if self.manifest.format == "csv" and isinstance(cell, str) else cell
        )

    def _swept_type(self, key: str) -> pa.DataType:
        kinds = {type(point.values[key]) for point in self.manifest.points}
        return pa.string() if str in kinds else pa.float64() if float in kinds else pa.int64()


def conform(arrays: dict[str, pa.Array], schema: pa.Schema) -> pa.Table:
    """A table of this schema, with nulls where a column is missing."""
    length = len(arrays["replication"])
    columns = [arrays[f.name] if f.name in arrays else pa.nulls(length, f.type) for f in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def _numbers(values: Floats) -> pa.Array:
    """`pa.array` would import pandas, which takes longer than a small run."""
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values.ravel())])
