"""A table on disk that is readable at every moment: a folder of Parquet parts, or one CSV."""

import mmap
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as csv
import pyarrow.parquet as pq

from pricebench.errors import RunError
from pricebench.files import draft_of, replacing
from pricebench.results.columns import conform
from pricebench.results.manifest import TableFormat

Keep = Callable[[pa.Table], pa.Table]

_PARTS = f"part-{'[0-9]' * 7}.parquet"


class ParquetStore:
    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.path, self.schema = path, schema

    def append(self, table: pa.Table) -> None:
        self.path.mkdir(exist_ok=True)
        parts = self._parts()
        number = int(parts[-1].stem.removeprefix("part-")) + 1 if parts else 0
        self._write(table, self.path / f"part-{number:07}.parquet")

    def read(self, columns: list[str]) -> Iterator[pa.Table]:
        """The rows, a part at a time. A damaged part is passed over, so its rows are missing."""
        schema = pa.schema(map(self.schema.field, columns))
        for part in self._parts():
            if (table := self._read(part, schema)) is not None:
                yield table

    def is_tidy(self) -> bool:
        """Whether every part opens, and has the columns that new rows will have."""
        try:
            return all(pq.ParquetFile(part).schema_arrow == self.schema for part in self._parts())
        except pa.ArrowInvalid:
            return False

    def rewrite(self, keep: Keep) -> None:
        for part in self._parts():
            table = self._read(part, self.schema)
            if table is None or not len(kept := keep(table)):
                part.unlink()
            elif len(kept) < len(table) or pq.ParquetFile(part).schema_arrow != self.schema:
                self._write(kept, part)

    def remove(self) -> None:
        for part in (*self._parts(), *self.path.glob(draft_of(Path(_PARTS)).name)):
            part.unlink()
        if self.path.is_dir() and not any(self.path.iterdir()):
            self.path.rmdir()

    def _parts(self) -> list[Path]:
        return sorted(self.path.glob(_PARTS))

    def _read(self, part: Path, schema: pa.Schema) -> pa.Table | None:
        try:
            table = pq.ParquetFile(part, page_checksum_verification=True).read(schema.names)
        except (pa.ArrowInvalid, OSError) as error:
            if isinstance(error, OSError) and error.errno and part.exists():
                raise
            return None
        return conform(dict(zip(table.column_names, table.columns, strict=True)), schema)

    def _write(self, table: pa.Table, part: Path) -> None:
        # Measured numbers hardly repeat: a dictionary or compression would cost time for nothing.
        repeating = [
            field.name
            for field in self.schema
            if field.type != pa.float64() or field.name.startswith(("promotion.", "optimal_price."))
        ]
        with replacing(part) as draft:
            pq.write_table(
                table,
                draft,
                compression="none",
                use_dictionary=repeating,
                write_statistics=["algorithm", "replication"],
                write_page_checksum=True,
            )


class CsvStore:
    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.path, self.schema = path, schema

    def append(self, table: pa.Table) -> None:
        with self.path.open("ab") as file:
            csv.write_csv(table, file, csv.WriteOptions(include_header=file.tell() == 0))

    def read(self, columns: list[str]) -> Iterator[pa.Table]:
        """The whole lines, a block at a time."""
        length = self._whole_length()
        if not length:
            return
        conversion = csv.ConvertOptions(
            column_types=self.schema, include_columns=columns, include_missing_columns=True
        )
        try:
            with pa.OSFile(str(self.path)) as file:
                for batch in csv.open_csv(file.get_stream(0, length), convert_options=conversion):
                    yield pa.Table.from_batches([batch])
        except pa.ArrowInvalid as error:
            raise RunError(
                f"{self.path} was changed after pricebench wrote it ({str(error)[:200]}). "
                "Restore it, or delete it and run again."
            ) from None

    def is_tidy(self) -> bool:
        """Whether the last line is whole, and the header is the one that new rows need."""
        if not self.path.exists():
            return True
        header = pa.BufferOutputStream()
        csv.CSVWriter(header, self.schema).close()
        with self.path.open("rb") as file:
            is_current = file.readline() == header.getvalue().to_pybytes()
        return is_current and self._whole_length() == self.path.stat().st_size

    def rewrite(self, keep: Keep) -> None:
        with replacing(self.path) as draft, csv.CSVWriter(os.fspath(draft), self.schema) as writer:
            for table in self.read(self.schema.names):
                writer.write_table(keep(table))

    def remove(self) -> None:
        for path in (self.path, draft_of(self.path)):
            path.unlink(missing_ok=True)

    def _whole_length(self) -> int:
        if not self.path.exists() or not self.path.stat().st_size:
            return 0
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view,
        ):
            return view.rfind(b"\n") + 1


Store = ParquetStore | CsvStore


def open_stores(
    folder: Path, table_format: TableFormat, schemas: dict[str, pa.Schema]
) -> dict[str, Store]:
    kind = CsvStore if table_format == "csv" else ParquetStore
    return {
        name: kind(folder / f"{name}.{table_format}", schema) for name, schema in schemas.items()
    }
