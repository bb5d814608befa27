"""The privacy frontier: what each level of privacy costs in profit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pricebench.analysis.estimates import mean_of
from pricebench.analysis.frontier import Frontier, epsilon_of
from pricebench.analysis.study import Entry
from pricebench.reporting.figures.canvas import (
    COLOURS,
    DASHES,
    Drawing,
    add_legend,
    new_figure,
    scale_x_axis,
)
from pricebench.reporting.panels import spread
from pricebench.reporting.wording import settings

MARKERS = "os^Dv"


def privacy_frontier(frontiers: list[Frontier]) -> Drawing:
    """A colour and a marker for each mechanism, and a dash for each choice of other settings."""
    titles = [settings(frontier.held) for frontier in frontiers]
    figure, axes = new_figure(
        titles, "Quote epsilon (lower is more private)", "Profit per customer"
    )
    mechanisms, variants, handles = dict[str, int](), dict[str, int](), dict[str, Any]()
    for panel, frontier in zip(axes, frontiers, strict=True):
        for mechanism, variant, entries in spread(frontier.lines, 3 * len(DASHES)):
            kind = mechanisms.setdefault(mechanism, len(mechanisms))
            turn = variants.setdefault(settings(variant), len(variants))
            profits = [mean_of(entry.profits / entry.horizon) for entry in entries]
            means = np.array([profit.mean for profit in profits])
            handles[f"{mechanism}, {settings(variant)}".removesuffix(", ")] = panel.errorbar(
                [*map(epsilon_of, entries)],
                means,
                np.array([profit.interval()[1] for profit in profits], float) - means,
                color=COLOURS[kind],
                marker=MARKERS[kind],
                fillstyle="none",  # two mechanisms can all but coincide
                linestyle=DASHES[turn % len(DASHES)],
            )
        every = [entry for line in frontier.lines for entry in line.entries]
        handles |= _benchmarks(panel, every)
        scale_x_axis(panel, np.unique([*map(epsilon_of, every)]))
    add_legend(figure, handles)
    caption = "Expected profit per customer against quote epsilon, with 95% intervals."
    return Drawing("privacy-frontier", caption, figure)


def _benchmarks(panel: Axes, entries: list[Entry]) -> dict[str, Any]:
    first = entries[0]
    optimum = panel.axhline(_per_customer(first, "optimal_profit"), c="black", lw=1)
    if first.has("stock_outs"):
        return {"fluid bound": optimum}
    # Where customers are all alike, the best single offer is the optimum.
    fact = "single_offer_profit" if first.has("single_offer_profit") else "optimal_profit"
    single = panel.axhline(_per_customer(first, fact), c="black", lw=1, ls="--")
    # Of several menus at one epsilon, the best comes last and so is kept.
    best = dict(sorted((epsilon_of(e), _per_customer(e, "best_private_profit")) for e in entries))
    (private,) = panel.plot([*best], [*best.values()], c="#c9ced6", lw=6, marker="_", zorder=1)
    return {
        "full personalisation": optimum,
        "best private rule": private,
        "best single price": single,
    }


def _per_customer(entry: Entry, fact: str) -> float:
    return float(entry.fact(fact).mean()) / entry.horizon
