"""Running an experiment, and reading its tables."""

from pathlib import Path
from typing import Literal, get_args

import pandas as pd
import pyarrow as pa

from pricebench.api.arguments import Overrides, as_typed, check_jobs
from pricebench.engine.execution import execute
from pricebench.engine.sales_log import exporting_log
from pricebench.errors import InputError, suggest
from pricebench.experiment.plan import load_plan
from pricebench.files import from_csv_text
from pricebench.results.folder import Folder
from pricebench.results.format import TABLES
from pricebench.results.manifest import TableFormat


def run(
    experiment: str | Path,
    out: str | Path | None = None,
    *,
    overrides: Overrides = (),
    format: TableFormat = "parquet",
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    log: str | Path | None = None,
    log_algorithm: str | None = None,
) -> pd.DataFrame:
    """Simulate what the results folder lacks, and return its regret table."""
    if format not in (formats := get_args(TableFormat)):
        raise InputError(f"Unknown format '{format}'. {suggest(format, formats)}")
    check_jobs(jobs)
    plan = load_plan(experiment, as_typed(overrides))
    folder = Path(out) if out else plan.default_folder
    with exporting_log(plan, Path(log) if log else None, log_algorithm):
        execute(plan, folder, format, jobs=jobs, scheduler=scheduler, overwrite=overwrite)
    return read(folder)


def read(results: str | Path, table: Literal["regret", "offers"] = "regret") -> pd.DataFrame:
    """A results table, in order of sweep point, algorithm, replication and time."""
    if table not in TABLES:
        raise InputError(f"Unknown table '{table}'. {suggest(table, TABLES)}")
    folder = Folder(Path(results))
    schema = folder.columns.schemas[table]
    stretches = sorted(folder.stretches(table, schema.names), key=lambda stretch: stretch[0])
    rows = [rows.select(schema.names) for _, rows in stretches]
    frame = pa.concat_tables(rows or [schema.empty_table()]).to_pandas()
    if folder.manifest.format == "csv":
        for name in (field.name for field in schema if field.type == pa.string()):
            frame[name] = frame[name].replace({x: from_csv_text(x) for x in frame[name].unique()})
    return frame
