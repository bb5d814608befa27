"""The prices played and the products promoted, period by period."""

from itertools import pairwise
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pricebench.analysis.offers import PERIODS, Context, Offers, Prices
from pricebench.arrays import Floats
from pricebench.reporting.figures.canvas import Drawing, Palette, add_legend, brief, percentages
from pricebench.reporting.panels import MAX_LINES
from pricebench.reporting.wording import printable, settings

MAX_PRODUCTS = 12
SAMPLE = "Each result row contributes the offer to its last customer."


def prices_played(name: str, offers: Offers, palette: Palette) -> Drawing:
    segments = sorted((offers.segments or {(): offers.pooled}).items(), reverse=True)
    labels = _drawn_labels(offers)
    height = max(len(segments) * (0.3 * len(labels) + 0.45), 2)
    figure = Figure((9.5, height + 0.8), layout="constrained")
    grid = figure.subplots(len(segments), PERIODS, sharex="col", sharey=True, squeeze=False)
    handles: dict[str, Any] = {}
    for row, (context, prices) in zip(grid, segments, strict=True):
        for period, panel in enumerate(row):
            handles |= _histograms(panel, offers, prices, period, palette)
        row[0].set_ylabel(_segment_name(context, offers.stored.contexts), weight="bold")
    grid[0, 0].set_yticks([0.4 - n for n in range(len(labels))], [brief(x, 24) for x in labels])
    grid[0, 0].set_ylim(0.9 - len(labels), 1)
    for period, title in enumerate(_period_titles(offers)):
        grid[0, period].set(title=title, xlim=_busy_range(offers, period))
        grid[-1, period].set_xlabel("Price")
    title = _titled(f"Prices played for product {brief(offers.product)}", offers)
    figure.suptitle(fill(title, 100), fontsize="medium")
    add_legend(figure, handles)
    split = ", by segment" if len(segments) > 1 else ""
    return Drawing(name, f"{title}{split}. Each histogram has its own scale. {SAMPLE}", figure)


def promotion_shares(name: str, offers: Offers, palette: Palette) -> Drawing:
    labels = _drawn_labels(offers)
    counts = np.array([offers.promoted[label] for label in labels])  # (A, PERIODS, K + 2)
    shares = counts[..., :-1] / counts[..., -1:].clip(1)
    most = np.argsort(-shares[..., :-1].sum(axis=(0, 1)), kind="stable")[:MAX_PRODUCTS]
    shown = [*sorted(most.tolist()), len(offers.products)]
    names = [*offers.products, "(nothing)"]

    height = len(shown) * (0.16 + 0.075 * len(labels))
    figure = Figure((9.5, max(height, 1.8) + 1.2), layout="constrained")
    axes = figure.subplots(1, PERIODS, sharex=True, sharey=True)
    handles, thickness = {}, 0.8 / len(labels)
    for period, (panel, title) in enumerate(zip(axes, _period_titles(offers), strict=True)):
        for index, label in enumerate(labels):
            places = np.arange(len(shown)) - 0.4 + (index + 0.5) * thickness
            colour = palette.line(label)["color"]
            handles[label] = panel.barh(
                places, shares[index, period, shown], thickness, color=colour
            )
        panel.set(title=title, xlabel="Share of offers", xlim=(0, 1))
        panel.xaxis.set_major_formatter(percentages())
        panel.grid(axis="y", visible=False)
    axes[0].set_yticks(range(len(shown)), [brief(names[index], 24) for index in shown])
    axes[0].invert_yaxis()
    cut = f" (the {MAX_PRODUCTS} most promoted)" if len(offers.products) > MAX_PRODUCTS else ""
    title = _titled(f"Products promoted{cut}", offers)
    figure.suptitle(fill(title, 100), fontsize="medium")
    add_legend(figure, handles)
    return Drawing(name, f"{title}. {SAMPLE}", figure)


def _histograms(
    panel: Axes, offers: Offers, prices: Prices, period: int, palette: Palette
) -> dict[str, Any]:
    """Draw one segment in one period, an algorithm to a row, and return the legend's handles."""
    edges, optimal = offers.edges, prices.optimal[period]
    panel.grid(visible=False)
    panel.tick_params(left=False)
    panel.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    if not optimal.any():
        panel.text(0.5, 0.5, "no offers recorded", ha="center", c="gray", transform=panel.transAxes)
        return {}
    is_one_price = prices.highest[period] - prices.lowest[period] < (edges[1] - edges[0]) / 4

    def histogram(counts: Floats, row: int, **style: Any) -> Any:
        return panel.stairs(0.88 * counts / counts.max() - row, edges, baseline=-row, **style)

    handles = {}
    for row, label in enumerate(_drawn_labels(offers)):
        if label in prices.played and (counts := prices.played[label][period]).any():
            histogram(counts, row, fill=True, color=palette.line(label)["color"], lw=0.5)
        if not is_one_price:
            handles["optimal prices"] = histogram(optimal, row, color="black", lw=0.7)
    if is_one_price:
        handles["optimum"] = panel.axvline(prices.lowest[period], c="black", ls="--", lw=1)
    return handles


def _busy_range(offers: Offers, period: int) -> tuple[float, float]:
    """The prices that hold the optimum, and all but the outer 2% of each algorithm's offers."""
    edges, pooled = offers.edges, offers.pooled
    counts = np.array([pooled.optimal[period], *(each[period] for each in pooled.played.values())])
    above, total = counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True)
    busy = np.flatnonzero(((above > 0.02 * total) & (above - counts < 0.98 * total)).any(axis=0))
    low, high = edges[[busy[0], busy[-1] + 1]] if len(busy) else edges[[0, -1]]
    margin = 2 * (edges[1] - edges[0])
    return low - margin, high + margin


def _drawn_labels(offers: Offers) -> list[str]:
    return [entry.label for entry in offers.point.ranked[:MAX_LINES]]


def _period_titles(offers: Offers) -> list[str]:
    periods = pairwise([0, *offers.period_ends])
    return [f"Customers {start + 1:,} to {end:,}" if end > start else "" for start, end in periods]


def _segment_name(context: Context, names: list[str]) -> str:
    parts = [
        name if value == 1 else f"{name}={value:.3g}"
        for name, value in zip(names, context, strict=False)
        if value
    ]
    return fill(brief(", ".join(parts) or ("all zero" if context else "")), 18)


def _titled(title: str, offers: Offers) -> str:
    place = f", with {printable(settings(offers.point.values))}" if offers.point.values else ""
    return f"{title}{place}{'' if offers.is_whole else ' (incomplete: offers are missing)'}"
