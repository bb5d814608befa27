"""The privacy frontier: what each level of privacy costs in profit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pricebench.analysis.estimates import mean_of
from pricebench.analysis.study import Entry
from pricebench.analysis.sweeps import Frontier
from pricebench.reporting.figures.canvas import MAX_LINES, Drawing, Palette, add_legend, panels
from pricebench.reporting.figures.regret import scale_axis
from pricebench.reporting.wording import settings


def privacy_frontier(frontiers: list[Frontier]) -> Drawing:
    titles = [settings(frontier.held) for frontier in frontiers]
    figure, axes = panels(titles, "Quote epsilon (lower is more private)", "Profit per customer")
    palette, handles = Palette(), dict[str, Any]()
    for panel, frontier in zip(axes, frontiers, strict=True):
        for name, entries in list(frontier.lines.items())[:MAX_LINES]:
            profits = [mean_of((e.fact("optimal_profit") - e.regrets) / e.horizon) for e in entries]
            means = np.array([profit.mean for profit in profits])
            reaches = np.array([profit.interval()[1] for profit in profits], float) - means
            handles[name] = panel.errorbar(
                [*map(_epsilon, entries)], means, reaches, marker="o", ms=4, **palette.line(name)
            )
        every = [entry for line in frontier.lines.values() for entry in line]
        handles |= _benchmarks(panel, every)
        scale_axis(panel, np.unique([*map(_epsilon, every)]))
    add_legend(figure, handles)
    caption = "Expected profit per customer against quote epsilon, with 95% intervals."
    return Drawing("privacy-frontier", caption, figure)


def _benchmarks(panel: Axes, entries: list[Entry]) -> dict[str, Any]:
    first, handles = entries[0], dict[str, Any]()
    optimum = _per_customer(first, "optimal_profit")
    name = "fluid bound" if first.has("stock_outs") else "full personalisation"
    handles[name] = panel.axhline(optimum, c="black", lw=1)
    if not first.has("stock_outs"):
        # Where customers are all alike, the best single offer is the optimum.
        fact = "single_offer_profit" if first.has("single_offer_profit") else "optimal_profit"
        single = _per_customer(first, fact)
        handles["best single price"] = panel.axhline(single, c="black", lw=1, ls="--")
    best: dict[float, float] = {}
    for entry in (entry for entry in entries if entry.has("best_private_profit")):
        profit = _per_customer(entry, "best_private_profit")
        best[_epsilon(entry)] = max(profit, best.get(_epsilon(entry), profit))
    if best:
        x, y = zip(*sorted(best.items()), strict=True)
        (handles["best private rule"],) = panel.plot(x, y, c="gray", ls=":", marker="_", zorder=1)
    return handles


def _epsilon(entry: Entry) -> float:
    return float(entry.fact("epsilon").max())


def _per_customer(entry: Entry, fact: str) -> float:
    return float(entry.fact(fact).mean()) / entry.horizon
