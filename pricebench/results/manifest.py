"""`manifest.json`: what was asked for, by which pricebench, and what is finished."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from pricebench.errors import InputError, unknown_version
from pricebench.files import replacing
from pricebench.results.format import FORMAT_VERSION, MANIFEST, Facts, Task

TableFormat = Literal["parquet", "csv"]


class Series(BaseModel):
    """One algorithm at one point."""

    settings: dict[str, Any]
    replications: int  # planned
    finished: dict[int, Facts] = {}  # by replication


class StoredPoint(BaseModel):
    values: dict[str, int | float | str]  # by swept key
    experiment: dict[str, Any]  # every setting but the name, replications and algorithms
    products: list[str]
    contexts: list[str]  # empty without contexts
    batches_per_row: int
    rows: int  # per task, in each table
    algorithms: dict[str, Series]  # by label

    @property
    def key(self) -> tuple[int | float | str, ...]:
        return tuple(value for _, value in sorted(self.values.items()))


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    format: TableFormat
    source: str  # a fingerprint of pricebench's code
    versions: dict[str, str]
    points: list[StoredPoint]

    @property
    def swept_keys(self) -> list[str]:
        return list(self.points[0].values)

    @property
    def planned(self) -> int:
        return sum(s.replications for point in self.points for s in point.algorithms.values())

    def finished(self) -> list[Task]:
        return [
            Task(index, label, replication)
            for index, point in enumerate(self.points)
            for label, series in point.algorithms.items()
            for replication in series.finished
        ]

    def series(self, task: Task) -> Series:
        return self.points[task.point].algorithms[task.label]

    def save(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.exists():
        raise InputError(f"There is no folder {folder}. `pricebench run` says where it writes.")
    if not path.is_file():
        raise InputError(
            f"{folder} holds no results: it has no {MANIFEST}. `pricebench run` writes one."
        )
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise unknown_version(path, stored["format_version"], FORMAT_VERSION)
        return Manifest.model_validate(stored)
    except (ValueError, ValidationError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged, or is not pricebench's. Restore it, or use another folder."
        ) from None
