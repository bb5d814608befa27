"""Regret over time, and against a key."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from pricebench.analysis.curves import WINDOW
from pricebench.arrays import Floats
from pricebench.reporting.figures.canvas import (
    Drawing,
    Palette,
    add_legend,
    brief,
    new_figure,
    percentages,
    plain_numbers,
    scale_x_axis,
)
from pricebench.reporting.panels import KeyPanel, TimePanel, spread
from pricebench.reporting.wording import setting, short_key

MAX_NAMED_TICKS = 16
MAX_MARKERS = 25
BANDS = "Lines are means over replications, and bands their 95% intervals."

# By attribute of a curve: the file's name and the axis's label.
KINDS = {
    "cumulative": ("cumulative-regret", "Cumulative regret"),
    "share": ("share-of-optimum", "Share of optimal profit so far"),
    "simple": ("simple-regret", f"Simple regret per customer, last {WINDOW:.0%}"),
}


def over_time(panels: list[TimePanel], palette: Palette) -> Iterator[Drawing]:
    profitable = [p for p in panels if all(e.optimal_profit > 0 for e in p.lines.values())]
    for kind, (file_name, y_label) in KINDS.items():
        if not (shown := profitable if kind == "share" else panels):
            continue
        figure, axes = new_figure([title for title, _ in shown], "Customers served", y_label)
        handles = {}
        for panel, (_, lines) in zip(axes, shown, strict=True):
            means = []
            for name, entry in lines.items():
                assert entry.curve
                times, (mean, reach) = entry.curve.times.astype(float), getattr(entry.curve, kind)
                means.append(mean)
                style = palette.line(name) | {"marker": "o" if len(times) == 1 else ""}
                handles[name] = _banded_line(panel, times, mean, reach, style, len(lines))
            panel.set_xlim(left=0)
            _scale_y(panel, kind, means)
        add_legend(figure, handles)
        yield Drawing(file_name, f"{y_label}. {BANDS}", figure)


def against_key(file_name: str, panels: list[KeyPanel], palette: Palette) -> Drawing:
    key = panels[0].key
    figure, axes = new_figure([p.title for p in panels], short_key(key), "Cumulative regret")
    handles = {}
    for panel, shown in zip(axes, panels, strict=True):
        values, count = shown.values, len(shown.lines)
        for index, (name, entries) in enumerate(shown.lines.items()):
            own, style = [entry.values[key] for entry in entries], palette.line(name)
            means = np.array([entry.regret.mean for entry in entries])
            reach = np.array([entry.regret.interval()[1] for entry in entries], float) - means
            if shown.is_numeric:
                style["marker"] = "o" if len(own) <= MAX_MARKERS else ""
                x = np.array(own, float)
                handles[name] = _banded_line(panel, x, means, reach, style, count)
            else:
                x = np.array([*map(values.index, own)]) + 0.6 * ((index + 0.5) / count - 0.5)
                handles[name] = panel.errorbar(x, means, reach, fmt="o", c=style["color"])
        if shown.is_numeric:
            scale_x_axis(panel, np.array(values, float))
        else:
            ticks = spread(range(len(values)), MAX_NAMED_TICKS)
            labels = [brief(name, 24) for name in _named([values[tick] for tick in ticks])]
            panel.set_xticks(ticks, labels, rotation=25, ha="right")
            panel.set_xlim(-0.5, len(values) - 0.5)
    add_legend(figure, handles)
    return Drawing(file_name, f"Mean cumulative regret against {key}, with 95% intervals.", figure)


def _named(values: list[Any]) -> list[str]:
    """Environment files go by their stems, where those tell them apart."""
    names = [setting(value) for value in values]
    stems = [re.sub(r"(?:.*/)?(.+)\.ya?ml$", r"\1", name) for name in names]
    return stems if len(set(stems)) == len(stems) else names


def _banded_line(
    panel: Axes, x: Floats, mean: Floats, reach: Floats, style: dict[str, Any], lines: int
) -> Any:
    """The more `lines` a panel has, the fainter each one's band."""
    opacity = min(0.17, 0.8 / lines)
    panel.fill_between(x, mean - reach, mean + reach, color=style["color"], alpha=opacity, lw=0)
    return panel.plot(x, mean, markersize=4, **style)[0]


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
