from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricebench.analysis import TOLERANCE, regression
from pricebench.analysis.regression import Samples, Status, judge, replications_needed


def heavy_tailed(rng, count):
    """One replication in twenty locks in a wrong offer, at ten times the regret."""
    return rng.lognormal(8, 0.4, count) * np.where(rng.random(count) < 0.05, 10, 1)


def rates(factor, paired=False, counts=(40, 40), tests=2, runs=300):
    rng = np.random.default_rng(0)
    draws = ((heavy_tailed(rng, counts[0]), heavy_tailed(rng, counts[1])) for _ in range(runs))
    found = Counter(
        judge(Samples(old, factor * new, paired, 0), TOLERANCE, tests) for old, new in draws
    )
    return {status: found[status] / runs for status in Status}


@pytest.mark.parametrize("paired", [False, True])
def test_unchanged_code_passes_and_a_doubling_fails(paired):
    assert rates(1, paired, tests=1)[Status.REGRESSED] <= 0.02
    assert rates(2, paired)[Status.REGRESSED] >= 0.9


def test_means_alone_would_miss_the_doubling(monkeypatch):
    monkeypatch.setattr(regression, "_p_of_ranks", lambda *arguments: 1.0)
    assert rates(2)[Status.REGRESSED] < 0.5


def test_a_small_baseline_raises_no_more_false_alarms():
    assert rates(1, counts=(5, 100), tests=1)[Status.REGRESSED] <= 0.02


@pytest.mark.parametrize("count", [2, 4, 8])
def test_a_doubling_rarely_passes_on_few_replications(count):
    found = rates(2, counts=(count, count))
    assert found[Status.PASSED] + found[Status.IMPROVED] <= 0.06


def test_a_doubling_of_few_distinct_regrets_rarely_passes():
    rng = np.random.default_rng(0)
    draws = rng.choice([100.0, 300, 2000], (1000, 2, 40), p=[0.6, 0.3, 0.1])
    found = [judge(Samples(old, 2 * new, False, 1e-3), TOLERANCE, 1000) for old, new in draws]
    assert found.count(Status.PASSED) <= 2 * regression.CLEARING_LEVEL * len(found)


def test_a_few_diverged_replications_do_not_pass():
    old = np.random.default_rng(0).lognormal(8, 0.3, 40)
    new = old * np.where(np.arange(40) < 2, 100, 1)
    assert judge(Samples(old, new, True, 0), TOLERANCE, 1) is Status.UNDECIDED


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ([100], [100], Status.IDENTICAL),
        ([100], [101], Status.UNDECIDED),
        ([100, 100], [104, 104], Status.PASSED),
        ([100, 100], [106, 106], Status.REGRESSED),
        ([100, 100], [50, 50], Status.IMPROVED),
        ([0, 0], [1e-9, 1e-9], Status.IDENTICAL),
        ([0, 0], [1, 1], Status.REGRESSED),
        ([-100, -100], [-50, -50], Status.REGRESSED),
        ([-100, -100], [-98, -98], Status.PASSED),
    ],
)
def test_plain_cases(old, new, status):
    assert judge(Samples(np.array(old, float), np.array(new, float), True, 1e-3), 0.05, 1) is status


def test_the_advised_replications_decide():
    rng = np.random.default_rng(0)

    def draw(count):
        return Samples(*rng.lognormal(8, 0.8, (2, count)), False, 0)

    def share_passed(counts):
        return np.mean([judge(draw(count), TOLERANCE, 1) is Status.PASSED for count in counts])

    advised = [replications_needed(draw(8), TOLERANCE) for _ in range(200)]
    assert np.median(advised) < 100
    assert share_passed([8] * 200) < 0.6
    assert share_passed(advised) >= 0.9


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(-20, 100)] * 2), min_size=1, max_size=12), st.booleans())
def test_the_currency_changes_no_verdict(pairs, paired):
    old, new = np.array(pairs, float).T
    samples = [Samples(old * unit, new * unit, paired, 1e-6 * unit) for unit in (1, 1024)]
    assert judge(samples[0], TOLERANCE, 3) is judge(samples[1], TOLERANCE, 3)
    assert replications_needed(samples[0], TOLERANCE) > len(pairs)
