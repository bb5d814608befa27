"""Findings for programs and spreadsheets, at full precision and with every row."""

import csv
import io
import json
from typing import Any

from pricebench.analysis.findings import TABLES, Findings
from pricebench.analysis.summary import Record
from pricebench.files import as_csv_text
from pricebench.reporting.wording import printable


def to_json(findings: Findings) -> str:
    study = findings.study
    folders = [
        {"path": str(folder.path), "name": folder.manifest.name, "differing_settings": own}
        for folder, own in zip(study.folders, study.differing, strict=True)
    ]
    tree = {"complete": not study.problems, "problems": study.problems, "keys": study.keys}
    tables = {name: getattr(findings, name) for name in TABLES}
    return json.dumps(tree | {"folders": folders} | tables, indent=1) + "\n"


def to_csv(records: list[Record]) -> str:
    header = column_names(records)
    text = io.StringIO()
    rows: list[list[Any]] = [header, *([record.get(name) for name in header] for record in records)]
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def column_names(records: list[Record]) -> list[str]:
    """Every key, with the verdict last. Even an empty table names its algorithms' column."""
    names = dict.fromkeys(name for record in records for name in record) or ["algorithm"]
    return sorted(names, key=lambda name: name == "verdict")


def _cell(value: Any) -> Any:
    return as_csv_text(printable(value)) if isinstance(value, str) else value
