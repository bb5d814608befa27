"""Chooses what the terminal's charts show."""

import numpy as np

from pricebench.analysis.study import Study
from pricebench.reporting.document import Chart
from pricebench.reporting.panels import (
    MAX_LINES,
    KeyPanel,
    TimePanel,
    panels_along,
    panels_over_time,
    wants_log_axis,
)
from pricebench.reporting.wording import short_key

MAX_CHARTS = 3


def regret_charts(study: Study) -> list[Chart]:
    """Regret over time at a few points, and against the numeric keys."""
    firsts = [panel for key in study.keys for panel in panels_along(study, key)[:1]]
    against_keys = [_against_key(panel) for panel in firsts if panel.is_numeric][:MAX_CHARTS]
    over_time = panels_over_time(study)
    if len(study.points) <= MAX_CHARTS:
        charts = [*map(_over_time, over_time), *against_keys]
    else:
        charts = against_keys or [_over_time(over_time[0])]
    cut = f" (the best {MAX_LINES})" if len(study.labels) > MAX_LINES else ""
    # In one order, so that an algorithm keeps its mark from chart to chart.
    names = list(dict.fromkeys(name for chart in charts for name in chart.lines))
    return [
        chart._replace(
            title=chart.title + cut, lines={x: chart.lines[x] for x in names if x in chart.lines}
        )
        for chart in charts
    ]


def _over_time(panel: TimePanel) -> Chart:
    lines = {
        name: (np.append(0.0, entry.curve.times), np.append(0, entry.curve.cumulative.mean))
        for name, entry in panel.lines.items()
        if entry.curve
    }
    return Chart(_title("customers served", panel.title), lines)


def _against_key(panel: KeyPanel) -> Chart:
    lines = {
        name: (
            np.array([entry.values[panel.key] for entry in entries], float),
            np.array([entry.regret.mean for entry in entries]),
        )
        for name, entries in panel.lines.items()
    }
    is_log = wants_log_axis(np.array(panel.values, float))
    axis = short_key(panel.key) + (" (log scale)" if is_log else "")
    return Chart(_title(axis, panel.title), lines, is_log)


def _title(axis: str, place: str) -> str:
    return f"Mean cumulative regret by {axis}{f', for {place}' if place else ''}"
