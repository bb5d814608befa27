"""Simulate, then recover: 95% intervals must cover 92% to 98% of the true values."""

import numpy as np
import pytest

from pricebench.fitting import likelihood
from pricebench.fitting.demand import fit_demand
from pricebench.fitting.design import Design
from pricebench.fitting.settings import FitSettings
from pricebench.logs.reading import read_log
from pricebench.tables.table import parse_table
from tests.sales import ALPHA, BETA, GAMMA, WEEKLY, choice_log, price_test, weekly_sales

# Intervals of one fit are correlated, so the coverage has a standard error of about 1%.
LOGS = 200
TRUTH = np.concatenate([ALPHA, BETA, GAMMA])
KNOWN_MARKET = WEEKLY | {"market_size": 100_000}

CASES = {
    "choices": (choice_log, {}, TRUTH),
    "unequal choice sets": (lambda seed: choice_log(seed=seed, stocked=0.7), {}, TRUTH),
    "purchases only": (
        lambda seed: choice_log(seed=seed, has_outside=False),
        {},
        np.concatenate([ALPHA - ALPHA[0], BETA, GAMMA]),
    ),
    "buy or not": (price_test, {"choice": "bought", "context": "region"}, [1, 1, 0.5, -0.1]),
    "period effects": (lambda seed: weekly_sales(seed=seed, shock=0), KNOWN_MARKET, TRUTH),
    "no period effects": (weekly_sales, KNOWN_MARKET | {"period_effects": False}, TRUTH),
}


def coverage(case, logs=LOGS):
    draw, options, truth = CASES[case]
    settings, hits = FitSettings(**options), []
    for seed in range(logs):
        log = read_log(parse_table(draw(seed=seed).to_csv(index=False).encode(), ""), settings)
        estimate = fit_demand(log, settings, share=None).estimate
        is_covered = np.abs(estimate.values - truth) < estimate.quantile * estimate.errors
        hits.append(is_covered[estimate.errors > 0])
    return np.mean(hits)


@pytest.mark.parametrize("case", CASES)
def test_intervals_cover(case):
    assert 0.92 <= coverage(case) <= 0.98


def test_forgetting_that_products_compete_is_caught(monkeypatch):
    maximise = likelihood._maximise

    def without_cross_terms(design, *arguments):
        best = maximise(design, *arguments)
        products = np.array([term.product for term in design.terms])
        return best._replace(information=best.information * (products == products[:, None]))

    monkeypatch.setattr(likelihood, "_maximise", without_cross_terms)
    assert coverage("purchases only", 60) < 0.92


def test_clustering_by_brand_is_caught(monkeypatch):
    def by_brand(design, residuals, clusters):
        ((_, features),) = design.chunks()
        scores = [design.gradient(features, residuals * own[:, None]) for own in np.eye(3)]
        return np.transpose(scores) @ scores

    monkeypatch.setattr(Design, "clustered_squares", by_brand)
    assert coverage("period effects", 60) < 0.92
