"""How many customers buy nothing. Most logs cannot say, so it is an assumption, and is stated."""

from dataclasses import replace

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError
from pricebench.fitting.design import Design
from pricebench.fitting.estimate import Estimate
from pricebench.fitting.likelihood import logit_chances
from pricebench.located import as_number
from pricebench.logs.log import SalesLog
from pricebench.logs.settings import LogSettings

HEADROOM = 1.2  # the market size, over the busiest period's sales
_REMEDY = "Optimal prices depend on it: set --outside-share or --market-size."


def stated_share(log: SalesLog, columns: LogSettings) -> float | None:
    """The no-purchase share that the user supplied, where the log itself has none."""
    is_counted = log.unsold is not None and not (log.is_aggregate and columns.market_size)
    if is_counted and (columns.outside_share or columns.market_size):
        raise InputError(
            f"{log.source} records the customers who bought nothing. "
            "Leave out --outside-share and --market-size."
        )
    if log.is_aggregate or not columns.market_size:
        return columns.outside_share
    size = as_number(columns.market_size)
    if size is None or not size > len(log):
        raise InputError(
            f"For a log of purchases, --market-size is the number of customers in all, and so a "
            f"number above the {len(log):,} who bought."
        )
    return min(1 - len(log) / size, 1 - 1e-12)


def assume_market(log: SalesLog, share: float | None) -> None:
    """Fill in the non-purchases of aggregate sales, from one market size for each segment."""
    totals, segments = log.sold.sum(axis=0), log.segments()
    busiest = np.zeros(segments.max() + 1)
    np.maximum.at(busiest, segments, totals)
    sizes = HEADROOM * busiest
    if share is not None:
        usual = np.bincount(segments, totals) / np.bincount(segments)
        sizes = usual / (1 - share)
        if (sizes <= busiest).any():
            least = np.ceil(100 * (1 - usual / busiest.clip(1e-300)).max() + 1e-9) / 100
            raise InputError(
                f"{log.source}: with a no-purchase share of {share:g}, the busiest period would "
                f"sell more than the whole market. Use at least {least:g}."
            )
    log.unsold = sizes[segments] - totals
    size = f"{sizes[0]:,.7g} units" if len(sizes) == 1 else "one for each context"
    implied = log.unsold.sum() / max(sizes[segments].sum(), 1e-300)
    log.assumptions.insert(
        0,
        f"The no-purchase share is {implied:.1%} in the data, assumed: the market size ({size}) is "
        f"{HEADROOM} times the busiest period's sales, which one spike can set. {_REMEDY}"
        if share is None
        else f"The no-purchase share is {share:.1%} on average, as given.",
    )


def note_share(log: SalesLog, share: float, is_given: bool) -> None:
    log.assumptions.insert(
        0,
        f"The no-purchase share is {share:.1%} at the prices seen, "
        + ("as given." if is_given else f"assumed: the log holds purchases only. {_REMEDY}"),
    )


def level_for(design: Design, values: Floats, share: float) -> tuple[Floats, Floats, Floats]:
    """The rise of all intercepts, (D,), at which `share` of each context's customers buy nothing.

    Also each product's chance given a purchase, (K, N), and the implied non-purchases, (N,).
    """
    chances, appeal = logit_chances(design.all_utilities(values), has_outside=False)
    contexts, buyers = design.contexts, design.log.sold.sum(axis=0)
    wanted = buyers * share / (1 - share)
    # Each purchase stands for exp(-appeal) customers who bought nothing: a Poisson regression.
    roots = np.sqrt(buyers)
    start = -appeal - np.log(share / (1 - share))
    level = np.linalg.lstsq((contexts * roots).T, roots * start)[0]
    for _ in range(200):
        unsold = buyers * np.exp((-appeal - level @ contexts).clip(max=100))
        curvature = (contexts * unsold) @ contexts.T
        step = np.linalg.lstsq(curvature, contexts @ (unsold - wanted))[0]
        level += step
        if np.abs(step @ contexts).max() < 1e-10:
            break
    return level, chances, unsold


def raise_level(estimate: Estimate, level: Floats, shares: Floats, weights: Floats) -> Estimate:
    """Add `level`, (D,), to every product's intercepts.

    It was chosen to fix the mean utility, over products by `shares`, (K, N), and over occasions by
    `weights`, (N,), and so moves against every other parameter that raises that mean.
    """
    design = estimate.design
    weighted, response = design.contexts * weights, np.zeros((design.dimension, design.size))
    for rows, features in design.chunks():
        response += weighted[:, rows] @ design.sums(features * shares[:, None, rows]).T
    values, jacobian = estimate.values.copy(), np.eye(design.size)
    values[design.places("alpha")] += level
    jacobian[design.places("alpha")] -= np.linalg.lstsq(weighted @ design.contexts.T, response)[0]
    return replace(estimate, values=values, covariance=jacobian @ estimate.covariance @ jacobian.T)
