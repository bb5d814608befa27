"""Berry's inversion: the log of a product's sales over non-purchases is linear in its utility."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.fitting.design import Design
from pricebench.fitting.estimate import (
    Estimate,
    cluster_correction,
    scaled_inverse,
    student_quantile,
)
from pricebench.fitting.identification import require_identified
from pricebench.fitting.levels import raise_level


def fit_regression(design: Design, free: np.ndarray, penalty: Floats, effects: bool) -> Estimate:
    """Least squares. With `effects` each occasion has its own, and they average to zero.

    The effects are swept out by subtracting each occasion's mean, so their number costs nothing.
    """
    log, present = design.log, design.log.on_sale.astype(float)
    assert log.clusters is not None
    sizes = present.sum(axis=0)
    means = present / sizes.clip(1)
    targets = np.log(log.sold, where=log.on_sale, out=np.zeros_like(present))
    if log.unsold is not None:
        targets -= present * np.log(log.unsold)

    def swept(values: Floats) -> Floats:
        return values - present * (means * values).sum(axis=0) if effects else values

    squares, moments = np.zeros((design.size, design.size)), np.zeros(design.size)
    swept_targets = swept(targets)
    for rows, features in design.chunks():
        squares += design.scatter(features, present[:, rows], sizes[rows] if effects else None)
        moments += design.gradient(features, swept_targets[:, rows])
    require_identified(design, squares + penalty, free)
    bread = scaled_inverse(squares + penalty, free)
    values = bread @ moments
    gaps = np.where(log.on_sale, targets - design.all_utilities(values), 0)
    residuals = swept(gaps)

    count, absorbed = int(sizes.sum()), np.count_nonzero(sizes) * effects
    clusters, factor = cluster_correction(design, count, free.sum() + absorbed)
    unexplained = max((residuals**2).sum(), np.finfo(float).tiny)
    dispersion = unexplained / (count - free.sum() - absorbed)
    meat = factor * design.clustered_squares(residuals, log.clusters) + dispersion * penalty
    # The usual factor counts the effects, which cost clustered errors nothing. That would widen
    # intervals by a fifth with three products, so they do without it.
    uncounted = np.sqrt((count - free.sum() - absorbed) / (count - free.sum()))
    estimate = Estimate(
        design,
        values,
        bread @ meat @ bread,
        f"Berry inversion{' with period effects' * effects}; errors over {clusters:,} clusters",
        {
            "observations": count,
            "log_likelihood": -count / 2 * (np.log(2 * np.pi * unexplained / count) + 1),
            "r_squared": 1 - unexplained / max(count * targets[log.on_sale].var(), unexplained),
        },
        student_quantile(clusters) * uncounted,
        dispersion,
    )
    if not effects:
        return estimate
    weights = (sizes > 0).astype(float)
    contexts = design.contexts * weights
    level = np.linalg.lstsq(contexts.T, (means * gaps).sum(axis=0))[0]
    return raise_level(estimate, level, means, weights)
