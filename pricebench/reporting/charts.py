"""Chooses what the terminal's charts show."""

import numpy as np

from pricebench.analysis.settings import Value
from pricebench.analysis.study import Point, Study
from pricebench.analysis.sweeps import Cut, cuts_along
from pricebench.arrays import Floats
from pricebench.reporting.document import Chart
from pricebench.reporting.wording import settings, short_key

MAX_CHARTS = 3
LOG_RATIO = 20  # values that span this factor may get a logarithmic axis


def regret_charts(study: Study) -> list[Chart]:
    """Regret over time at a few points; for more, regret against the numeric keys."""
    cuts = [cut for key in study.keys for cut in cuts_along(study, key)[:1] if cut.is_numeric]
    against_keys = [_against_key(cut) for cut in cuts[:MAX_CHARTS]]
    if len(study.points) <= MAX_CHARTS:
        return [*map(_over_time, study.points), *against_keys]
    return against_keys or [_over_time(study.points[0])]


def wants_log_axis(values: Floats) -> bool:
    """Whether ascending values are spaced more like a geometric series than an arithmetic one."""
    low, middle, high = values[0], values[(len(values) - 1) // 2], values[-1]
    return bool(low > 0 and high >= LOG_RATIO * low and middle < high / 4)


def _over_time(point: Point) -> Chart:
    curves = {entry.label: entry.curve for entry in point.ranked if entry.curve}
    lines = {
        label: (np.append(0.0, curve.times), np.append(0, curve.cumulative.mean))
        for label, curve in curves.items()
    }
    return Chart(_titled("Mean cumulative regret by customers served", point.values), lines)


def _against_key(cut: Cut) -> Chart:
    lines = {
        label: (
            np.array([entry.values[cut.key] for entry in entries], float),
            np.array([entry.regret.mean for entry in entries]),
        )
        for label, entries in cut.lines().items()
    }
    is_log = wants_log_axis(np.array([point.values[cut.key] for point in cut.points], float))
    axis = short_key(cut.key) + (" (log scale)" if is_log else "")
    return Chart(_titled(f"Mean cumulative regret by {axis}", cut.held), lines, is_log)


def _titled(title: str, values: dict[str, Value]) -> str:
    return f"{title}, with {settings(values)}" if values else title
