"""Maximum likelihood for choices, or for counts of them, by Newton's method."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.fitting.design import Design
from pricebench.fitting.estimate import (
    Estimate,
    cluster_correction,
    scaled_inverse,
    student_quantile,
)
from pricebench.fitting.identification import require_identified, separation

MAX_STEPS = 200
CONVERGED = 1e-14  # the last step's mean squared change of utility
SEPARATED = 1e-10  # the curvature along a step, as a share of that at equal chances


class Point(NamedTuple):
    values: Floats  # (P,)
    loglik: float
    gradient: Floats  # (P,)
    information: Floats  # (P, P)


def logit_chances(utilities: Floats, has_outside: bool) -> tuple[Floats, Floats]:
    """Each product's chance, (K, n), and the log of the denominator, (n,)."""
    shift = utilities.max(axis=0, initial=0 if has_outside else -np.inf)
    chances = np.exp(utilities - shift)
    totals = chances.sum(axis=0) + (np.exp(-shift) if has_outside else 0)
    chances /= totals
    return chances, shift + np.log(totals)


def fit_likelihood(design: Design, free: np.ndarray, penalty: Floats) -> Estimate:
    """Without non-purchases in the log, the likelihood is that of each choice given a purchase."""
    log, customers = design.log, design.log.customers()
    start = _evaluate(design, np.zeros(design.size), customers)
    # Sales weigh the information, and identification is a matter of the offers alone.
    weight = customers.mean()
    require_identified(design, (start.information + penalty) / weight, free)
    best = _maximise(design, start, free, penalty, customers)
    covariance = scaled_inverse(best.information + penalty, free)
    statistics = {
        "observations": len(log),
        "log_likelihood": best.loglik,
        "pseudo_r_squared": 1 - best.loglik / (_loglik_of_shares(design) or np.nan),
    }
    model = "conditional logit" if log.unsold is None else "logit"
    if log.clusters is None:
        return Estimate(
            design, best.values, covariance, f"{model}; inverse-Hessian errors", statistics
        )

    chances, _ = logit_chances(design.all_utilities(best.values), log.unsold is not None)
    squares = design.clustered_squares(log.sold - customers * chances, log.clusters)
    count = log.on_sale.sum() if log.is_aggregate else len(log)
    clusters, factor = cluster_correction(design, count, free.sum())
    dispersion = max(np.trace(covariance @ squares) / free.sum(), 1e-12)
    return Estimate(
        design,
        best.values,
        covariance @ (factor * squares + dispersion * penalty) @ covariance,
        f"{model}; errors over {clusters:,} clusters",
        statistics,
        student_quantile(clusters),
        dispersion,
    )


def fit_loosely(design: Design, free: np.ndarray) -> tuple[Floats, Floats]:
    """Values and covariance under a faint penalty, which any log has, however short."""
    customers = design.log.customers()
    start = _evaluate(design, np.zeros(design.size), customers)
    strengths = np.diag(start.information) / customers.sum()
    penalty = np.diag(np.where(strengths > 1e-12 * strengths.max(), strengths, 1)) * max(
        0.1, 1e-7 * customers.sum()
    )
    best = _maximise(design, start, free, penalty, customers)
    return best.values, scaled_inverse(best.information + penalty, free)


def _evaluate(design: Design, values: Floats, customers: Floats) -> Point:
    log, loglik = design.log, 0.0
    gradient, information = np.zeros(design.size), np.zeros((design.size, design.size))
    for rows, features in design.chunks():
        utilities, sold = design.utilities(values, features), log.sold[:, rows]
        loglik += np.einsum("kn,kn->", sold, utilities)
        utilities[~log.on_sale[:, rows]] = -np.inf
        expected, log_totals = logit_chances(utilities, log.unsold is not None)
        expected *= customers[rows]
        loglik -= customers[rows] @ log_totals
        gradient += design.gradient(features, sold - expected)
        information += design.scatter(features, expected, customers[rows])
    return Point(values, float(loglik), gradient, information)


def _maximise(
    design: Design, start: Point, free: np.ndarray, penalty: Floats, customers: Floats
) -> Point:
    def objective(point: Point) -> float:
        return point.loglik - float(point.values @ penalty @ point.values) / 2

    point, step = start, np.zeros(design.size)
    for _ in range(MAX_STEPS):
        gradient = point.gradient - penalty @ point.values
        try:
            step = scaled_inverse(point.information + penalty, free) @ gradient
        except np.linalg.LinAlgError:
            break
        length = step @ start.information @ step
        if length <= CONVERGED * customers.sum():
            return point._replace(values=point.values + step)
        if not step @ gradient > SEPARATED * length:
            break
        # A step that moves utilities by more than a few units has left the quadratic's reach.
        step *= min(1, 4 / np.sqrt(length / customers.sum()))
        floor = objective(point) - 1e-12 * abs(start.loglik)
        while objective(trial := _evaluate(design, point.values + step, customers)) < floor:
            step /= 2
        point = trial
    raise separation(design, step * np.sqrt(np.abs(np.diag(start.information))))


def _loglik_of_shares(design: Design) -> float:
    """The log-likelihood of knowing each option's overall share and nothing else."""
    log = design.log
    counts = np.append(log.sold.sum(axis=1), 0 if log.unsold is None else log.unsold.sum())
    counts = counts[counts > 0]
    return float(counts @ np.log(counts / counts.sum()))
