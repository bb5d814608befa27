"""Regret over time, and against a key."""

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.ticker import LogLocator, NullLocator

from pricebench.analysis.curves import WINDOW
from pricebench.analysis.study import Entry, Point
from pricebench.analysis.sweeps import Cut, spread
from pricebench.arrays import Floats
from pricebench.reporting.charts import wants_log_axis
from pricebench.reporting.figures.canvas import (
    MAX_LINES,
    Drawing,
    Palette,
    add_legend,
    brief,
    panels,
    percentages,
    plain_numbers,
)
from pricebench.reporting.wording import setting, settings, short_key

MAX_TICKS = 8
MAX_MARKERS = 25
BANDS = "Lines are means over replications, and bands their 95% intervals."

# By attribute of a curve: the file's name and the axis's label.
KINDS = {
    "cumulative": ("cumulative-regret", "Cumulative regret"),
    "share": ("share-of-optimum", "Share of optimal profit so far"),
    "simple": ("simple-regret", f"Simple regret per customer, last {WINDOW:.0%}"),
}


def over_time(points: list[Point], palette: Palette) -> Iterator[Drawing]:
    for kind, (name, y_label) in KINDS.items():
        shown = [p for p in points if kind != "share" or p.entries[0].optimal_profit > 0]
        if not shown:
            continue
        figure, axes = panels([settings(p.values) for p in shown], "Customers served", y_label)
        handles = {}
        for panel, point in zip(axes, shown, strict=True):
            means = []
            for entry in point.ranked[:MAX_LINES]:
                assert entry.curve
                times, (mean, reach) = entry.curve.times.astype(float), getattr(entry.curve, kind)
                means.append(mean)
                style = palette.line(entry.label)
                marker = "o" if len(times) == 1 else ""
                (handles[entry.label],) = panel.plot(times, mean, marker=marker, **style)
                _shade(panel, times, mean - reach, mean + reach, style["color"])
            panel.set_xlim(left=0)
            _scale_y(panel, kind, means)
        add_legend(figure, handles)
        yield Drawing(name, f"{y_label}. {BANDS}", figure)


def against_key(name: str, cuts: list[Cut], palette: Palette) -> Drawing:
    key = cuts[0].key
    figure, axes = panels([settings(c.held) for c in cuts], short_key(key), "Cumulative regret")
    handles: dict[str, Artist | Container] = {}
    for panel, cut in zip(axes, cuts, strict=True):
        values = [point.values[key] for point in cut.points]
        lines = sorted(cut.lines().items(), key=lambda line: _mean_regret(line[1]))[:MAX_LINES]
        for index, (label, entries) in enumerate(lines):
            own, style = [entry.values[key] for entry in entries], palette.line(label)
            means = np.array([entry.regret.mean for entry in entries])
            low, high = np.array([entry.regret.interval() for entry in entries], float).T
            if cut.is_numeric:
                x, marker = np.array(own, float), "o" if len(own) <= MAX_MARKERS else ""
                (handles[label],) = panel.plot(x, means, marker=marker, markersize=4, **style)
                _shade(panel, x, low, high, style["color"])
            else:
                x = np.array([*map(values.index, own)]) + 0.6 * ((index + 0.5) / len(lines) - 0.5)
                handles[label] = panel.errorbar(x, means, high - means, fmt="o", c=style["color"])
        if cut.is_numeric:
            scale_axis(panel, np.array(values, float))
        else:
            ticks = spread(range(len(values)), MAX_TICKS * 2)
            labels = [brief(setting(values[tick]), 24) for tick in ticks]
            panel.set_xticks(ticks, labels, rotation=25, ha="right")
    add_legend(figure, handles)
    return Drawing(name, f"Mean cumulative regret against {key}, with 95% intervals.", figure)


def scale_axis(panel: Axes, values: Floats) -> None:
    """Suit the x axis to these ascending values."""
    is_log = wants_log_axis(values)
    if is_log:
        panel.set_xscale("log")
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter(plain_numbers())
    places = np.log(values) if is_log else values
    if len(values) <= MAX_TICKS and (np.diff(places) > np.ptp(places) / 12).all():
        panel.set_xticks(values)


def _scale_y(panel: Axes, kind: str, means: list[Floats]) -> None:
    """Keep the first few customers, who fare far worse, from flattening the rest."""
    lowest, highest = min(mean.min() for mean in means), max(mean.max() for mean in means)
    if kind == "share":
        panel.yaxis.set_major_formatter(percentages())
        settled = min(mean[len(mean) // 20 :].min() for mean in means)
        margin = (highest - settled) / 20 or 0.01
        panel.set_ylim(max(settled - 4 * margin, lowest - margin), highest + margin)
    elif kind == "simple" and 1e-5 * highest < lowest < highest / 10:
        panel.set_yscale("log")
        panel.set_ylim(lowest / 1.5, highest * 1.5)
        panel.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if highest < 1000 * lowest else (1,))
        )
        panel.yaxis.set_minor_locator(NullLocator())
        panel.yaxis.set_major_formatter(plain_numbers())
    elif lowest >= 0:
        panel.set_ylim(bottom=0)


def _shade(panel: Axes, x: Floats, low: Floats, high: Floats, colour: str) -> None:
    panel.fill_between(x, low, high, color=colour, alpha=0.17, linewidth=0)


def _mean_regret(entries: list[Entry]) -> float:
    return sum(entry.regret.mean for entry in entries) / len(entries)
