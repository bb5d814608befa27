"""Comparing the algorithms in results folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from pricebench.analysis.findings import TABLES
from pricebench.errors import InputError, suggest
from pricebench.reporting.data import column_names
from pricebench.reporting.formats import FigureFormat, ReportFormat, choose_format
from pricebench.reporting.publish import Report


def report(
    results: str | Path | Sequence[str | Path],
    *,
    table: Literal["summary", "differences", "setting_differences", "ranking"] = "summary",
    output: str | Path | None = None,
    format: str | None = None,
    figures: str | Path | None = None,
    figure_format: str = "png",
    product: str | None = None,
) -> pd.DataFrame:
    """One table of the report on a results folder, or on several.

    `output` and `figures` write files as the command does. `attrs["problems"]` lists what is
    incomplete or damaged.
    """
    if table not in TABLES:
        raise InputError(f"Unknown table '{table}'. {suggest(table, TABLES)}")
    file = Path(output) if output else None
    report_format = choose_format(format, file, ReportFormat)
    figure_format = choose_format(figure_format, None, FigureFormat)
    made = Report([results] if isinstance(results, str | Path) else results, product)
    made.warn()
    made.save(report_format, file, Path(figures) if figures else None, figure_format)
    records = getattr(made.findings, table)
    frame = pd.DataFrame(records, columns=column_names(records))
    frame.attrs["problems"] = made.study.problems
    return frame
