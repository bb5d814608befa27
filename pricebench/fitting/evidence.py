"""A sales log as the counts of independent customers that a learner expects.

Units sold are not independent customers, and assumed non-purchases are not observed ones. Both
would make a learner too sure, so counts are scaled down to what the log is really worth.
"""

from dataclasses import replace

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError
from pricebench.fitting.design import Design
from pricebench.fitting.levels import assume_market, level_for, note_share
from pricebench.fitting.likelihood import fit_loosely, logit_chances
from pricebench.logs.features import context_matrix
from pricebench.logs.log import SalesLog
from pricebench.offers.sales import Sales

# Until residuals say otherwise, a period is worth at most this many customers.
PRESUMED_CUSTOMERS = 100
PRESUMED_PERIODS = 2  # the weight of that presumption


def as_sales(log: SalesLog, contexts: Floats, share: float | None) -> Sales:
    """`contexts`, (D, N), are as the learner sees them; `share` is a stated no-purchase share."""
    log, worth = replace(log), 1.0  # a copy, whose non-purchases are filled in
    if len(log) and log.is_aggregate:
        if not log.sold.any() and log.unsold is None:
            raise InputError(f"{log.source}: nothing sold, so the market needs a --market-size.")
        if log.unsold is None:
            assume_market(log, share)
        worth = 1 / _overdispersion(log)
        log.assumptions.append(
            f"Judged by how sales scatter, {1 / worth:,.1f} units count as one customer."
        )
    elif len(log) and log.unsold is None:
        if share is None:
            raise InputError(
                f"{log.source} holds purchases only, and prices depend on how many customers buy "
                "nothing. Give their share with --outside-share, or log them as 'none'."
            )
        note_share(log, share, is_given=True)
        worth = _impute_non_purchases(log, share)
    promotions = np.zeros_like(log.prices) if log.promotions is None else log.promotions
    offers = np.stack([log.prices, promotions, log.on_sale])
    counts = np.vstack([log.sold, np.zeros(len(log)) if log.unsold is None else log.unsold])
    # Neighbours who got one offer in one context share a row.
    is_new = np.ones(len(log), bool)
    is_new[1:] = np.diff(offers).any(axis=(0, 1)) | np.diff(contexts).any(axis=0)
    firsts = np.flatnonzero(is_new)
    return Sales(
        np.ascontiguousarray(contexts[:, firsts].T),
        np.ascontiguousarray(offers[..., firsts].transpose(2, 0, 1)),
        np.ascontiguousarray(worth * np.add.reduceat(counts, firsts, axis=1).T),
        np.array([len(firsts)]),
    )


def _design(log: SalesLog) -> Design:
    return Design(log, context_matrix(replace(log, assumptions=[])), common_slopes=False)


def _overdispersion(log: SalesLog) -> float:
    """Pearson's ratio, over all options or for buying against not buying, whichever is larger.

    Shocks that move a whole period, such as holidays, show in the second.
    """
    assert log.unsold is not None
    design = _design(log)
    free, customers = design.free(has_level=True), design.log.customers()
    if not customers.any():
        return 1.0
    values, _ = fit_loosely(design, free)
    expected = customers * logit_chances(design.all_utilities(values), has_outside=True)[0]
    buyers = expected.sum(axis=0)

    def misfit(counts: Floats, means: Floats) -> float:
        return ((counts - means) ** 2 / means.clip(0.5)).sum()

    cells, outside = log.on_sale.sum(), misfit(log.unsold, customers - buyers)
    spare = max(1 - free.sum() / max(cells, 1), 0)
    presumed = PRESUMED_PERIODS * max(customers.mean() / PRESUMED_CUSTOMERS, 1)
    return max(
        1.0,
        (misfit(log.sold, expected) + outside + presumed) / (spare * cells + PRESUMED_PERIODS),
        (misfit(log.sold.sum(axis=0), buyers) + outside + presumed)
        / (spare * len(log) + PRESUMED_PERIODS),
    )


def _impute_non_purchases(log: SalesLog, share: float) -> float:
    """Fill in `log.unsold`, and return the weight at which it tells no slope better than before.

    A constant share on every occasion would say that prices never drive anyone away. Instead
    each purchase stands for as many non-purchases as the choices among products imply.
    """
    design = _design(log)
    values, before = fit_loosely(design, design.free(has_level=False))
    log.unsold = level_for(design, values, share)[2]
    _, after = fit_loosely(design, design.free(has_level=True))
    slopes = design.places("beta").ravel()
    return min(1.0, (np.diag(after)[slopes] / np.diag(before)[slopes]).min())
