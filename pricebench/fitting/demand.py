"""From a sales log to demand that a market can be built on, or to the reason why not."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError
from pricebench.fitting import pooling
from pricebench.fitting.design import Design
from pricebench.fitting.estimate import Estimate
from pricebench.fitting.identification import NoEstimate, listed
from pricebench.fitting.levels import assume_market, level_for, note_share, raise_level
from pricebench.fitting.likelihood import fit_likelihood
from pricebench.fitting.regression import fit_regression
from pricebench.fitting.settings import FitSettings
from pricebench.logs.features import Contexts, context_matrix
from pricebench.logs.log import Feature, SalesLog, cases

DEFAULT_SHARE = 0.5
TOLERATED_UPWARD = 0.05  # of customers, whose contexts may put a slope below zero
FEW_CLUSTERS = 30


class FittedDemand(NamedTuple):
    estimate: Estimate  # as the data identify it
    market: Estimate  # with the level of intercepts that the no-purchase share implies
    contexts: Contexts
    weights: Floats  # (N,): each occasion's share of the customers
    warnings: list[str]

    @property
    def log(self) -> SalesLog:
        return self.estimate.design.log


def fit_demand(log: SalesLog, settings: FitSettings, share: float | None) -> FittedDemand:
    """`share` is the stated no-purchase share. A failure lists the other models that do fit."""
    if not len(log):
        raise InputError(f"{log.source} has no rows under its header.")
    if unbought := [x for x, sold in zip(log.products, log.sold, strict=True) if not sold.any()]:
        raise InputError(
            f"{log.source}: {listed(unbought)} never sold, so no finite estimate exists. "
            "Remove such products, or collect more data."
        )
    try:
        return _fit(log, settings, share)
    except NoEstimate as failure:
        raise InputError(f"{failure} {_remedies(log, settings, share)}") from None


def _fit(log: SalesLog, settings: FitSettings, share: float | None) -> FittedDemand:
    log = replace(log, assumptions=list(log.assumptions))
    is_regression = log.is_aggregate and settings.zero_sales != "keep"
    effects = is_regression and settings.period_effects and len(log.products) > 1
    if log.is_aggregate:
        log = _prepare_aggregate(log, settings, share, effects)
    contexts = context_matrix(log)

    def solve(design: Design, penalty: Floats | None = None) -> Estimate:
        penalty = np.zeros((design.size, design.size)) if penalty is None else penalty
        if is_regression:
            return fit_regression(design, design.free(not effects), penalty, effects)
        return fit_likelihood(design, design.free(log.unsold is not None), penalty)

    design = Design(log, contexts, settings.common_slopes)
    if settings.pooled_slopes:
        constant = Contexts(contexts.names[:1], contexts.values[:1])
        plain = log if log.unsold is None or effects else _contexts_as_controls(log)
        common = solve(Design(plain, constant, common_slopes=True))
        slope = common.values[common.design.places("beta")[0, 0]]
        if not slope > 0:
            raise NoEstimate(f"{log.source}: sales rise with price, over all products together.")
        estimate = solve(design, common.dispersion * pooling.pooling_precision(design, slope))
        spread = f"{pooling.PRICE_SPREAD:.0%}"
        log.assumptions.append(f"Price slopes differ from their mean by about {spread} (pooling).")
    else:
        estimate = solve(design)
    market, weights = estimate, design.log.customers()
    if log.unsold is None:
        note_share(log, share or DEFAULT_SHARE, is_given=share is not None)
        level, chances, unsold = level_for(design, estimate.values, share or DEFAULT_SHARE)
        market, weights = raise_level(estimate, level, chances, unsold), weights + unsold
        estimate = market if log.is_aggregate else estimate
    weights = weights / weights.sum()
    return FittedDemand(estimate, market, contexts, weights, _check_slopes(estimate, weights))


def _prepare_aggregate(
    log: SalesLog, settings: FitSettings, share: float | None, effects: bool
) -> SalesLog:
    if effects and (is_closed := log.sold.sum(axis=0) == 0).any():
        found = cases(is_closed.sum(), log.rows[:, is_closed].max(axis=0).min())
        log.assumptions.append(f"Periods without sales were closed, and are left out ({found}).")
        log = log.select(~is_closed)
    is_zero = log.on_sale & (log.sold == 0)
    if is_zero.any() and settings.zero_sales is None:
        row = log.rows[is_zero].min()
        product = log.products[np.argwhere(is_zero & (log.rows == row))[0, 0]]
        raise InputError(
            f"{log.source}, row {row}: '{product}' has zero sales ({is_zero.sum():,} such cases), "
            "and the Berry inversion takes their logarithm. Pass --zero-sales keep to fit by "
            "likelihood instead, or --zero-sales drop if such products were out of stock."
        )
    if is_zero.any() and settings.zero_sales == "drop":
        found = cases(is_zero.sum(), log.rows[is_zero].min())
        log.assumptions.append(f"Products with zero sales were sold out ({found}).")
        log = replace(log, on_sale=log.on_sale & ~is_zero, prices=log.prices * ~is_zero)
    # Period effects absorb the non-purchases, so a stated share can be met exactly, afterwards.
    if log.unsold is None and not (effects and share):
        assume_market(log, share)
    if log.unsold is not None and settings.zero_sales != "keep" and not log.unsold.all():
        raise InputError(
            f"{log.source}, row {log.rows[:, log.unsold.argmin()].max()}: every customer of this "
            "period bought. Raise --market-size, or pass --zero-sales keep."
        )
    log.assumptions.append("Prices were not set in response to shocks that the model leaves out.")
    return replace(log, clusters=log.periods if log.clusters is None else log.clusters)


def _check_slopes(estimate: Estimate, weights: Floats) -> list[str]:
    """Refuse demand that rises with price, and return warnings about what is in doubt."""
    design, log = estimate.design, estimate.design.log
    mean = design.contexts @ weights
    upward, doubtful, warnings = {}, [], []
    for product, places in zip(log.products, design.places("beta"), strict=True):
        upward[product] = weights @ (estimate.values[places] @ design.contexts <= 0)
        variance = mean @ estimate.covariance[np.ix_(places, places)] @ mean
        if mean @ estimate.values[places] < estimate.quantile * np.sqrt(abs(variance)):
            doubtful.append(product)
    whom = f" for up to {max(upward.values()):.1%} of customers" if design.dimension > 1 else ""
    if wrong := [product for product, share in upward.items() if share > TOLERATED_UPWARD]:
        raise NoEstimate(
            f"{log.source}: the price slope of {listed(wrong)} has the wrong sign{whom}: "
            "sales rise with price."
        )
    if wrong := [product for product, share in upward.items() if share]:
        warnings.append(f"Sales of {listed(wrong)} rise with price{whom}; they get the top price.")
    if doubtful:
        warnings.append(
            f"The price slope of {listed(doubtful)} is not clearly above zero. "
            "Consider --pooled-slopes, or more data."
        )
    if log.clusters is not None and len(np.unique(log.clusters)) < FEW_CLUSTERS:
        warnings.append(f"With under {FEW_CLUSTERS} periods or groups, errors can be too small.")
    return warnings


def _remedies(log: SalesLog, settings: FitSettings, share: float | None) -> str:
    """The simpler models that these data do support, found by fitting them."""
    trials = {
        f"--{key.replace('_', '-')}": (log, settings.model_copy(update={key: True}))
        for key in ("pooled_slopes", "common_slopes")
        if not getattr(settings, key)
    }
    if log.is_aggregate and settings.period_effects:
        trials["--no-period-effects"] = (log, settings.model_copy(update={"period_effects": False}))
    if log.contexts:
        trials["--control in place of --context"] = (_contexts_as_controls(log), settings)
    if log.controls:
        trials["leaving out --control"] = (replace(log, controls=[]), settings)
    if log.promotions is not None:
        trials["leaving out --promotion"] = (replace(log, promotions=None), settings)
    working = []
    for remedy, trial in trials.items():
        with suppress(InputError):
            _fit(*trial, share)
            working.append(remedy)
    if working:
        return f"Each of these gives a usable fit: {'; '.join(working)}."
    return "No simpler model fits either. Collect sales at more varied prices, or add controls."


def _contexts_as_controls(log: SalesLog) -> SalesLog:
    log = replace(log, assumptions=[])
    names, values = context_matrix(log)
    controls = [Feature(x, [], row * log.on_sale) for x, row in zip(names, values, strict=True)]
    return replace(log, contexts=[], controls=log.controls + controls[1:])
